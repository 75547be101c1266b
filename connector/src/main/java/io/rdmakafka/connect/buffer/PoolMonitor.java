package io.rdmakafka.connect.buffer;

import io.rdmakafka.connect.metrics.Metric;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.connect.metrics.UnchangedTimer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells operators where the buffers are. Only the receiver thread calls it. */
public final class PoolMonitor {
  private static final Logger log = LoggerFactory.getLogger(PoolMonitor.class);

  private final SlotAllocator allocator;
  private final int slots;
  private final MetricRegistry metrics;
  private final BackpressureDetector backPressure = new BackpressureDetector(System.nanoTime());
  private final UnchangedTimer withoutRelease = new UnchangedTimer();

  private long released;

  public PoolMonitor(SlotAllocator allocator, MetricRegistry metrics) {
    this.allocator = allocator;
    this.slots = allocator.layout().slots();
    this.metrics = metrics;
  }

  public void onReleased() {
    released++;
  }

  public void observe(boolean outOfBuffers) {
    backPressure.observe(System.nanoTime(), outOfBuffers);
  }

  public void tick(long nowMillis, int awaitingCommit) {
    int held = slots - allocator.freeSlots() - allocator.postedSlots();

    metrics.set(Metric.BUFFERS_FREE, allocator.freeSlots());
    metrics.set(Metric.BUFFERS_POSTED, allocator.postedSlots());
    metrics.set(Metric.BUFFERS_FILLED, held - awaitingCommit);
    metrics.set(Metric.BUFFERS_AWAITING_COMMIT, awaitingCommit);
    metrics.set(Metric.OUT_OF_BUFFERS_MS_TOTAL, backPressure.waitedMillis());
    long stalled = withoutRelease.millisSinceChange(held == 0 ? -1 : released, nowMillis);
    metrics.set(Metric.STALLED_MS, held == 0 ? 0 : stalled);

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
