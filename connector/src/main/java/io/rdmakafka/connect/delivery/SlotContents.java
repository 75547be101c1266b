package io.rdmakafka.connect.delivery;

import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The deliveries of one use of a slot, and their entries in the journal. */
final class SlotContents {
  /** By {@link Delivery#indexInSlot}. A settled one is null. */
  private @Nullable Delivery[] deliveries = new Delivery[1];

  private long[] entries = new long[1];
  private int added;
  private int unsettled;
  private long newestSequence;

  int nextIndex() {
    return added;
  }

  boolean isSettled() {
    return unsettled == 0;
  }

  long newestSequence() {
    return newestSequence;
  }

  void add(Delivery delivery, long entry) {
    if (added == entries.length) {
      deliveries = Arrays.copyOf(deliveries, 4 * added);
      entries = Arrays.copyOf(entries, 4 * added);
    }
    added++;
    unsettled++;
    replace(delivery, entry);
  }

  /** Puts a delivery in the place of the unsettled one that has its index. Call it in order. */
  void replace(Delivery delivery, long entry) {
    deliveries[delivery.indexInSlot()] = delivery;
    entries[delivery.indexInSlot()] = entry;
    newestSequence = delivery.sequence();
  }

  long entryOf(Delivery delivery) {
    return entries[delivery.indexInSlot()];
  }

  /** Returns false for one that was removed or replaced before. */
  @SuppressWarnings("ReferenceEquality") // One that replaces it can be equal.
  boolean remove(Delivery delivery) {
    int index = delivery.indexInSlot();
    if (index >= added || deliveries[index] != delivery) {
      return false;
    }
    deliveries[index] = null;
    unsettled--;
    return true;
  }

  Stream<Delivery> unsettled() {
    return Arrays.stream(deliveries, 0, added).filter(Objects::nonNull);
  }
}
