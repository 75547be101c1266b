package io.rdmakafka.connect.device;

import io.rdmakafka.connect.device.format.DropReason;
import io.rdmakafka.connect.device.format.SequenceTracker;
import io.rdmakafka.connect.metrics.LogThrottle;
import io.rdmakafka.connect.metrics.Metric;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.connect.metrics.WorkerMetrics;
import java.util.EnumMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and logs what happens on one endpoint. Its counts last through resets. */
final class EndpointLog implements SequenceTracker.Observer {
  private static final Logger log = LoggerFactory.getLogger(EndpointLog.class);

  private final String name;
  private final MetricRegistry metrics;
  private final Map<Metric, Long> counts = new EnumMap<>(Metric.class);
  private final LogThrottle losses = new LogThrottle();
  private final LogThrottle changes = new LogThrottle();
  private long messages;

  EndpointLog(String name, MetricRegistry metrics) {
    this.name = name;
    this.metrics = metrics;
  }

  Map<Metric, Long> counts() {
    Map<Metric, Long> all = new EnumMap<>(counts);
    all.put(Metric.MESSAGES_RECEIVED_TOTAL, messages);
    return all;
  }

  boolean hasDelivered() {
    return messages > 0;
  }

  void delivered() {
    messages++;
  }

  void changed(String how) {
    if (changes.countAndShouldLog()) {
      log.info("Endpoint {} {}.", name, how);
    }
  }

  void failed(String reason) {
    add(Metric.ENDPOINT_FAILURES_TOTAL, 1);
    if (changes.countAndShouldLog()) {
      log.warn(
          "Endpoint {} has failed after {} messages, which are kept. {}", name, messages, reason);
    }
  }

  void dropped(DropReason why) {
    dropped(why, 1);
  }

  void dropped(DropReason why, long count) {
    long total = add(why.counter, count);
    WorkerMetrics.countLost(why == DropReason.DENIED ? 0 : count);
    if (losses.countAndShouldLog()) {
      log.warn(
          "Endpoint {} dropped {}. {} So far: {}.",
          name,
          count == 1 ? "a message" : count + " messages",
          why.explanation,
          total);
    }
  }

  @Override
  public void onGap(long missing) {
    long total = add(Metric.SEQUENCE_MISSING_TOTAL, missing);
    if (losses.countAndShouldLog()) {
      log.warn(
          "Endpoint {} misses {} messages, by their numbers. So far: {}.", name, missing, total);
    }
  }

  @Override
  public void onLate() {
    add(Metric.SEQUENCE_LATE_TOTAL, 1);
  }

  @Override
  public void onRestart() {
    add(Metric.SEQUENCE_RESTARTS_TOTAL, 1);
    if (losses.countAndShouldLog()) {
      log.warn(
          "Endpoint {} sees a sender's numbers begin anew: it restarted, or lost more than its"
              + " sequence field can count.",
          name);
    }
  }

  private long add(Metric metric, long amount) {
    metrics.add(metric, amount);
    return counts.merge(metric, amount, Long::sum);
  }
}
