package io.rdmakafka.transport;

/**
 * Places messages one after another in a circular buffer, each in one piece; frees oldest first.
 */
final class SendRing {
  static final int NO_ROOM = -1;

  private final int size;
  private final long[] ends;
  // Positions count bytes from the start and never wrap; an offset is a position modulo the size.
  private long head;
  private long tail;
  private long placed;
  private volatile long freed; // Other threads may watch it.

  SendRing(int size, int maxMessages) {
    this.size = size;
    this.ends = new long[maxMessages];
  }

  /** Returns the offset for a message no larger than the ring, or {@link #NO_ROOM}. */
  int place(int length) {
    if (outstanding() == 0) {
      head = 0;
      tail = 0;
    }
    long untilWrap = size - tail % size;
    long start = length > untilWrap ? tail + untilWrap : tail;
    if (outstanding() == ends.length || start + length - head > size) {
      return NO_ROOM;
    }
    tail = start + length;
    ends[(int) (placed++ % ends.length)] = tail;
    return (int) (start % size);
  }

  void free(int count) {
    long total = freed + count;
    head = ends[(int) ((total - 1) % ends.length)];
    freed = total;
  }

  int outstanding() {
    return (int) (placed - freed);
  }

  long freed() {
    return freed;
  }
}
