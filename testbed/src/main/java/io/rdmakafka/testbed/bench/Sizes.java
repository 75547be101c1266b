package io.rdmakafka.testbed.bench;

import io.rdmakafka.testbed.load.Numbered;
import io.rdmakafka.testbed.load.RecordSize;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The sizes of records that the benchmark uses, in bytes, and their names. */
final class Sizes {
  static final int SMALL = 100;
  static final int KIB = 1 << 10;
  static final int LARGE = 64 * KIB;
  static final int MIB = 1 << 20;

  private static final Pattern SIZE = Pattern.compile("([0-9]{1,9}) ?(b|kib|mib)?");

  private Sizes() {}

  static int parse(String text) {
    String lower = text.strip().toLowerCase(Locale.ROOT);
    if (lower.equals("mixed")) {
      return RecordSize.MIXED;
    }
    Matcher match = SIZE.matcher(lower);
    if (!match.matches()) {
      throw new IllegalArgumentException(
          "\"%s\" is no size. Write sizes as in 100,1KiB,1MiB,mixed.".formatted(text));
    }
    long unit = lower.endsWith("mib") ? MIB : lower.endsWith("kib") ? KIB : 1;
    long size = Long.parseLong(match.group(1)) * unit;
    if (size < Numbered.HEADER_BYTES || size > 8 * MIB) {
      throw new IllegalArgumentException(
          "A record cannot have %s. Choose from %d B to 8 MiB."
              .formatted(text, Numbered.HEADER_BYTES));
    }
    return (int) size;
  }

  static String name(int size) {
    if (size == RecordSize.MIXED) {
      return "mixed sizes";
    }
    return size % MIB == 0
        ? size / MIB + " MiB"
        : size % KIB == 0 ? size / KIB + " KiB" : size + " B";
  }

  /** A run's rate in MB/s. */
  static ToDoubleFunction<Sample> megabytes(int size) {
    return sample -> sample.get(Metric.RATE) * RecordSize.mean(size) / 1e6;
  }
}
