package io.rdmakafka.connect.settle;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * Follows each record from {@code poll()} until it is settled, and then releases its ticket, once.
 * Any thread may call it, and callbacks may come out of order, twice or late.
 *
 * <p>A record that Connect did not write settles only when {@code poll()} is next entered. Connect
 * uses the same callbacks for records that it cuts off when it cancels a task, and only a task that
 * is polled again can tell the two apart.
 */
public final class Ledger {
  private final RepostOn repostOn;
  private final LongConsumer release;
  private final Receipt ring = new Receipt(0, 0, 0);
  private final List<Receipt> dropped = new ArrayList<>();

  private long lastSequence;
  private int unsettled;
  private boolean polledNothing;
  private boolean allCovered;
  private long withheldRecords;
  private long withheldBytes;

  public Ledger(RepostOn repostOn, LongConsumer release) {
    this.repostOn = repostOn;
    this.release = release;
  }

  /** Call on entering {@code poll()}. */
  public synchronized void onPoll() {
    dropped.forEach(this::settle);
    dropped.clear();
    if (allCovered) {
      allCovered = false;
      settleUpTo(lastSequence);
    }
    polledNothing = true;
  }

  /** Enters a record that the current {@code poll()} will return. */
  public synchronized Receipt open(long ticket, int bytes) {
    Receipt receipt = new Receipt(++lastSequence, ticket, bytes);
    receipt.insertBefore(ring);
    unsettled++;
    polledNothing = false;
    return receipt;
  }

  /** Call from {@code commitRecord()}. A record that has no metadata was not written. */
  public synchronized void onCallback(Receipt receipt, boolean written) {
    if (receipt.answered) {
      return;
    }
    receipt.answered = true;
    receipt.written = written;
    if (receipt.settled) {
      withheldRecords--;
      withheldBytes -= receipt.bytes;
    } else if (!written) {
      dropped.add(receipt);
    } else if (repostOn == RepostOn.RECORD_COMMIT) {
      settle(receipt);
    }
  }

  /**
   * Call from a {@code commit()} on the polling thread. After an empty poll, an exactly-once worker
   * makes it with nothing left open, though it withholds the callbacks of filtered records until a
   * later transaction. An at-least-once worker makes it only at shutdown, and never polls again.
   */
  public synchronized void onCommitBetweenPolls() {
    allCovered |= polledNothing;
  }

  /** Call with the sequence that Connect's offset store holds for this run. */
  public synchronized void onOffsetStored(long sequence) {
    settleUpTo(sequence);
  }

  public synchronized int unsettled() {
    return unsettled;
  }

  /** Counts the unsettled records that Kafka is not known to have. */
  public synchronized int unconfirmed() {
    int count = 0;
    for (Receipt receipt = ring.next; !receipt.equals(ring); receipt = receipt.next) {
      count += receipt.written ? 0 : 1;
    }
    return count;
  }

  /** Counts the settled records that Connect still keeps in memory, their callbacks unmade. */
  public synchronized long withheldRecords() {
    return withheldRecords;
  }

  public synchronized long withheldBytes() {
    return withheldBytes;
  }

  private void settleUpTo(long sequence) {
    while (unsettled > 0 && ring.next.sequence <= sequence) {
      settle(ring.next);
    }
  }

  private void settle(Receipt receipt) {
    if (receipt.settled) {
      return;
    }
    receipt.settled = true;
    receipt.unlink();
    unsettled--;
    if (!receipt.answered) {
      withheldRecords++;
      withheldBytes += receipt.bytes;
    }
    release.accept(receipt.ticket);
  }
}
