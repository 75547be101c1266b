package io.rdmakafka.connect.settle;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the stored offset back after each {@code commit()}, which itself does not say what was
 * stored. The read can block for as long as Kafka is away, so it has a thread of its own, started
 * on first use.
 */
public final class OffsetWatcher implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(OffsetWatcher.class);
  private static final long JOIN_MILLIS = 100;

  private final LongSupplier storedSequence;
  private final Ledger ledger;
  private final ThreadPoolExecutor reader;

  public OffsetWatcher(String threadName, LongSupplier storedSequence, Ledger ledger) {
    this.storedSequence = storedSequence;
    this.ledger = ledger;
    // One waiting read covers any number of commits, so further ones are discarded.
    this.reader =
        new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(1),
            body -> {
              Thread thread = new Thread(body, threadName);
              thread.setDaemon(true);
              return thread;
            },
            new ThreadPoolExecutor.DiscardPolicy());
  }

  /** Any thread may call it, also after the close. */
  public void onCommit() {
    if (ledger.unsettled() > 0) {
      reader.execute(this::read);
    }
  }

  @Override
  public void close() {
    reader.shutdownNow();
    try {
      reader.awaitTermination(JOIN_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void read() {
    try {
      ledger.onOffsetStored(storedSequence.getAsLong());
    } catch (RuntimeException e) {
      if (!reader.isShutdown()) {
        log.warn("Cannot read the stored offset. Buffers wait until a later commit can.", e);
      }
    }
  }
}
