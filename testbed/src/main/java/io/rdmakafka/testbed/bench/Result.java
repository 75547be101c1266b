package io.rdmakafka.testbed.bench;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** A figure's rounds, and what they come to. This is also its form in JSON. */
record Result(
    Figure figure,
    Spread baseline,
    Spread ours,
    Spread ratio,
    Spread excess,
    String verdict,
    List<Round> rounds) {
  /** Two values from the same minute. */
  record Round(double baseline, double ours) {
    /** A baseline that gave no figure must not pass for a very slow one. */
    Round {
      if (!(baseline > 0 && Double.isFinite(ours))) {
        throw new IllegalArgumentException(
            "A measurement failed: the baseline gave %s, and ours %s.".formatted(baseline, ours));
      }
    }
  }

  /** The median of the rounds, and their range. */
  record Spread(double median, double min, double max) {
    static Spread of(List<Round> rounds, ToDoubleFunction<Round> value) {
      double[] sorted = rounds.stream().mapToDouble(value).sorted().toArray();
      int last = sorted.length - 1;
      return new Spread((sorted[last / 2] + sorted[(last + 1) / 2]) / 2, sorted[0], sorted[last]);
    }

    @Override
    public String toString() {
      return "%.2f (%.2f to %.2f)".formatted(median, min, max);
    }
  }

  /** Ratios are taken within each round, so that a change in the machine's speed cancels out. */
  static Result of(Figure figure, List<Round> rounds) {
    Spread ratio = Spread.of(rounds, round -> round.ours / round.baseline);
    Spread excess = Spread.of(rounds, round -> round.ours - round.baseline);
    return new Result(
        figure,
        Spread.of(rounds, Round::baseline),
        Spread.of(rounds, Round::ours),
        ratio,
        excess,
        figure.target().verdict(ratio.median, excess.median),
        rounds);
  }

  @Override
  public String toString() {
    Target target = figure.target();
    return "%s: %,.1f against %,.1f %s for %s; %s.%s"
        .formatted(
            figure.name(),
            ours.median,
            baseline.median,
            figure.unit(),
            figure.baseline(),
            target.kind() == Target.Kind.EXCESS_AT_MOST ? "excess " + excess : "ratio " + ratio,
            verdict.isEmpty() ? "" : " Target of %s %s.".formatted(target, verdict));
  }
}
