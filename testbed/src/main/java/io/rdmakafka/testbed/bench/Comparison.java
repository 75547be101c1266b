package io.rdmakafka.testbed.bench;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Our figure beside a baseline's, both from the one round whose score is the median, and both
 * rounded as they are printed. So the printed score follows from the printed figures.
 *
 * @param lowest the lowest score of any round
 * @param round which one the figures come from, counted from 0
 */
record Comparison(
    double baseline, double ours, double lowest, double highest, Target target, int round) {
  /** Of an even number of rounds, it takes the worse of the middle two. */
  static Comparison of(List<Double> baselines, List<Double> ours, Target target) {
    List<Comparison> rounds =
        IntStream.range(0, ours.size())
            .mapToObj(round -> inRound(round, baselines.get(round), ours.get(round), target))
            .sorted(Comparator.comparingDouble(Comparison::score))
            .toList();
    int last = rounds.size() - 1;
    Comparison median = rounds.get((target.wantsLess() ? last + 1 : last) / 2);
    return new Comparison(
        median.baseline,
        median.ours,
        rounds.get(0).score(),
        rounds.get(last).score(),
        target,
        median.round);
  }

  static Comparison once(double baseline, double ours, Target target) {
    return inRound(0, baseline, ours, target);
  }

  private static Comparison inRound(int round, double baseline, double ours, Target target) {
    // A baseline that gave no figure must not pass for a very slow one.
    if (!(baseline > 0 && Double.isFinite(baseline) && Double.isFinite(ours))) {
      throw new IllegalArgumentException(
          "A measurement failed: the baseline gave %s, and ours %s.".formatted(baseline, ours));
    }
    double shownBaseline = Table.rounded(baseline).doubleValue();
    double shownOurs = Table.rounded(ours).doubleValue();
    double score = target.score(shownBaseline, shownOurs);
    return new Comparison(shownBaseline, shownOurs, score, score, target, round);
  }

  double score() {
    return target.score(baseline, ours);
  }

  /** Four cells: ours, the baseline's, the score with its range, and the verdict. */
  String cells(String unit) {
    // More digits are shown where two would make a miss look met.
    int digits = 2;
    while (digits < 6
        && target.isMetBy(Double.parseDouble(fixed(score(), digits))) != target.isMetBy(score())) {
      digits++;
    }
    String range =
        lowest == highest
            ? ""
            : " (%s to %s)".formatted(fixed(lowest, digits), fixed(highest, digits));
    return String.join(
        " | ",
        Table.number(ours, unit),
        Table.number(baseline, unit),
        fixed(score(), digits) + range,
        target.verdict(score()));
  }

  private static String fixed(double value, int digits) {
    return String.format(Locale.ROOT, "%." + digits + "f", value);
  }
}
