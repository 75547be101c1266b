package io.rdmakafka.testbed.bench;

import static io.rdmakafka.testbed.bench.Sizes.KIB;
import static io.rdmakafka.testbed.bench.Sizes.LARGE;
import static io.rdmakafka.testbed.bench.Sizes.MIB;
import static io.rdmakafka.testbed.bench.Sizes.SMALL;

import io.rdmakafka.testbed.bench.LoadRunner.Observer;
import io.rdmakafka.testbed.load.Load;
import io.rdmakafka.testbed.load.NumberedLines;
import io.rdmakafka.testbed.load.Readings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.common.utils.Utils;

/** How fast records reach Kafka, mostly beside the ceiling: a source that only makes records. */
record Rates(LoadRunner runner, Rounds rounds, Path folder) {
  private static final Target NEAR_CEILING = Target.atLeast(0.8);
  private static final String JOURNAL_DIR = "rdma.journal.dir";

  /** A new worker and broker take several runs to reach their speed. */
  void warmUp() throws IOException, InterruptedException {
    System.out.printf("%nWarming up the worker and the broker%n");
    Load load = runner.streamLoad(SMALL);
    for (long left = runner.count(3, 1); left > 0; left--) {
      runner.ceiling(
          runner.setup("streams.json"), load.total(), SMALL, load::verify, Observer.NONE);
      runner.ours(runner.setup("streams.json"), load);
    }
  }

  void streams() throws IOException, InterruptedException {
    stream("streams.json", SMALL, Target.atLeast(0.9));
    stream("streams.json", KIB, NEAR_CEILING);
    stream("streams.json", LARGE, NEAR_CEILING);
    stream("large-records.json", MIB, NEAR_CEILING);
  }

  void plain() throws IOException, InterruptedException {
    againstCeiling(
        "Plain, packed 100 B",
        "packed.json",
        runner.plainLoad(SMALL),
        NEAR_CEILING,
        "--pack=" + LARGE / SMALL);
    againstCeiling("Plain, 1 KiB", "small-messages.json", runner.plainLoad(KIB), NEAR_CEILING);
    againstCeiling("Plain, 1 KiB, default pool", "verbs.json", runner.plainLoad(KIB), NEAR_CEILING);
    againstCeiling("Plain, 64 KiB", "verbs.json", runner.plainLoad(LARGE), NEAR_CEILING);
  }

  /** The journal is below /var/tmp, as by default, since other temporary folders may be memory. */
  void journal() throws IOException, InterruptedException {
    Path journals = Path.of("/var/tmp", "rdma-kafka-bench-" + UUID.randomUUID());
    System.out.printf("%nThe journal is on %s%n", Files.getFileStore(journals.getParent()).type());
    try {
      for (int size : List.of(KIB, LARGE)) {
        String file = size == KIB ? "small-messages.json" : "verbs.json";
        Load load = runner.plainLoad(size);
        compare(
            rate("Journal, plain " + Sizes.name(size), "no journal", Target.atLeast(0.9)),
            size,
            () -> runner.ours(runner.setup(file, Map.of(JOURNAL_DIR, "none")), load),
            () -> runner.ours(runner.setup(file, Map.of(JOURNAL_DIR, journals.toString())), load));
      }
    } finally {
      Utils.delete(journals.toFile());
    }
  }

  /** Each format from a plain sender that fills its messages, with the format's example config. */
  void formats() throws IOException, InterruptedException {
    long count = runner.count(600_000, 50_000);
    for (Readings readings : Readings.values()) {
      List<Path> messages = readings.writeMessages(count, Files.createTempDirectory(folder, "m"));
      List<String> arguments = new ArrayList<>(List.of("--plain", "--whole-file"));
      messages.forEach(message -> arguments.add(message.toString()));
      int size = readings.text(count).length();
      LoadRunner.Check check = topic -> readings.verify(topic, count);
      String file = readings.config();
      Rounds.Single decoded =
          () -> command(runner.setup(file, readings.splitting()), arguments, count, check);
      boolean hasTarget = readings == Readings.AVRO || readings == Readings.STRUCT;
      compare(
          rate("Payloads, " + file, "the ceiling", hasTarget ? Target.atLeast(0.7) : Target.NONE),
          size,
          ceiling(file, count, size, check),
          decoded);
      if (hasTarget) {
        Map<String, String> unchanged = new HashMap<>(readings.splitting());
        unchanged.put("payload.output", "unchanged");
        unchanged.put("value.converter", "org.apache.kafka.connect.converters.ByteArrayConverter");
        compare(
            rate(
                "Payloads unchanged, " + file + ", counted at their decoded size",
                "decoding",
                Target.atLeast(1)),
            size,
            decoded,
            () ->
                command(
                    runner.setup(file, unchanged),
                    arguments,
                    count,
                    topic -> readings.verifyUnchanged(topic, count)));
      }
    }
  }

