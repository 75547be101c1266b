package io.rdmakafka.testbed.bench;

import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** What one run yielded. */
record Sample(Map<Metric, Double> values) {
  static Sample of(Metric metric, double value) {
    return new Sample(Map.of(metric, value));
  }

  Sample with(Metric metric, double value) {
    Map<Metric, Double> more = new TreeMap<>(values);
    more.put(metric, value);
    return new Sample(more);
  }

  /** NaN if it was not measured. */
  double get(Metric metric) {
    return values.getOrDefault(metric, Double.NaN);
  }

  /** One line, for following a run. */
  @Override
  public String toString() {
    return part("%,9.0f/s", Metric.RATE)
        + part(
            " | worker %.0f ns: receiver %.0f+%.0fk task %.0f producer %.0f+%.0fk gc %.0f jit %.0f",
            Metric.WORKER,
            Metric.RECEIVER_USER,
            Metric.RECEIVER_KERNEL,
            Metric.TASK,
            Metric.PRODUCER_USER,
            Metric.PRODUCER_KERNEL,
            Metric.COLLECTOR,
            Metric.COMPILER)
        + part(" | broker %.0f", Metric.BROKER)
        + part(
            " | sender %.0f: %.0fk jit %.0f",
            Metric.SENDER, Metric.SENDER_KERNEL, Metric.SENDER_COMPILER)
        + part(" | by its own clock %.0f: %.0fk", Metric.OWN_CPU, Metric.OWN_KERNEL)
        + part(" | idle %.0f%%", Metric.IDLE)
        + part(" | heap %.0f B", Metric.HEAP)
        + part("median %.2f ms, 99th percentile %.2f ms", Metric.MEDIAN, Metric.TAIL);
  }

  private String part(String format, Metric... metrics) {
    return values.containsKey(metrics[0])
        ? format.formatted(Arrays.stream(metrics).map(this::get).toArray())
        : "";
  }
}
