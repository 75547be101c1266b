package io.rdmakafka.connect.device.format;

import java.util.function.IntConsumer;

/**
 * Tells whether a device that cannot be slowed has come round to a frame's slot again. It begins on
 * that slot only after it has ended a frame in the slot before. So a copy is whole if a later drain
 * of the completion queue has not shown that frame.
 */
public final class OverrunDetector {
  private final int slots;
  private final int receives;
  private long position;
  private int lastSlot = -1;
  private long blindThrough;
  private long markedThrough;
  private int consumed;
  private int consumedBefore;

  /** The caller posts so many receives, and replaces used ones only after {@link #onDrained}. */
  public OverrunDetector(int slots, int receives) {
    this.slots = slots;
    this.receives = receives;
  }

  /** Returns the frame's position. Slots that it skipped count too, as their ends were lost. */
  public long onFrame(int ringSlot) {
    position += Math.floorMod(ringSlot - lastSlot - 1, slots) + 1;
    lastSlot = ringSlot;
    consumed++;
    return position;
  }

  /** Notes a frame that names no slot. */
  public void onStray() {
    onFrame((lastSlot + 1) % slots);
  }

  /** Notes that the completion queue was found empty. */
  public void onDrained() {
    // With no receive posted, a frame ends unseen. The last drain's were replaced only after it.
    if (consumedBefore + consumed >= receives) {
      blindThrough = position;
      markedThrough = position - slots; // Unseen frames may be in any slot.
    }
    consumedBefore = consumed;
    consumed = 0;
  }

  /** Answers for the time up to the latest {@link #onDrained}. */
  public boolean isIntact(long frame) {
    return frame > blindThrough && position - frame < slots - 1;
  }

  /** Tells whether a frame's slot was marked after the device's last lap had left it. */
  public boolean followsMarks(long frame) {
    return frame - slots <= markedThrough;
  }

  /**
   * Has each slot marked that the device has left since the last call, even if its frame never
   * ended. Marks that come too late land on a new frame, which is then dropped as incomplete.
   */
  public void markPassedSlots(IntConsumer mark) {
    for (long back = Math.min(position - markedThrough, slots) - 1; back >= 0; back--) {
      mark.accept(Math.floorMod(lastSlot - back, slots));
    }
    markedThrough = position;
  }
}
