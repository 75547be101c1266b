package io.rdmakafka.connect.producer;

import io.rdmakafka.connect.commit.CommitTracker;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs once that a task's producer is untuned: at the start if the interceptor shows its settings,
 * and otherwise when its first records do. Any thread may call it.
 */
final class TuningCheck {
  private static final Logger log = LoggerFactory.getLogger(TuningCheck.class);

  private final TaskProducer producer;
  private final CommitTracker tracker;
  private final ProducerTuning tuning;
  private final @Nullable BatchSizeProbe probe;

  TuningCheck(TaskProducer producer, CommitTracker tracker) {
    this.producer = producer;
    this.tracker = tracker;
    tuning = new ProducerTuning(producer.knownSettings());
    boolean isKnown = producer.knownSettings().isComplete();
    if (isKnown && tuning.isLacking()) {
      log.warn("{}", tuning.advice());
    }
    probe =
        !isKnown && producer.hasOwnMetrics() && tuning.mayAdvise(ProducerSettings.BATCH_SIZE)
            ? new BatchSizeProbe()
            : null;
  }

  void sample() {
    if (probe != null
        && !probe.isDone()
        && probe.findsSmallBatches(
            new BatchSizeProbe.Sample(
                producer.bytesInUse(),
                tracker.tracked(),
                tracker.oldestUnanswered(),
                producer.largestSent()))) {
      log.warn("{}", tuning.advice());
    }
  }
}
