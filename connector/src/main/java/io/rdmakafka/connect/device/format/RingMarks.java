package io.rdmakafka.connect.device.format;

import java.nio.ByteBuffer;

/**
 * Shows which bytes of a ring slot a device has not written. A completion does not say where a
 * WRITE landed, or whether those before it did. So a free slot is filled with a mark of 8 bytes,
 * which a frame must overwrite everywhere. The mark is random, so that no payload is likely to hold
 * it. A checksum shows more, and so a ring that has one is marked only in its trailers.
 */
public final class RingMarks {
  private static final int BLOCK_BYTES = 4096;

  private final RingLayout layout;
  private final long mark;
  private final ByteBuffer block = ByteBuffer.allocate(BLOCK_BYTES);

  public RingMarks(RingLayout layout, long mark) {
    this.layout = layout;
    this.mark = mark;
    while (block.hasRemaining()) {
      block.putLong(mark);
    }
  }

  /** Marks a slot's trailer, its first bytes, and whatever follows those up to an old mark. */
  public void mark(ByteBuffer ringSlot, int written) {
    if (layout.checksumField() == null) {
      // A device may have padded its frame.
      int end = nextMark(ringSlot, written & -Long.BYTES, layout.room());
      fill(ringSlot, 0, end);
    }
    fill(ringSlot, layout.room(), layout.slotBytes());
  }

  /** Tells whether the copy of a frame has a mark left in it. */
  boolean remainIn(ByteBuffer frame) {
    return layout.checksumField() == null && nextMark(frame, 0, frame.limit()) < frame.limit();
  }

  /** A device may leave parts of a trailer unwritten, but not all of it. */
  boolean cover(ByteBuffer trailer) {
    int compared = Math.min(trailer.limit(), BLOCK_BYTES);
    if (compared < Long.BYTES) {
      return false;
    }
    for (int at = 0; at < trailer.limit(); at += compared) {
      int length = Math.min(compared, trailer.limit() - at);
      if (!trailer.slice(at, length).equals(block.slice(0, length))) {
        return false;
      }
    }
    return true;
  }

  /** Returns the end if there is none. */
  private int nextMark(ByteBuffer bytes, int start, int end) {
    for (int at = start; at <= end - Long.BYTES; at += Long.BYTES) {
      if (bytes.getLong(at) == mark) {
        return at;
      }
    }
    return end;
  }

  private void fill(ByteBuffer ringSlot, int start, int end) {
    for (int at = start; at < end; at += BLOCK_BYTES) {
      ringSlot.put(at, block, 0, Math.min(BLOCK_BYTES, end - at));
    }
  }
}
