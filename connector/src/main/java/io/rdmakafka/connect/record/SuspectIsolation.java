package io.rdmakafka.connect.record;

import io.rdmakafka.connect.commit.CommitTracker;
import io.rdmakafka.connect.delivery.Delivery;
import io.rdmakafka.connect.delivery.DeliverySource;
import io.rdmakafka.connect.journal.JournalEntry;
import io.rdmakafka.connect.journal.JournalException;
import io.rdmakafka.connect.journal.SetAside;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the plain message that makes a task fail. Connect does not say which record a transform or
 * the broker has refused, and that message would fail every replay. So each suspect is polled while
 * no other record is in flight.
 *
 * <p>If more were in flight than could be marked as suspects, those behind them go in groups, so
 * that the next failure marks the right ones. The task's lock guards it.
 */
public final class SuspectIsolation {
  private static final Logger log = LoggerFactory.getLogger(SuspectIsolation.class);

  private final Unpacker plain;
  private final CommitTracker tracker;
  private final SetAside setAside;
  private final int mostInFlight;
  private int suspectsTried;
  private int leftInGroups;
  private @Nullable DeliveryRef alone;
  private volatile boolean awaitsAnswers;

  public SuspectIsolation(
      Unpacker plain, CommitTracker tracker, SetAside setAside, int mostInFlight) {
    this.mostInFlight = mostInFlight;
    this.plain = plain;
    this.tracker = tracker;
    this.setAside = setAside;
  }

  /** Tells whether a poll has to wait for Connect's callbacks. Any thread may ask. */
  public boolean isWaiting() {
    return awaitsAnswers && tracker.hasUnanswered();
  }

  /**
   * Adds a suspect's records if it is its turn.
   *
   * @return true if the poll must have no other records
   */
  public boolean takesPoll(PollBatch pollBatch) {
    DeliveryRef next = plain.peek();
    boolean nextIsSuspect = next != null && next.delivery().isSuspect();
    boolean goesOn = alone != null && alone.equals(next);

    boolean nextIsGrouped = leftInGroups > 0 && next != null && !nextIsSuspect;
    awaitsAnswers =
        !goesOn && (alone != null || nextIsSuspect || nextIsGrouped) && tracker.hasUnanswered();
    if (awaitsAnswers) {
      return true;
    }
    alone = nextIsSuspect ? next : null;
    if (nextIsGrouped) {
      leftInGroups -= plain.unpackInto(pollBatch, DeliverySource.MAX_SUSPECTS);
      return !pollBatch.records().isEmpty() || plain.hasWork();
    } else if (!nextIsSuspect || pollBatch.isFull()) {
      return nextIsSuspect;
    }
    if (!goesOn && ++suspectsTried == DeliverySource.MAX_SUSPECTS) {
      leftInGroups = mostInFlight;
    }
    plain.unpackFirst(pollBatch);
    if (pollBatch.records().isEmpty() && !plain.hasWork() && !tracker.hasUnanswered()) {
      alone = null; // It waits for its topic, and streams need not.
    }
    return alone != null;
  }

  /**
   * Call when a record has made the task fail, before the pool is unmapped.
   *
   * @return true if the culprit is known, and has been set aside
   */
  public boolean setAsideCulprit(String reason) {
    DeliveryRef culprit = alone;
    if (culprit == null || !tracker.hasUnanswered()) {
      return false;
    }
    Delivery delivery = culprit.delivery();
    JournalEntry entry = delivery.entryOf(ByteBuffer.wrap(delivery.read()), 0, reason);
    try {
      if (setAside.hasFolder()) {
        setAside.keep(entry);
      } else {
        setAside.keepOrCountAsLost(entry);
      }
    } catch (IOException e) {
      log.error(
          "A message of sender {} makes the task fail, and stays in the journal, since it cannot be"
              + " set aside. {}",
          delivery.origin().ipAndPort(),
          JournalException.describe(e));
      return false;
    }
    log.error(
        "A message of sender {} made the task fail when it was tried alone, so it is set aside. {}"
            + " Restart the task to go on with the others.",
        delivery.origin().ipAndPort(),
        reason);
    culprit.abandon();
    return true;
  }
}
