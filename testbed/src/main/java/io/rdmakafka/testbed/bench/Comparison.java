package io.rdmakafka.testbed.bench;

import java.io.IOException;
import java.util.Arrays;

/** Our rate as a ratio to a baseline's, for records of one size. */
record Comparison(String baselineName, int size, double target) {
  static final double NO_TARGET = 0;

  /** One timed run. */
  interface Contender {
    double recordsPerSecond() throws IOException, InterruptedException;
  }

  static String verdict(boolean met) {
    return met ? "met" : "MISSED";
  }

  static double median(double[] sorted) {
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /** Alternates the two, so that a change in the machine's speed hits both. */
  void run(int rounds, Contender baseline, Contender ours)
      throws IOException, InterruptedException {
    double[] ratios = new double[rounds];
    for (int round = 0; round <= rounds; round++) {
      double baselineRate = baseline.recordsPerSecond();
      double ourRate = ours.recordsPerSecond();
      System.out.printf(
          "  %-8s %s %6.1f MB/s, ours %6.1f MB/s, ratio %.2f%n",
          round == 0 ? "warm-up" : "round " + round,
          baselineName,
          baselineRate * size / 1e6,
          ourRate * size / 1e6,
          ourRate / baselineRate);
      if (round > 0) {
        ratios[round - 1] = ourRate / baselineRate;
      }
    }
    Arrays.sort(ratios);
    double median = median(ratios);
    System.out.printf(
        "  Median ratio %.2f (%.2f to %.2f).%s%n",
        median,
        ratios[0],
        ratios[rounds - 1],
        target > NO_TARGET
            ? " Target of %.2f %s.".formatted(target, verdict(median >= target))
            : "");
  }
}
