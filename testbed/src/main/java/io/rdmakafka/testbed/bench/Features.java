package io.rdmakafka.testbed.bench;

import static io.rdmakafka.testbed.bench.Sizes.KIB;

import io.rdmakafka.testbed.bench.Rounds.Contender;
import io.rdmakafka.testbed.load.Load;
import io.rdmakafka.testbed.load.Readings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the journal, payload formats and the stricter guarantees cost in throughput. */
record Features(LoadRunner runner, Rounds rounds, Report report, Path folder) {
  static final String JOURNAL_DIR = "rdma.journal.dir";

  void journal(List<Integer> sizes) throws IOException, InterruptedException {
    for (int size : sizes) {
      Load load = runner.plainLoad(size);
      Series series =
          rounds.run(
              "journal, " + Sizes.name(size),
              new Contender(
                  "with",
                  "Plain" + size,
                  () -> runner.ours(runner.setup(Throughput.PLAIN_CONFIG), load)),
              new Contender(
                  "without",
                  "no journal",
                  () ->
                      runner.ours(
                          runner.setup(Throughput.PLAIN_CONFIG, Map.of(JOURNAL_DIR, "none")),
                          load)));
      report
          .table("journal", "Plain messages | With the journal | Without | Ratio | Target")
          .add(
              Sizes.name(size),
              series
                  .compare("without", "with", Sizes.megabytes(size), Target.atLeast(0.9))
                  .cells("MB/s"));
    }
  }

  /** Each format from a plain sender that fills its messages, with the format's example config. */
  void formats() throws IOException, InterruptedException {
    long count = runner.count(1_200_000, 50_000);
    for (Readings readings : Readings.values()) {
      List<Path> messages = readings.writeMessages(count, Files.createTempDirectory(folder, "m"));
      List<String> arguments = new ArrayList<>(List.of("--plain", "--whole-file"));
      messages.forEach(message -> arguments.add(message.toString()));
      int size = readings.text(count).length();
      LoadRunner.Check check = topic -> readings.verify(topic, count);
      String file = readings.config();
      List<Contender> contenders = new ArrayList<>();
      contenders.add(
          new Contender(
              "decoded",
              file,
              () ->
                  runner.command(
                      runner.setup(file, readings.splitting()), arguments, count, check)));
      contenders.add(
          new Contender(
              Throughput.CEILING,
              "ceiling " + file,
              () -> runner.ceiling(file, count, size, check)));
      boolean typed = readings == Readings.AVRO || readings == Readings.STRUCT;
      if (typed) {
        Map<String, String> unchanged = new HashMap<>(readings.splitting());
        unchanged.put("payload.output", "unchanged");
        unchanged.put("value.converter", "org.apache.kafka.connect.converters.ByteArrayConverter");
        contenders.add(
            new Contender(
                "unchanged",
                "unchanged " + file,
                () ->
                    runner.command(
                        runner.setup(file, unchanged),
                        arguments,
                        count,
                        topic -> readings.verifyUnchanged(topic, count))));
      }
      Series series = rounds.run("formats, " + file, contenders);
      report
          .table("formats", "Config | Records a second | Ceiling | Ratio | Target")
          .add(
              "`" + file + "`",
              series
                  .compare(
                      Throughput.CEILING,
                      "decoded",
                      Metric.RATE,
                      typed ? Target.atLeast(0.7) : Target.NONE)
                  .cells(""));
      if (typed) {
        report
            .table("unchanged", "Config | Records a second, unchanged | Decoded | Ratio | Target")
            .add(
                "`" + file + "`",
                series.compare("decoded", "unchanged", Metric.RATE, Target.atLeast(1)).cells(""));
      }
    }
  }

  /** The other runner's worker has exactly-once on. */
  void exactlyOnce(LoadRunner other, List<Integer> sizes) throws IOException, InterruptedException {
    for (int size : sizes) {
      Load load = runner.streamLoad(size);
      Rounds.Trial exactly = () -> other.ours(other.setup("exactly-once.json"), load);
      if (size == sizes.get(0)) {
        exactly.run(); // A new worker needs more than the usual warm-up.
      }
      Series series =
          rounds.run(
              "transactions, " + Sizes.name(size),
              new Contender(
                  "at least once",
                  "Stream" + size,
                  () -> runner.ours(runner.setup("streams.json"), load)),
              new Contender("exactly once", "exactly once", exactly));
      report
          .table("transactions", "Stream | Exactly once | At least once | Ratio | Target")
          .add(
              Sizes.name(size),
              series
                  .compare(
                      "at least once", "exactly once", Sizes.megabytes(size), Target.atLeast(0.7))
                  .cells("MB/s"));
    }
  }

  /** This runner's worker must store offsets often. */
  void offsetCommit() throws IOException, InterruptedException {
    Sample run =
        runner.ours(
            runner.setup("offset-commit.json"), new Load(1, runner.count(20_000, 20_000), KIB));
    report
        .table("offsets", "Config | Plain messages of 1 KiB a second")
        .add("`offset-commit.json`", Table.number(run.get(Metric.RATE), ""));
  }
}
