package io.rdmakafka.testbed.bench;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;

/** The counted runs of some contenders, by name, in the order of their rounds. */
record Series(String title, Map<String, List<Sample>> runs) {
  Comparison compare(String baseline, String ours, ToDoubleFunction<Sample> figure, Target target) {
    return Comparison.of(values(baseline, figure), values(ours, figure), target);
  }

  Comparison compare(String baseline, String ours, Metric metric, Target target) {
    return compare(baseline, ours, sample -> sample.get(metric), target);
  }

  /** The whole run in which a metric had its median, so that its parts add up. */
  Sample median(String contender, Metric metric) {
    List<Sample> sorted =
        of(contender).stream()
            .sorted(Comparator.comparingDouble(sample -> sample.get(metric)))
            .toList();
    return sorted.get(sorted.size() / 2);
  }

  /**
   * The ratio to the ceiling that the cores would have allowed in a round if only the sender and
   * its TCP were added to the ceiling's work, and no core were ever idle.
   */
  double ratioWithOnlyTheSender(String ceiling, String ours, int round, int cores) {
    Sample alone = of(ceiling).get(round);
    Sample run = of(ours).get(round);
    double nanos = run.get(Metric.SENDER) + run.get(Metric.RECEIVER_KERNEL);
    double busy = 1 - alone.get(Metric.IDLE) / 100;
    return Math.min(1, 1 / (busy + nanos * alone.get(Metric.RATE) / 1e9 / cores));
  }

  private List<Double> values(String contender, ToDoubleFunction<Sample> figure) {
    return of(contender).stream().map(figure::applyAsDouble).toList();
  }

  private List<Sample> of(String contender) {
    return Objects.requireNonNull(runs.get(contender), contender);
  }
}
