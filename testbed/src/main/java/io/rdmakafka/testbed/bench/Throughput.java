package io.rdmakafka.testbed.bench;

import static io.rdmakafka.testbed.bench.Sizes.KIB;
import static io.rdmakafka.testbed.bench.Sizes.LARGE;
import static io.rdmakafka.testbed.bench.Sizes.MIB;
import static io.rdmakafka.testbed.bench.Sizes.SMALL;

import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.bench.LoadRunner.Setup;
import io.rdmakafka.testbed.bench.Rounds.Contender;
import io.rdmakafka.testbed.load.Load;
import io.rdmakafka.testbed.load.NumberedLines;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** How fast records reach Kafka, beside the ceiling: a source that only makes records. */
record Throughput(LoadRunner runner, Rounds rounds, Report report, Path folder) {
  static final String CEILING = "ceiling";
  static final String HEADLINE = "headline";
  static final String PLAIN_CONFIG = "fabric.json";
  static final Duration DELAY = Duration.ofMillis(2);

  private static final String LIBRARY = "library";
  private static final String COMMAND = "command";
  private static final Target NEAR_CEILING = Target.atLeast(0.8);

  /** How a connector is set up and fed. Each way is run with the library and with the command. */
  private enum Way {
    STREAM("Stream", ""),
    UNTUNED_STREAM("Stream", ", no overrides"),
    PLAIN("Plain", ""),
    PLAIN_LINGER_0("Plain", ", linger 0"),
    PLAIN_LINGER_5("Plain", ", linger 5"),
    PACKED("Plain", ", packed");

    final String kind;
    final String variant;

    Way(String kind, String variant) {
      this.kind = kind;
      this.variant = variant;
    }

    boolean isStream() {
      return this == STREAM || this == UNTUNED_STREAM;
    }

    /** The command sends a file's lines one to a message, so it cannot pack. */
    List<String> senders() {
      return this == PACKED ? List.of(LIBRARY) : List.of(LIBRARY, COMMAND);
    }

    String contender(String sender) {
      return kind.toLowerCase(Locale.ROOT) + variant + ", " + sender;
    }

    String label(int size) {
      return kind + ", " + Sizes.name(size) + variant;
    }

    Target target(int size) {
      return switch (size) {
        case SMALL ->
            isStream() ? Target.atLeast(0.9) : this == PACKED ? NEAR_CEILING : Target.NONE;
        case KIB -> isStream() ? NEAR_CEILING : Target.atLeast(0.75);
        case LARGE, MIB -> NEAR_CEILING;
        default -> Target.NONE;
      };
    }
  }

  void streams(List<Integer> sizes) throws IOException, InterruptedException {
    for (int size : sizes) {
      Series series =
          compare(
              "streams",
              size,
              size == KIB ? List.of(Way.STREAM, Way.UNTUNED_STREAM) : List.of(Way.STREAM));
      new CostTables(report)
          .project(size, series.median(Way.STREAM.contender(LIBRARY), Metric.WORKER));
    }
  }

  void plain(List<Integer> sizes) throws IOException, InterruptedException {
    for (int size : sizes) {
      compare(
          "plain",
          size,
          size == KIB
              ? List.of(Way.PLAIN_LINGER_0, Way.PLAIN_LINGER_5)
              : List.of(size == SMALL ? Way.PACKED : Way.PLAIN));
    }
  }

  /**
   * The delay is first measured on the path that the runs take, through a task and its producer.
   */
  void delayed(List<Integer> sizes) throws IOException, InterruptedException {
    LoadRunner far =
        runner.with("producer.override.bootstrap.servers", runner.broker().delayedAddress());
    double without = Latency.ofSingleRecords(runner);
    double with = Latency.ofSingleRecords(far);
    double millis = (double) DELAY.toMillis();
    if (with < millis || with - without < millis / 2) {
      throw new IOException(
          "The delay is missing: a record took %.2f ms with it, and %.2f ms without."
              .formatted(with, without));
    }
    report
        .table("delay-check", "A record's least latency without the delay | With it")
        .add(Table.number(without, "ms"), Table.number(with, "ms"));
    for (int size : sizes) {
      new Throughput(far, rounds, report, folder)
          .compare(
              "delay", size, size == SMALL ? List.of(Way.STREAM) : List.of(Way.STREAM, Way.PLAIN));
    }
  }

