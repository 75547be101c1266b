package io.rdmakafka.connect.receive;

import io.rdmakafka.connect.metrics.Meters;
import io.rdmakafka.connect.metrics.Metric;
import io.rdmakafka.connect.pool.Lender;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells operators where the buffers are. All but {@link #onPolled} is for the receiver thread. */
final class PoolWatch {
  private static final Logger log = LoggerFactory.getLogger(PoolWatch.class);

  private final Lender lender;
  private final int slots;
  private final Meters meters;
  private final BackPressure backPressure = new BackPressure(System.nanoTime());
  private final Stopwatch withoutRelease = new Stopwatch();
  private final AtomicLong polled = new AtomicLong();
  private long released;

  PoolWatch(Lender lender, int slots, Meters meters) {
    this.lender = lender;
    this.slots = slots;
    this.meters = meters;
  }

  /** So many more deliveries have become records. */
  void onPolled(int deliveries) {
    polled.addAndGet(deliveries);
  }

  void onReleased() {
    released++;
  }

  void observe(boolean outOfBuffers) {
    backPressure.observe(System.nanoTime(), outOfBuffers);
  }

  void tick(long nowMillis) {
    int held = slots - lender.freeSlots() - lender.postedSlots();
    // A delivery without records is released before its poll is counted.
    long awaitingCommit = Math.max(0, Math.min(held, polled.get() - released));
    meters.set(Metric.BUFFERS_FREE, lender.freeSlots());
    meters.set(Metric.BUFFERS_POSTED, lender.postedSlots());
    meters.set(Metric.BUFFERS_FILLED, held - awaitingCommit);
    meters.set(Metric.BUFFERS_AWAITING_COMMIT, awaitingCommit);
    meters.set(Metric.OUT_OF_BUFFERS_MS_TOTAL, backPressure.waitedMillis());
    long stalled = withoutRelease.millisSinceChange(held == 0 ? -1 : released, nowMillis);
    meters.set(Metric.STALLED_MS, held == 0 ? 0 : stalled);

    switch (backPressure.review()) {
      case BEGAN ->
          log.warn(
              "Back-pressure has begun: senders wait for buffers. Of {}, {} await Kafka's commit"
                  + " and {} await Connect's poll. See docs/operations.md.",
              slots,
              awaitingCommit,
              held - awaitingCommit);
      case ENDED -> log.info("Back-pressure has ended: senders have buffers again.");
      case NONE -> {}
    }
  }
}
