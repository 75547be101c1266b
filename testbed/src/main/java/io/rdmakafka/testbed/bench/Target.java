package io.rdmakafka.testbed.bench;

import java.math.BigDecimal;

/** What our figure should be, beside the baseline's. */
record Target(Kind kind, double value) {
  static final Target NONE = new Target(Kind.NONE, 0);

  enum Kind {
    NONE,
    RATIO_AT_LEAST,
    RATIO_AT_MOST,
    EXCESS_AT_MOST
  }

  static Target atLeast(double ratio) {
    return new Target(Kind.RATIO_AT_LEAST, ratio);
  }

  static Target atMost(double ratio) {
    return new Target(Kind.RATIO_AT_MOST, ratio);
  }

  static Target atMostMore(double excess) {
    return new Target(Kind.EXCESS_AT_MOST, excess);
  }

  /** The number that is held against the target: a ratio, or a difference. */
  double score(double baseline, double ours) {
    return kind == Kind.EXCESS_AT_MOST ? ours - baseline : ours / baseline;
  }

  boolean wantsLess() {
    return kind == Kind.RATIO_AT_MOST || kind == Kind.EXCESS_AT_MOST;
  }

  boolean isMetBy(double score) {
    return wantsLess() ? score <= value : score >= value;
  }

  /** Empty where there is no target. */
  String verdict(double score) {
    return kind == Kind.NONE
        ? ""
        : "%s %s: %s"
            .formatted(
                wantsLess() ? "At most" : "At least",
                BigDecimal.valueOf(value).stripTrailingZeros().toPlainString(),
                isMetBy(score) ? "met" : "**missed**");
  }
}
