package io.rdmakafka.connect.device.format;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a pulled device's frames into READs, and tells when each frame is whole. READs complete in
 * the order in which they were posted, and a frame begins only when all READs of the last are out.
 */
public final class FrameReads {
  /** The most that are outstanding. A stop waits for them, and a device may hold each. */
  public static final int DEPTH = 4;

  public static final int NO_SLOT = -1;

  /** A longer gap between two looks is a pause of this JVM, and not the device's fault. */
  private static final long LONGEST_GAP_MILLIS = 500;

  /** A part of a frame, which has the same offset in the device's memory and in its slot. */
  public record Read(int slot, int offset, int length) {}

  private final int frameBytes;
  private final int largestRead;
  private final Queue<Read> outstanding = new ArrayDeque<>();

  /** The frame that has READs left to post. */
  private int slot = NO_SLOT;

  private int offset;

  /** Whether the oldest READ has changed since the last look at the clock. */
  private boolean progressed;

  private long lookedMillis;
  private long waitedMillis;

  public FrameReads(int frameBytes, int largestRead) {
    this.frameBytes = frameBytes;
    this.largestRead = largestRead;
  }

  public boolean canBegin() {
    return slot == NO_SLOT && outstanding.size() < DEPTH;
  }

  public void begin(int freeSlot) {
    slot = freeSlot;
    offset = 0;
  }

  /** Returns a READ that the caller must post, or null. */
  public @Nullable Read next() {
    if (slot == NO_SLOT || outstanding.size() == DEPTH) {
      return null;
    }
    Read read = new Read(slot, offset, Math.min(largestRead, frameBytes - offset));
    progressed |= outstanding.isEmpty();
    outstanding.add(read);
    offset += read.length();
    slot = offset < frameBytes ? slot : NO_SLOT;
    return read;
  }

  /** The oldest READ has completed. Returns the slot if its frame is now whole. */
  public int onRead() {
    Read read = outstanding.remove();
    progressed = true;
    return read.offset() + read.length() == frameBytes ? read.slot() : NO_SLOT;
  }

  /** Returns at least how long the oldest READ has been that. Ask several times a second. */
  public long waitedMillis(long nowMillis) {
    long gap = Math.min(nowMillis - lookedMillis, LONGEST_GAP_MILLIS);
    waitedMillis = progressed || outstanding.isEmpty() ? 0 : waitedMillis + gap;
    progressed = false;
    lookedMillis = nowMillis;
    return waitedMillis;
  }

  public boolean isIdle() {
    return slot == NO_SLOT && outstanding.isEmpty();
  }

  /** Tells whether the device has given out the first part of a frame that is not whole. */
  public boolean isInMidFrame() {
    return outstanding.isEmpty()
        ? slot != NO_SLOT && offset > 0
        : outstanding.element().offset() > 0;
  }

  /** The slots of the frames that are not whole. */
  public int[] unfinished() {
    return IntStream.concat(outstanding.stream().mapToInt(Read::slot), IntStream.of(slot))
        .filter(each -> each != NO_SLOT)
        .distinct()
        .toArray();
  }
}
