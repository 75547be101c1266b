package io.rdmakafka.testbed.load;

/** A load's size is a number of bytes that all of its records have, or {@link #MIXED}. */
public final class RecordSize {
  /** Records of 200 bytes, of which every hundredth has 32 KiB instead. */
  public static final int MIXED = -1;

  private static final int USUAL = 200;
  private static final int RARE = 32 << 10;
  private static final int PERIOD = 100;

  private RecordSize() {}

  public static double mean(int size) {
    return size == MIXED ? (USUAL * (PERIOD - 1.0) + RARE) / PERIOD : size;
  }

  static int of(int size, long number) {
    return size != MIXED ? size : number % PERIOD == PERIOD - 1 ? RARE : USUAL;
  }

  static int longest(int size) {
    return size == MIXED ? RARE : size;
  }
}
