package io.rdmakafka.cli.selftest;

import io.rdmakafka.sender.StreamRecord;
import io.rdmakafka.transport.Region;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Random;

/**
 * The bytes of numbered messages, which both ends can work out. Each begins elsewhere in one random
 * array, so one that is stale, repeated or out of order does not match.
 */
final class Payloads {
  static final int MOST_BYTES = 1_000_000;

  private static final int STARTS = 65_521; // A prime, so the starts repeat only after so many.
  private static final int STEP = 257;
  private static final byte[] BYTES = new byte[MOST_BYTES + STARTS];

  static {
    new Random(7471).nextBytes(BYTES);
  }

  private Payloads() {}

  static void write(long number, int length, Region region, int offset) {
    region.write(offset, BYTES, start(number), length);
  }

  static StreamRecord record(long number, int length) {
    return StreamRecord.of(BYTES, start(number), length);
  }

  /** Throws unless what has arrived is that message. */
  static void verify(long number, int length, ByteBuffer arrived) throws IOException {
    if (arrived.remaining() != length) {
      throw new IOException(
          "Message %d arrived with %d bytes, and not %d."
              .formatted(number, arrived.remaining(), length));
    }
    int wrong = arrived.mismatch(ByteBuffer.wrap(BYTES, start(number), length));
    if (wrong >= 0) {
      throw new IOException(
          "Message %d, of %d bytes, is changed or out of order from byte %d on."
              .formatted(number, length, wrong));
    }
  }

  private static int start(long number) {
    return (int) (number * STEP % STARTS);
  }
}
