package io.rdmakafka.connect.record;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Turns one kind of sender's deliveries into records, in order. Each kind has its own queue, so
 * that plain messages that wait for a topic hold up no stream. Only the task's thread calls it.
 */
public abstract class Unpacker {
  private final Queue<DeliveryRef> queue = new ArrayDeque<>();
  private boolean waiting;

  /**
   * Adds records to a batch that is not full, until it is. This makes each payload's one copy:
   * converters need an exact array, not a view of the slot.
   *
   * @return false if the delivery has more, or has to wait, and must be passed again next
   */
  abstract boolean unpack(DeliveryRef ref, PollBatch pollBatch);

  public void add(DeliveryRef ref) {
    queue.add(ref);
  }

  /** Counts the deliveries that are not yet wholly polled. */
  public int size() {
    return queue.size();
  }

  /** Tells whether a poll would find something to do here at once. */
  public boolean hasWork() {
    return !queue.isEmpty() && !waiting;
  }

  /** Goes as far as the next suspect. */
  public void unpackInto(PollBatch pollBatch) {
    unpackInto(pollBatch, Integer.MAX_VALUE);
  }

  /** The same for at most so many deliveries. Returns how many it has finished. */
  int unpackInto(PollBatch pollBatch, int most) {
    int before = size();
    waiting = false;
    for (DeliveryRef next;
        !waiting
            && before - size() < most
            && !pollBatch.isFull()
            && (next = peek()) != null
            && !next.delivery().isSuspect(); ) {
      unpackFirst(pollBatch);
    }
    return before - size();
  }

  @Nullable DeliveryRef peek() {
    return queue.peek();
  }

  /** As {@link #unpackInto}, for the first delivery alone. */
  void unpackFirst(PollBatch pollBatch) {
    boolean finished = unpack(queue.element(), pollBatch);
    waiting = !finished && !pollBatch.isFull();
    if (finished) {
      queue.remove().onPolled();
    }
  }
}