  private Series compare(String measure, int size, List<Way> ways)
      throws IOException, InterruptedException {
    List<Contender> contenders = new ArrayList<>(List.of(ceiling(runner, size)));
    for (Way way : ways) {
      for (String sender : way.senders()) {
        contenders.add(
            new Contender(
                way.contender(sender),
                way.kind + size,
                sender.equals(LIBRARY) ? library(way, size) : command(way, size)));
      }
    }
    Series series = rounds.run(measure + ", " + Sizes.name(size), contenders);
    Table table =
        report.table(
            measure,
            "Records | Sender | Throughput | Ceiling | Ratio | Target | What the sender leaves");
    Map<String, Sample> costs = new LinkedHashMap<>();
    for (Way way : ways) {
      for (String sender : way.senders()) {
        Comparison rates =
            series.compare(CEILING, way.contender(sender), Sizes.megabytes(size), way.target(size));
        double left =
            series.ratioWithOnlyTheSender(
                CEILING,
                way.contender(sender),
                rates.round(),
                Runtime.getRuntime().availableProcessors());
        table.add(
            way.label(size),
            sender,
            rates.cells("MB/s"),
            Double.isNaN(left) ? "n/a" : "%.2f".formatted(left));
        table.bars().add(new Table.Bar(way.label(size) + ", " + sender, rates));
        if (sender.equals(LIBRARY) && !measure.equals("delay") && isShipped(way, size)) {
          report
              .table(
                  HEADLINE,
                  "Records | Throughput into Kafka | Connect's own limit | Ratio | Target")
              .add(
                  way == Way.PACKED ? way.label(size) : way.kind + ", " + Sizes.name(size),
                  rates.cells("MB/s"));
        }
      }
      costs.put(way.label(size), series.median(way.contender(LIBRARY), Metric.WORKER));
    }
    if (!measure.equals("delay")) {
      new CostTables(report).add(measure, size, series.median(CEILING, Metric.WORKER), costs);
    }
    return series;
  }

  static Contender ceiling(LoadRunner runner, int size) {
    Load load = runner.plainLoad(size);
    return new Contender(
        CEILING,
        CEILING + size,
        () -> runner.ceiling(LoadRunner.streamConfig(size), load.total(), size, load::verify));
  }

  private Rounds.Trial library(Way way, int size) {
    if (way == Way.PACKED) {
      // Longer, or the pool would take the run's end while the sender's time is still being read.
      Load packed = new Load(1, 2 * runner.countOf(size), size);
      return () -> runner.ours(setup(way, size), packed, "--pack=" + LARGE / size);
    }
    Load load = way.isStream() ? runner.streamLoad(size) : runner.plainLoad(size);
    return () -> runner.ours(setup(way, size), load);
  }

  private Rounds.Trial command(Way way, int size) throws IOException {
    NumberedLines lines = new NumberedLines(runner.countOf(size), size);
    Path file = folder.resolve("lines" + size + ".txt");
    if (!Files.exists(file)) {
      // The kernel would otherwise write it to disk during a run.
      try (FileChannel written = FileChannel.open(lines.writeTo(file), StandardOpenOption.WRITE)) {
        written.force(false);
      }
    }
    List<String> arguments =
        List.of(way.isStream() ? "--stream=bench" : "--plain", file.toString());
    return () -> runner.command(setup(way, size), arguments, lines.count(), lines::verify);
  }

  private Setup setup(Way way, int size) throws IOException {
    Setup setup = runner.setup(file(way, size));
    adjust(way, setup.config());
    return setup;
  }

  private static boolean isShipped(Way way, int size) throws IOException {
    Map<String, String> shipped = Project.connectorConfig(Project.config(file(way, size)));
    Map<String, String> used = new HashMap<>(shipped);
    adjust(way, used);
    return used.equals(shipped);
  }

  private static String file(Way way, int size) {
    return way.isStream()
        ? LoadRunner.streamConfig(size)
        : way == Way.PACKED ? "packed.json" : PLAIN_CONFIG;
  }

  private static void adjust(Way way, Map<String, String> config) {
    switch (way) {
      case UNTUNED_STREAM ->
          config.keySet().removeIf(name -> name.startsWith("producer.override."));
      case PLAIN_LINGER_0 -> config.put(LoadRunner.LINGER, "0");
      case PLAIN_LINGER_5 -> config.put(LoadRunner.LINGER, "5");
      default -> {}
    }
  }
}
