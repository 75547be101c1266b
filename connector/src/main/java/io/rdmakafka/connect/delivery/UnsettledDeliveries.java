package io.rdmakafka.connect.delivery;

import io.rdmakafka.connect.buffer.SlotAllocator;
import io.rdmakafka.connect.journal.LiveJournal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The deliveries in each slot, from the drain until they are settled, and their copies in the
 * journal. Only the thread that drives the receiver calls it, except for {@link #onPolled}.
 */
public final class UnsettledDeliveries {
  /** Null for a slot that has none. */
  private final @Nullable SlotContents[] bySlot;

  /** For each slot, the sequence of the latest delivery that the present task has polled. */
  private final AtomicLongArray polled;

  private LiveJournal journal;
  private int size;

  public UnsettledDeliveries(int slots, LiveJournal journal) {
    bySlot = new SlotContents[slots];
    polled = new AtomicLongArray(slots);
    this.journal = journal;
  }

  public LiveJournal journal() {
    return journal;
  }

  /** Copies the messages into a journal that is ready, and then empties and closes the old one. */
  public void moveTo(LiveJournal next) {
    LiveJournal old = journal;
    journal = next;
    for (Delivery delivery : plain()) {
      long entry = entryOf(delivery);
      contentsOf(delivery).replace(delivery, append(delivery));
      old.settle(entry);
    }
    old.close();
  }

  /** Counts the plain messages that the journal has, or those that it has not. */
  public long count(boolean inJournal) {
    return plain().stream()
        .filter(delivery -> inJournal == (entryOf(delivery) != LiveJournal.NO_ENTRY))
        .count();
  }

  /** Counts the slots whose deliveries have all become records. */
  int slotsAwaitingCommit() {
    int count = 0;
    for (int slot = 0; slot < bySlot.length; slot++) {
      SlotContents contents = bySlot[slot];
      count += contents != null && contents.newestSequence() == polled.get(slot) ? 1 : 0;
    }
    return count;
  }

  int size() {
    return size;
  }

  int nextIndexIn(long slotHandle) {
    SlotContents contents = bySlot[SlotAllocator.slotOf(slotHandle)];
    return contents == null ? 0 : contents.nextIndex();
  }

  void add(Delivery delivery) {
    if (delivery.indexInSlot() == 0) {
      bySlot[slotOf(delivery)] = new SlotContents();
    }
    contentsOf(delivery).add(delivery, append(delivery));
    size++;
  }

  void onPolled(Delivery delivery) {
    polled.lazySet(slotOf(delivery), delivery.sequence());
  }

  /** Returns false for one that was removed or renewed before. */
  boolean remove(Delivery delivery) {
    SlotContents contents = bySlot[slotOf(delivery)];
    if (contents == null || !contents.remove(delivery)) {
      return false;
    }
    size--;
    journal.settle(contents.entryOf(delivery));
    if (contents.isSettled()) {
      bySlot[slotOf(delivery)] = null;
    }
    return true;
  }

  /**
   * Returns the plain messages in order, as new deliveries, so that the task that had them can no
   * longer settle them. The streams' deliveries are removed and passed on.
   */
  List<Delivery> renew(int suspects, Consumer<Delivery> ofStreams) {
    for (Delivery delivery : all().filter(each -> each.batch() != null).toList()) {
      remove(delivery);
      ofStreams.accept(delivery);
    }
    List<Delivery> renewed = new ArrayList<>();
    for (Delivery old : plain()) {
      Delivery delivery = old.again(old.isSuspect() || renewed.size() < suspects);
      contentsOf(old).replace(delivery, entryOf(old));

      polled.set(slotOf(old), -1);
      if (delivery.isSuspect()) {
        journal.suspect(entryOf(delivery));
      }
      renewed.add(delivery);
    }
    return renewed;
  }

  private long append(Delivery delivery) {
    return delivery.batch() == null && journal.isOn()
        ? delivery.lend(
            0, bytes -> journal.append(slotOf(delivery), delivery.entryOf(bytes, 0, "")))
        : LiveJournal.NO_ENTRY;
  }

  private Stream<Delivery> all() {
    return Arrays.stream(bySlot).filter(Objects::nonNull).flatMap(SlotContents::unsettled);
  }

  private List<Delivery> plain() {
    return all()
        .filter(delivery -> delivery.batch() == null)
        .sorted(Comparator.comparingLong(Delivery::sequence))
        .toList();
  }

  private long entryOf(Delivery delivery) {
    return contentsOf(delivery).entryOf(delivery);
  }

  private SlotContents contentsOf(Delivery delivery) {
    return Objects.requireNonNull(bySlot[slotOf(delivery)]);
  }

  private static int slotOf(Delivery delivery) {
    return SlotAllocator.slotOf(delivery.slotHandle());
  }
}
