package io.rdmakafka.connect.delivery;

import io.rdmakafka.connect.journal.JournalClaims;
import io.rdmakafka.connect.journal.JournalEntry;
import io.rdmakafka.connect.journal.JournalException;
import io.rdmakafka.connect.journal.SetAside;
import io.rdmakafka.connect.journal.StoredJournal;
import io.rdmakafka.connect.journal.StoredJournal.Place;
import io.rdmakafka.connect.metrics.WorkerMetrics;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a task the messages of journals, one journal after the other, and deletes each when all of
 * it is settled. Any thread may call it.
 */
public final class Replay implements DeliverySource {
  private static final Logger log = LoggerFactory.getLogger(Replay.class);
  private static final long REQUEST_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final JournalClaims claims;
  private final SetAside setAside;
  private final Runnable onFinished;
  private final Queue<StoredJournal> journals;

  // Of the first journal: how many places are taken, and which of them are not yet released.
  private int taken;
  private final Map<Long, Delivery> unsettled = new LinkedHashMap<>();

  private long lastCheckNanos = System.nanoTime();
  private volatile boolean active;

  /** Takes the journals of the task's earlier runs. The listener hears when none is left. */
  public Replay(
      JournalClaims claims, List<StoredJournal> left, SetAside setAside, Runnable onFinished) {
    this.setAside = setAside;
    this.claims = claims;
    this.onFinished = onFinished;
    journals = new ArrayDeque<>(left);
    advance(true);
  }

  /** Tells whether some journal has messages that are not yet settled. */
  public boolean isActive() {
    return active;
  }

  @Override
  public synchronized void take(Consumer<Delivery> taker, int maxCount, long maxBytes) {
    if (journals.isEmpty() && System.nanoTime() - lastCheckNanos >= REQUEST_CHECK_NANOS) {
      lastCheckNanos = System.nanoTime();
      StoredJournal requested = claims.requested();
      if (requested != null) {
        setAside.takeLoss(); // Earlier losses are not this request's.
        journals.add(requested);
        advance(true);
      }
    }
    StoredJournal journal = journals.peek();
    long bytes = 0;
    for (int count = 0;
        journal != null && taken < journal.places().size() && count < maxCount && bytes < maxBytes;
        count++) {
      Delivery delivery = read(journal, journal.places().get(taken));
      taken++;
      bytes += delivery.length();
      unsettled.put(delivery.slotHandle(), delivery);
      taker.accept(delivery);
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Another journal can have an equal one.
  public synchronized void release(Delivery delivery) {
    if (unsettled.get(delivery.slotHandle()) != delivery) {
      return;
    }
    unsettled.remove(delivery.slotHandle());
    try {
      journals.element().settle(delivery.slotHandle());
    } catch (IOException e) {
      log.debug("Cannot mark a message as settled, so another replay would repeat it.", e);
    }
    advance(false);
  }

  /** Leaves what is unsettled to the next task, as suspects if a record has made this one fail. */
  public synchronized void close(boolean suspects) {
    for (StoredJournal journal : journals) {
      try (journal) {
        for (long position :
            unsettled.keySet().stream().limit(suspects ? MAX_SUSPECTS : 0).toList()) {
          journal.suspect(position);
        }
      } catch (IOException e) {
        log.warn("Cannot close the journal {}.", journal.path(), e);
      }
      unsettled.clear();
    }
    journals.clear();
  }

  /** Gets past the journals that are done. */
  private void advance(boolean isNew) {
    for (StoredJournal journal; (journal = journals.peek()) != null; isNew = true) {
      if (taken < journal.places().size() || !unsettled.isEmpty()) {
        if (isNew) {
          log.info("Replaying {} messages from {}.", journal.places().size(), journal.path());
        }
        active = true;
        return;
      }
      finish(journals.remove());
      taken = 0;
    }
    active = false;
    onFinished.run();
  }

  private void finish(StoredJournal journal) {
    if (journal.tornEntries() > 0) {
      WorkerMetrics.countLost(journal.tornEntries());
      log.error(
          "At least {} messages of {} are torn, and lost. The host may have lost power.",
          journal.tornEntries(),
          journal.path());
    }
    if (!journal.places().isEmpty()) {
      log.info("Replayed all {} messages of {}.", journal.places().size(), journal.path());
    }
    try (journal) {
      JournalClaims.finish(journal, setAside.takeLoss());
    } catch (IOException e) {
      log.warn("Cannot delete the journal {}, which is replayed.", journal.path(), e);
    }
  }

  private static Delivery read(StoredJournal journal, Place place) {
    try {
      JournalEntry entry = journal.entryAt(place);
      return new Delivery(
          null,
          entry,
          0,
          entry.payload().limit(),
          entry.immediate(),
          Origin.parse(entry.connection()),
          entry.receivedMicros(),
          place.position(),
          0,
          null,
          entry.sequence(),
          place.suspect());
    } catch (IOException e) {
      throw new ConnectException(
          "Cannot replay %s. %s Mend that, and restart the task."
              .formatted(journal.path(), JournalException.describe(e)));
    }
  }
}
