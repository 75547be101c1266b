package io.rdmakafka.testbed.bench;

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

  /** Returns "met", "MISSED", or nothing where there is no target. */
  String verdict(double ratio, double excess) {
    return switch (kind) {
      case NONE -> "";
      case RATIO_AT_LEAST -> verdict(ratio >= value);
      case RATIO_AT_MOST -> verdict(ratio <= value);
      case EXCESS_AT_MOST -> verdict(excess <= value);
    };
  }

  private static String verdict(boolean met) {
    return met ? "met" : "MISSED";
  }

  @Override
  public String toString() {
    return switch (kind) {
      case NONE -> "none";
      case RATIO_AT_LEAST -> "at least %.2f".formatted(value);
      case RATIO_AT_MOST -> "at most %.2f".formatted(value);
      case EXCESS_AT_MOST -> "at most %.0f more".formatted(value);
    };
  }
}
