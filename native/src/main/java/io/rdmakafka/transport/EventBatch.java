package io.rdmakafka.transport;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Locale;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A cursor over an array of {@code rkt_event}, so that many completions cost one JNI call. */
final class EventBatch {
  static final int RECEIVED = 0;
  static final int SENT = 1;
  static final int REQUESTED = 2;
  static final int CONNECTED = 3;
  static final int CLOSED = 4;
  static final int NOTICE = 5;
  static final int READ = 6;
  static final int DATAGRAM = 7;
  static final int DROPPED = 8;

  private static final int ENTRY_BYTES = 48;
  private static final int SOURCE_AT = 32;
  private static final int CAPACITY = 1024;

  private final ByteBuffer entries =
      ByteBuffer.allocateDirect(CAPACITY * ENTRY_BYTES).order(ByteOrder.nativeOrder());
  private int count;
  private int next;
  private int current;

  // Datagrams come in runs from one source.
  private @Nullable InetAddress source;
  private long sourceHead;
  private long sourceTail;

  /** Keeps what is left of the last batch, as there is after a handler threw. */
  void refill(Driver driver, long transport, int limit) throws TransportException {
    if (next == count) {
      count = driver.poll(transport, entries, Math.min(limit, CAPACITY));
      next = 0;
    }
  }

  boolean hasNext() {
    return next < count;
  }

  void advance() {
    current = next++ * ENTRY_BYTES;
  }

  int kind() {
    return entries.getInt(current);
  }

  int endpoint() {
    return entries.getInt(current + 4);
  }

  int tag() {
    return entries.getInt(current + 8);
  }

  int length() {
    return entries.getInt(current + 12);
  }

  /** Fills a notice's text with the two numbers that its event carries. */
  String fill(String notice) {
    return String.format(Locale.ROOT, notice, length(), entries.getLong(current + 16));
  }

  long immediate() {
    return entries.getInt(current + 24) == 0
        ? EventHandler.NO_IMMEDIATE
        : entries.getLong(current + 16);
  }

  OptionalLong wideImmediate() {
    return entries.getInt(current + 24) == 0
        ? OptionalLong.empty()
        : OptionalLong.of(entries.getLong(current + 16));
  }

  @Nullable InetAddress source() {
    if (entries.getInt(current + 28) == 0) {
      return null;
    }
    long head = entries.getLong(current + SOURCE_AT);
    long tail = entries.getLong(current + SOURCE_AT + Long.BYTES);
    if (source == null || head != sourceHead || tail != sourceTail) {
      source = Addresses.read(entries, current + SOURCE_AT, 2 * Long.BYTES);
      sourceHead = head;
      sourceTail = tail;
    }
    return source;
  }
}
