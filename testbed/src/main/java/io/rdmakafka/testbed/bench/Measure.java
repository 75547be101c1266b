package io.rdmakafka.testbed.bench;

import static io.rdmakafka.testbed.bench.Sizes.KIB;
import static io.rdmakafka.testbed.bench.Sizes.LARGE;
import static io.rdmakafka.testbed.bench.Sizes.MIB;
import static io.rdmakafka.testbed.bench.Sizes.SMALL;

import io.rdmakafka.testbed.load.RecordSize;
import java.util.List;
import java.util.Locale;

/** What the benchmark can measure, in the order in which it does. */
enum Measure {
  STREAMS(8 * MIB, SMALL, KIB, LARGE),
  PLAIN(LARGE, SMALL, KIB, LARGE, RecordSize.MIXED),
  DELAY(LARGE, SMALL, KIB, LARGE),
  JAVA(512 * KIB, SMALL, KIB, LARGE),
  C(512 * KIB, SMALL, KIB, LARGE),
  JOURNAL(LARGE, KIB, LARGE),
  LATENCY,
  TRANSACTIONS(512 * KIB, SMALL),
  PYTHON,
  UDP,
  FORMATS,
  IDLE,
  OFFSETS,
  SCALE,
  SOAK,
  TRANSPORT;

  /** The largest record that its shipped config takes, or 0 if its sizes are fixed. */
  private final int largest;

  @SuppressWarnings("ImmutableEnumChecker") // The list cannot be changed.
  private final List<Integer> usual;

  Measure() {
    this(0);
  }

  Measure(int largest, Integer... usual) {
    this.largest = largest;
    this.usual = List.of(usual);
  }

  boolean takesSizes() {
    return largest > 0;
  }

  /** The usual sizes if none is asked for. Throws if it cannot send one of those. */
  List<Integer> sizes(List<Integer> asked) {
    for (int size : asked) {
      if (size == RecordSize.MIXED ? this != PLAIN && this != JOURNAL : size > largest) {
        throw new IllegalArgumentException(
            "The measure `%s` takes %s, and not %s. Choose other measures with --only, or other --sizes."
                .formatted(
                    this,
                    takesSizes() ? "records of up to " + Sizes.name(largest) : "no sizes",
                    Sizes.name(size)));
      }
    }
    return asked.isEmpty() ? usual : asked.stream().distinct().toList();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
