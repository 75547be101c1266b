package io.rdmakafka.testbed.load;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;

/** Messages that begin with their sender and number, and go on with noise that depends on both. */
public final class Numbered {
  public static final int HEADER_BYTES = 12;

  private static final int SHIFTS = 251;

  private final int size;
  private final byte[] noise;

  public Numbered(int size) {
    if (RecordSize.longest(size) < HEADER_BYTES) {
      throw new IllegalArgumentException("A message needs " + HEADER_BYTES + " bytes or more.");
    }
    this.size = size;
    noise = new byte[RecordSize.longest(size) + SHIFTS];
    new Random(size).nextBytes(noise);
  }

  public static int senderOf(byte[] message) {
    return ByteBuffer.wrap(message).getInt(0);
  }

  public static long numberOf(byte[] message) {
    return ByteBuffer.wrap(message).getLong(4);
  }

  public byte[] create(int sender, long number) {
    int shift = shift(sender, number);
    byte[] message = Arrays.copyOfRange(noise, shift, shift + RecordSize.of(size, number));
    ByteBuffer.wrap(message).putInt(sender).putLong(number);
    return message;
  }

  /** For a program in another language that makes the same messages. */
  public void writeNoise(Path file) throws IOException {
    Files.write(file, noise);
  }

  /** As {@link #create}, into an array at a position. Returns the length. */
  int fill(byte[] message, int at, int sender, long number) {
    int length = RecordSize.of(size, number);
    System.arraycopy(noise, shift(sender, number), message, at, length);
    ByteBuffer.wrap(message).putInt(at, sender).putLong(at + 4, number);
    return length;
  }

  private static int shift(int sender, long number) {
    return Math.floorMod(number + 31L * sender, SHIFTS);
  }
}
