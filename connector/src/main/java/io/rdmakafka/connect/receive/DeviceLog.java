package io.rdmakafka.connect.receive;

import io.rdmakafka.connect.device.Drop;
import io.rdmakafka.connect.device.Sequence;
import io.rdmakafka.connect.metrics.Meters;
import io.rdmakafka.connect.metrics.Metric;
import io.rdmakafka.connect.metrics.Tally;
import java.util.EnumMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and logs what happens on one endpoint. Its counts last through resets. */
final class DeviceLog implements Sequence.Observer {
  private static final Logger log = LoggerFactory.getLogger(DeviceLog.class);

  private final String name;
  private final Meters meters;
  private final Map<Metric, Long> counts = new EnumMap<>(Metric.class);
  private final Tally losses = new Tally();
  private final Tally changes = new Tally();
  private long messages;

  DeviceLog(String name, Meters meters) {
    this.name = name;
    this.meters = meters;
  }

  Map<Metric, Long> counts() {
    Map<Metric, Long> all = new EnumMap<>(counts);
    all.put(Metric.MESSAGES_RECEIVED_TOTAL, messages);
    return all;
  }

  void delivered() {
    messages++;
  }

  void changed(String how) {
    if (changes.countAndAsk()) {
      log.info("Endpoint {} {}.", name, how);
    }
  }

  void failed(String reason) {
    add(Metric.ENDPOINT_FAILURES_TOTAL, 1);
    if (changes.countAndAsk()) {
      log.warn(
          "Endpoint {} has failed after {} messages, which are kept. {}", name, messages, reason);
    }
  }

  void dropped(Drop why) {
    long total = add(why.counter, 1);
    if (losses.countAndAsk()) {
      log.warn("Endpoint {} dropped a message. {} So far: {}.", name, why.explanation, total);
    }
  }

  @Override
  public void onGap(long missing) {
    long total = add(Metric.SEQUENCE_MISSING_TOTAL, missing);
    if (losses.countAndAsk()) {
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
    if (losses.countAndAsk()) {
      log.warn(
          "Endpoint {} sees a sender's numbers begin anew: it restarted, or lost more than its"
              + " sequence field can count.",
          name);
    }
  }

  private long add(Metric metric, long amount) {
    meters.add(metric, amount);
    return counts.merge(metric, amount, Long::sum);
  }
}
