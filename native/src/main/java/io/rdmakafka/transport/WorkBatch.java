package io.rdmakafka.transport;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** An array of {@code rkt_work}, so that many posts cost one JNI call. */
final class WorkBatch {
  static final int RECEIVE = 0;
  static final int SEND = 1;
  static final int SEND_IMMEDIATE = 2;
  static final int WRITE_IMMEDIATE = 3;
  static final int PROBE = 4;
  static final int READ = 5;
  static final int TEST_PATH = 6;

  private static final int ENTRY_BYTES = 40;
  private static final int CAPACITY = 1024;

  private final ByteBuffer entries =
      ByteBuffer.allocateDirect(CAPACITY * ENTRY_BYTES).order(ByteOrder.nativeOrder());

  void add(
      int op,
      int endpoint,
      int region,
      int offset,
      int length,
      int tag,
      int immediateOrKey,
      long remoteAddress) {
    entries.putInt(op).putInt(endpoint).putInt(region).putInt(length);
    entries.putLong(offset).putInt(tag).putInt(immediateOrKey).putLong(remoteAddress);
  }

  boolean isFull() {
    return !entries.hasRemaining();
  }

  void post(Driver driver, long transport) throws TransportException {
    int count = entries.position() / ENTRY_BYTES;
    entries.clear();
    if (count > 0) {
      driver.post(transport, entries, count);
    }
  }
}
