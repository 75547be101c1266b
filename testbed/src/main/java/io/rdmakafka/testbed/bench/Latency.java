package io.rdmakafka.testbed.bench;

import static io.rdmakafka.testbed.bench.Sizes.KIB;

import io.rdmakafka.testbed.Guest;
import io.rdmakafka.testbed.bench.Rounds.Contender;
import io.rdmakafka.testbed.load.Load;
import java.io.IOException;
import java.util.List;

/** The time from when a record is due until its report, with our Java library and a producer. */
record Latency(LoadRunner runner, Rounds rounds, Report report) {
  private static final int SECONDS = 6;

  /** The least in milliseconds, which a busy machine changes least, of records sent one by one. */
  static double ofSingleRecords(LoadRunner runner) throws IOException, InterruptedException {
    List<String> options = List.of("--rate=200", "--linger=0");
    LoadRunner prompt = runner.with(LoadRunner.LINGER, "0");
    return Direct.library(prompt, new Load(1, 600, KIB), options).sender().figure("least") / 1e6;
  }

  void compare() throws IOException, InterruptedException {
    long rate = runner.site().machine() instanceof Guest ? 500 : 30_000;
    Load load = new Load(1, (long) Math.ceil(runner.length() * rate * SECONDS), KIB);
    compare(load, 0, List.of("--rate=" + rate, "--linger=0"));
    compare(load, 5, List.of("--rate=" + rate));
  }

  private void compare(Load load, int linger, List<String> options)
      throws IOException, InterruptedException {
    Series series =
        rounds.run(
            "latency, linger.ms=" + linger,
            new Contender(
                "theirs", "", () -> percentiles(Direct.producer(runner, load, linger, options))),
            new Contender(
                "ours",
                "Stream" + KIB,
                () ->
                    percentiles(
                        Direct.library(
                            runner.with(LoadRunner.LINGER, "" + linger), load, options))));
    Table table =
        report.table(
            "latency",
            "`linger.ms` | Median, ours | `KafkaProducer` | Added, in ms | Target | 99th"
                + " percentile, ours | `KafkaProducer`'s");
    table.add(
        "" + linger,
        series.compare("theirs", "ours", Metric.MEDIAN, Target.atMostMore(1)).cells("ms"),
        Table.number(series.median("ours", Metric.TAIL).get(Metric.TAIL), "ms"),
        Table.number(series.median("theirs", Metric.TAIL).get(Metric.TAIL), "ms"));
  }

  private static Sample percentiles(LoadRunner.Run run) throws IOException {
    return Sample.of(Metric.MEDIAN, run.sender().figure("median") / 1e6)
        .with(Metric.TAIL, run.sender().figure("tail") / 1e6);
  }
}
