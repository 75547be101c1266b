package io.rdmakafka.connect.commit;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;

/**
 * Follows records from {@code poll()} until they are settled. Any thread may call it, and callbacks
 * may come out of order, twice or late.
 *
 * <p>A record that Connect did not write settles only when {@code poll()} is next entered. Connect
 * uses the same callbacks for records that it cuts off when it cancels a task, and only a task that
 * is polled again can tell the two apart.
 */
public final class CommitTracker {
  private final RepostOn repostOn;
  private final Runnable onSettled;
  private final List<PendingRange> withDrops = new ArrayList<>();

  /**
   * Each source partition's ranges, from its oldest unsettled one on. Connect keeps an entry for
   * each of their records, settled or not, so they all count as in flight.
   */
  private final Map<Map<String, ?>, Queue<PendingRange>> inFlight = new HashMap<>();

  private final ProducerBacklog backlog = new ProducerBacklog();
  private long tracked;
  private int recordsInFlight;
  private long unsettledBytes;
  private boolean polledNothing;
  private boolean settleAllAtNextPoll;
  private long withheldRecords;
  private long withheldBytes;

  /** The listener hears when records may have settled, outside of this tracker's lock. */
  public CommitTracker(RepostOn repostOn, Runnable onSettled) {
    this.repostOn = repostOn;
    this.onSettled = onSettled;
  }

  /** Call on entering {@code poll()}. */
  public void onPoll() {
    confirmDrops();
    onSettled.run();
  }

  private synchronized void confirmDrops() {
    for (PendingRange range : withDrops) {
      range.dropsConfirmed = true;
      review(range);
    }
    withDrops.clear();
    if (settleAllAtNextPoll) {
      open().forEach(this::settle);
    }
    settleAllAtNextPoll = false;
    polledNothing = true;
  }

  /** Enters one or more records that the current {@code poll()} will return. */
  public synchronized void track(PendingRange range) {
    range.trackedAfter = tracked;
    inFlight.computeIfAbsent(range.source.partition(), first -> new ArrayDeque<>()).add(range);
    tracked += range.count;
    recordsInFlight += range.count;
    unsettledBytes += range.bytes;
    polledNothing = false;
  }

  /** Call from {@code commitRecord()}. A record that has no metadata was not written. */
  public void onCallback(PendingRange range, long sequence, boolean written) {
    if (answer(range, sequence, written)) {
      onSettled.run();
    }
  }

  /** Tells whether the range is settled by now. */
  private synchronized boolean answer(PendingRange range, long sequence, boolean written) {
    long bit = range.bitOf(sequence);
    if ((range.answered & bit) != 0) {
      return false;
    }
    range.answered |= bit;
    range.written |= written ? bit : 0;
    boolean last = range.answered == range.all();
    if (range.settled) {
      withheldRecords--;
      withheldBytes -= last ? range.bytes : 0;
    } else if (last && range.written != range.answered) {
      withDrops.add(range);
    } else if (last) {
      review(range);
    }
    return range.settled;
  }

  /**
   * Call from a {@code commit()} on the polling thread. After an empty poll, an exactly-once worker
   * makes it with nothing left open, though it withholds the callbacks of filtered records until a
   * later transaction. An at-least-once worker makes it only at shutdown, and never polls again.
   */
  public synchronized void onCommitBetweenPolls() {
    settleAllAtNextPoll |= polledNothing;
  }

  /** The source partitions that have unsettled records. */
  public synchronized Set<Map<String, ?>> openPartitions() {
    return Set.copyOf(inFlight.keySet());
  }

  /** Call with what Connect's store holds for some partitions. */
  public void onOffsetsStored(Map<Map<String, ?>, Map<String, ?>> offsets) {
    reviewStored(offsets);
    onSettled.run();
  }

  private synchronized void reviewStored(Map<Map<String, ?>, Map<String, ?>> offsets) {
    for (PendingRange range : open()) {
      Map<String, ?> offset = offsets.get(range.source.partition());
      if (offset != null) {
        range.storedSequence = Math.max(range.storedSequence, range.source.sequenceIn(offset));
        review(range);
      }
    }
  }

  /** Counts the unsettled records, and the settled ones behind them in their source partitions. */
  public synchronized int recordsInFlight() {
    return recordsInFlight;
  }

  /** Tells whether the producer has enough to do, so that more records would only wait. */
  public synchronized boolean hasBacklog() {
    return backlog.holdsPollsBack(
        System.nanoTime(), tracked - recordsInFlight, recordsInFlight, unsettledBytes);
  }

  /** Counts all records so far. */
  public synchronized long tracked() {
    return tracked;
  }

  /** Counts the records before the oldest range that still lacks a callback, or else all. */
  public synchronized long oldestUnanswered() {
    return inFlight.values().stream()
        .flatMap(
            ranges -> ranges.stream().filter(r -> !r.settled && r.answered != r.all()).limit(1))
        .mapToLong(range -> range.trackedAfter)
        .min()
        .orElse(tracked);
  }

  /** About how much heap the unsettled records take. */
  public synchronized long unsettledBytes() {
    return unsettledBytes;
  }

  /** Tells whether Connect still has a record that it has not reported on. */
  public synchronized boolean hasUnanswered() {
    return oldestUnanswered() < tracked;
  }

  /** Counts the settled records that Connect still keeps in memory, their callbacks unmade. */
  public synchronized long withheldRecords() {
    return withheldRecords;
  }

  public synchronized long withheldBytes() {
    return withheldBytes;
  }

  private List<PendingRange> open() {
    return inFlight.values().stream().flatMap(Queue::stream).filter(r -> !r.settled).toList();
  }

  private void review(PendingRange range) {
    if (!range.settled
        && (range.written == range.all() || range.dropsConfirmed)
        && (repostOn == RepostOn.RECORD_COMMIT || range.isStored())) {
      settle(range);
    }
  }

  private void settle(PendingRange range) {
    unsettledBytes -= range.bytes;
    if (range.answered != range.all()) {
      withheldRecords += range.count - Long.bitCount(range.answered);
      withheldBytes += range.bytes;
    }
    range.settle();
    forgetSettledHead(range.source.partition());
  }

  private void forgetSettledHead(Map<String, ?> partition) {
    Queue<PendingRange> ranges = Objects.requireNonNull(inFlight.get(partition));
    while (!ranges.isEmpty() && ranges.element().settled) {
      recordsInFlight -= ranges.remove().count;
    }
    if (ranges.isEmpty()) {
      inFlight.remove(partition);
    }
  }
}