  void command() throws IOException, InterruptedException {
    Load load = runner.streamLoad(SMALL);
    NumberedLines lines = new NumberedLines(load.count(), load.size());
    Path file = lines.writeTo(folder.resolve("lines.txt"));
    List<String> arguments = List.of("--stream", "bench", file.toString());
    compare(
        rate("rdma-kafka send, 100 B", "the library", Target.atLeast(0.95)),
        SMALL,
        () -> runner.ours(runner.setup("streams.json"), load),
        () -> command(runner.setup("streams.json"), arguments, lines.count(), lines::verify));
    Files.delete(file);
  }

  /** The other runner's worker has exactly-once on. */
  void exactlyOnce(LoadRunner other) throws IOException, InterruptedException {
    for (int size : List.of(SMALL, KIB)) {
      Load load = runner.streamLoad(size);
      compare(
          rate("Exactly once, " + Sizes.name(size), "at least once", Target.atLeast(0.7)),
          size,
          () -> runner.ours(runner.setup("streams.json"), load),
          () -> other.ours(other.setup("exactly-once.json"), load));
    }
  }

  /** The other runner's worker stores offsets every 100 ms, and can move a pool of 512 in that. */
  void offsetCommit(LoadRunner other) throws IOException, InterruptedException {
    rounds.once(
        new Figure("offset-commit, 1 KiB", "records/s", "a pool each interval", Target.NONE),
        5120,
        other.ours(other.setup("offset-commit.json"), new Load(1, 20_000, KIB)));
  }

  static Figure rate(String name, String baseline, Target target) {
    return new Figure(name, "MB/s", baseline, target);
  }

  private void stream(String file, int size, Target target)
      throws IOException, InterruptedException {
    againstCeiling("Stream, " + Sizes.name(size), file, runner.streamLoad(size), target);
  }

  private void againstCeiling(String name, String file, Load load, Target target, String... options)
      throws IOException, InterruptedException {
    compare(
        rate(name, "the ceiling", target),
        load.size(),
        ceiling(file, load.total(), load.size(), load::verify),
        () -> runner.ours(runner.setup(file), load, options));
  }

  /** With the config's converters and producer, and whichever linger suits it. */
  Rounds.Single ceiling(String file, long count, int size, LoadRunner.Check check)
      throws IOException, InterruptedException {
    List<Rounds.Single> candidates = new ArrayList<>();
    for (String millis : List.of("0", "5")) {
      Map<String, String> linger = Map.of("producer.override.linger.ms", millis);
      candidates.add(
          () -> runner.ceiling(runner.setup(file, linger), count, size, check, Observer.NONE));
    }
    return Rounds.fastest(candidates);
  }

  private void compare(Figure figure, int size, Rounds.Single baseline, Rounds.Single ours)
      throws IOException, InterruptedException {
    rounds.alternate(
        figure,
        () -> Sizes.megabytes(baseline.run(), size),
        () -> Sizes.megabytes(ours.run(), size));
  }

  private double command(
      LoadRunner.Setup setup, List<String> sendArguments, long count, LoadRunner.Check check)
      throws IOException, InterruptedException {
    List<String> arguments = new ArrayList<>(List.of("send"));
    arguments.addAll(sendArguments);
    arguments.addAll(runner.site().senderOptions(setup.port()));
    return runner.ours(
        setup, port -> runner.site().machine().startCli(arguments), count, check, Observer.NONE);
  }
}
