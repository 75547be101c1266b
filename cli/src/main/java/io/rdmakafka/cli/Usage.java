package io.rdmakafka.cli;

/** Checks of the command line. */
final class Usage {
  private Usage() {}

  /** The command shows the problem, and exits with status 2. */
  static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }
}
