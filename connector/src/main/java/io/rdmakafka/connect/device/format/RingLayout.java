package io.rdmakafka.connect.device.format;

import io.rdmakafka.transport.EventHandler;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A ring's slots, back to back. Each begins with a frame and ends in a trailer, which may be empty.
 *
 * @param slotField null if frames fill the slots in order of arrival
 */
public record RingLayout(
    int slots,
    int slotBytes,
    int trailerBytes,
    @Nullable NumberField slotField,
    FrameLength length,
    @Nullable NumberField checksumField,
    Checksum checksum,
    @Nullable NumberField sequenceField) {
  public static final int NO_RING_SLOT = -1;

  /** A frame that was copied, unless it has a reason to be dropped. */
  public record RingFrame(int length, long sequence, @Nullable DropReason drop) {
    static RingFrame dropped(DropReason why) {
      return new RingFrame(0, 0, why);
    }
  }

  public long bytes() {
    return (long) slots * slotBytes;
  }

  public int largestFrame() {
    return length instanceof FrameLength.Fixed fixed ? fixed.bytes() : room();
  }

  /** The bytes of a slot before its trailer. */
  public int room() {
    return slotBytes - trailerBytes;
  }

  /** Returns the slot of the frame that this immediate ends, or {@link #NO_RING_SLOT}. */
  public int ringSlotOf(long immediate, int nextInOrder) {
    if (immediate == EventHandler.NO_IMMEDIATE) {
      return NO_RING_SLOT;
    }
    long ringSlot = slotField == null ? nextInOrder : slotField.readBits(immediate);
    return ringSlot < slots ? (int) ringSlot : NO_RING_SLOT;
  }

  /** The device may be writing the slot, so this reads each byte once and checks the copy. */
  public RingFrame copy(
      ByteBuffer ringSlot, long immediate, int lastWrite, RingMarks marks, ByteBuffer target) {
    ByteBuffer trailer = ringSlot.slice(room(), trailerBytes);
    if (readsTrailer() && marks.cover(trailer)) {
      return RingFrame.dropped(DropReason.INCOMPLETE);
    }
    long claimed = length.of(lastWrite, trailer);
    if (claimed < 0 || claimed > room()) {
      return RingFrame.dropped(DropReason.LENGTH);
    }
    int size = (int) claimed;
    ByteBuffer payload = target.put(0, ringSlot, 0, size).slice(0, size);
    if (marks.remainIn(payload)) {
      return RingFrame.dropped(DropReason.INCOMPLETE);
    }
    if (checksumField != null && checksumField.read(immediate, trailer) != checksum.of(payload)) {
      return RingFrame.dropped(DropReason.CHECKSUM);
    }
    if (sequenceField == null) {
      return new RingFrame(size, 0, null);
    }
    ByteBuffer holder = isInTrailer(sequenceField) ? trailer : payload;
    return sequenceField.isIn(immediate, holder)
        ? new RingFrame(size, sequenceField.read(immediate, holder), null)
        : RingFrame.dropped(DropReason.MALFORMED);
  }

  private boolean readsTrailer() {
    return length instanceof FrameLength.InTrailer
        || isInTrailer(checksumField)
        || isInTrailer(sequenceField);
  }

  private static boolean isInTrailer(@Nullable NumberField field) {
    return field != null && field.place() == NumberField.Place.TRAILER;
  }
}
