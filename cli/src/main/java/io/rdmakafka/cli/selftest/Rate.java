package io.rdmakafka.cli.selftest;

import java.time.Duration;
import java.util.Locale;

/** Times a run of messages of one size. The clock starts when it is made. */
final class Rate {
  private static final Duration RUN = Duration.ofSeconds(2);

  private final long start = System.nanoTime();

  boolean isRunning() {
    return System.nanoTime() - start < RUN.toNanos();
  }

  String describe(long count, String things, int bytesEach) {
    double perSecond = count * 1e9 / (System.nanoTime() - start);
    return String.format(
        Locale.ROOT, "%,.0f %s/s, %,.1f MB/s.", perSecond, things, perSecond * bytesEach / 1e6);
  }
}
