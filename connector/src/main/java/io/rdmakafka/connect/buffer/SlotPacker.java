package io.rdmakafka.connect.buffer;

/**
 * Lets one connection's short messages share slots, so that Kafka's commits pace it by bytes and
 * not by messages. A message moves behind the one before it if that one's slot has room and is
 * still held. Its own slot is then free again. Only the receiver thread calls it.
 */
public final class SlotPacker {
  /**
   * What a message takes beyond its length, unless it is the first in its slot. It covers the head
   * of its journal entry and its objects on the heap, so the pool's size bounds those too.
   */
  public static final int OVERHEAD_BYTES = 256;

  /** Where a message stays until it is settled: an offset in the pool, and its slot's handle. */
  public record Place(int offset, long slotHandle) {}

  private final SlotAllocator allocator;
  private final int slotSize;

  public SlotPacker(SlotAllocator allocator, int slotSize) {
    this.allocator = allocator;
    this.slotSize = slotSize;
  }

  /**
   * Finds the place of a message that has just filled a slot. If that is another place, the caller
   * must copy it there before the next allocation.
   */
  public Place place(int offset, int length, long slotHandle) {
    SlotClient client = allocator.holderOf(slotHandle);
    if (OVERHEAD_BYTES + (long) length <= client.packingRoom
        && allocator.share(client.packingHandle)) {
      allocator.release(slotHandle);
      int target = endOf(client.packingHandle) - client.packingRoom + OVERHEAD_BYTES;
      client.packingRoom -= OVERHEAD_BYTES + length;
      return new Place(target, client.packingHandle);
    }
    client.packingHandle = slotHandle;
    client.packingRoom = endOf(slotHandle) - offset - length;
    return new Place(offset, slotHandle);
  }

  private int endOf(long slotHandle) {
    return (SlotAllocator.slotOf(slotHandle) + 1) * slotSize;
  }
}
