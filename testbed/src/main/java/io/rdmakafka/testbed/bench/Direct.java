package io.rdmakafka.testbed.bench;

import static io.rdmakafka.testbed.bench.Sizes.KIB;
import static io.rdmakafka.testbed.bench.Sizes.LARGE;
import static io.rdmakafka.testbed.bench.Sizes.SMALL;

import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.bench.LoadRunner.Observer;
import io.rdmakafka.testbed.bench.LoadRunner.Setup;
import io.rdmakafka.testbed.bench.Rounds.Contender;
import io.rdmakafka.testbed.load.Load;
import io.rdmakafka.testbed.load.MeteredSender;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Our Java and C libraries, beside the Kafka clients that write to the broker directly. */
record Direct(LoadRunner runner, Rounds rounds, Report report) {
  /** In order and from all replicas, as ours are, with the same memory and in its cheapest way. */
  static final List<String> LIBRDKAFKA =
      List.of(
          "acks=all",
          "enable.idempotence=true",
          "linger.ms=20",
          "batch.size=1000000",
          "batch.num.messages=100000",
          "queue.buffering.max.messages=1000000",
          "queue.buffering.max.kbytes=32768");

  /** Long enough that the producer's batches are always full, which is its cheapest way. */
  private static final int THRIFTY_LINGER_MS = 20;

  private static final String OURS = "ours";
  private static final String THEIRS = "theirs";

  void java(List<Integer> sizes) throws IOException, InterruptedException {
    for (int size : sizes) {
      // Small records get twice the usual length, so that the code is compiled in the part left
      // out.
      Load load = new Load(1, (size <= KIB ? 2 : 1) * runner.countOf(size), size);
      Series series =
          rounds.run(
              "java, " + Sizes.name(size) + ", beside KafkaProducer",
              new Contender(
                  THEIRS, "", () -> ofJava(producer(runner, load, THRIFTY_LINGER_MS, List.of()))),
              new Contender(OURS, "Stream" + size, () -> ofJava(library(runner, load, List.of()))));
      Target target =
          size == SMALL ? Target.atMost(0.33) : size == KIB ? Target.atMost(0.45) : Target.NONE;
      addRows(
          report, "java", "`KafkaProducer`", Sizes.name(size), size, series, Target.NONE, target);
    }
  }

  void c(List<Integer> sizes) throws IOException, InterruptedException {
    for (int size : sizes) {
      for (String way : size >= LARGE ? List.of("copy", "borrow") : List.of("copy")) {
        Load load = runner.plainLoad(size);
        String label = Sizes.name(size) + (way.equals("copy") ? "" : ", zero copy");
        Series series =
            rounds.run(
                "c, " + label + ", beside librdkafka",
                new Contender(THEIRS, "", () -> ofC(librdkafka(load, way), load)),
                new Contender(OURS, "Stream" + size, () -> ofC(cLibrary(load, way), load)));
        addRows(
            report,
            "c",
            "librdkafka",
            label,
            size,
            series,
            Target.NONE,
            size == SMALL ? Target.atMost(0.33) : Target.NONE);
      }
    }
  }

  /** Adds what a user weighs, for a series whose contenders are called ours and theirs. */
  static void addRows(
      Report report,
      String name,
      String client,
      String label,
      int size,
      Series series,
      Target rate,
      Target cpu) {
    Table table = report.table(name, "Records | Measure | Ours | " + client + " | Ratio | Target");
    table.add(
        label,
        "Throughput",
        series.compare(THEIRS, OURS, Sizes.megabytes(size), rate).cells("MB/s"));
    // Large records' times are given for a byte.
    double per = size >= LARGE ? size : 1;
    String unit = size >= LARGE ? "ns/B" : "ns";
    table.add(
        "",
        "Sender's CPU time",
        series.compare(THEIRS, OURS, run -> run.get(Metric.OWN_CPU) / per, cpu).cells(unit));
    table.add(
        "",
        "The same, outside the kernel",
        series
            .compare(
                THEIRS,
                OURS,
                run -> (run.get(Metric.OWN_CPU) - run.get(Metric.OWN_KERNEL)) / per,
                Target.NONE)
            .cells(unit));
    if (series.median(OURS, Metric.RATE).values().containsKey(Metric.WORKER)) {
      table.add(
          "",
          "CPU time in total",
          series.compare(THEIRS, OURS, run -> total(run) / per, Target.NONE).cells(unit));
    }
  }

  static LoadRunner.Run library(LoadRunner runner, Load load, List<String> options)
      throws IOException, InterruptedException {
    return runner.ours(
        runner.setup(LoadRunner.streamConfig(load.size())),
        port -> startJava(runner, load, port, options),
        load.total(),
        load::verify,
        Observer.NONE);
  }

  /** As durable and as ordered as a stream, with the same memory. */
  static LoadRunner.Run producer(
      LoadRunner runner, Load load, int lingerMillis, List<String> options)
      throws IOException, InterruptedException {
    Setup setup = runner.setup(LoadRunner.streamConfig(load.size()));
    List<String> all = new ArrayList<>(options);
    all.add("--kafka-topic=" + setup.name());
    Stream.of(
            "bootstrap.servers=" + runner.site().machine().bootstrapServers(runner.broker()),
            "acks=all",
            "enable.idempotence=true",
            "batch.size=524288",
            "buffer.memory=33554432",
            "send.buffer.bytes=-1",
            "linger.ms=" + lingerMillis)
        .forEach(setting -> all.add("--kafka=" + setting));
    return runner.direct(
        setup, port -> startJava(runner, load, port, all), load.total(), load::verify);
  }

  /** A Kafka client needs no worker. */
  private static double total(Sample run) {
    return run.get(Metric.OWN_CPU)
        + run.values().getOrDefault(Metric.WORKER, 0.0)
        + run.get(Metric.BROKER);
  }

  private static Program startJava(LoadRunner runner, Load load, int port, List<String> options)
      throws IOException {
    List<String> arguments = new ArrayList<>(runner.site().senderOptions(port));
    arguments.addAll(List.of("--count=" + load.count(), "--size=" + load.size()));
    arguments.addAll(options);
    return runner.site().machine().startKafkaMain(MeteredSender.class, arguments);
  }

  private static Sample ofJava(LoadRunner.Run run) throws IOException {
    double cpu = (double) run.sender().figure("cpu");
    return run.sample()
        .with(Metric.OWN_CPU, cpu)
        .with(Metric.OWN_KERNEL, cpu - run.sender().figure("user"));
  }

  private LoadRunner.Run cLibrary(Load load, String way) throws IOException, InterruptedException {
    Site site = runner.site();
    List<String> settings =
        List.of(
            "transport=" + site.transport(), "local.address=" + site.senderIp(), "memory=33554432");
    return runner.ours(
        runner.setup("streams.json"),
        port -> startC(load, way, "rdmakafka", site.receiverIp() + ":" + port, settings),
        load.total(),
        load::verify,
        Observer.NONE);
  }

  private LoadRunner.Run librdkafka(Load load, String way)
      throws IOException, InterruptedException {
    Setup setup = runner.setup("streams.json");
    List<String> settings = new ArrayList<>(LIBRDKAFKA);
    settings.add("bootstrap.servers=" + runner.site().machine().bootstrapServers(runner.broker()));
    return runner.direct(
        setup,
        port -> startC(load, way, "librdkafka", setup.name(), settings),
        load.total(),
        load::verify);
  }

  private Program startC(Load load, String way, String library, String to, List<String> settings)
      throws IOException {
    List<String> command = new ArrayList<>(List.of(Project.C_BENCH.toString()));
    command.addAll(List.of("" + load.count(), "" + load.size(), way, library, to));
    command.addAll(settings);
    return runner.site().machine().start("cpu_cost", command);
  }

  /** The program prints microseconds, for the last four fifths of its records. */
  private static Sample ofC(LoadRunner.Run run, Load load) throws IOException {
    double scale = 1000.0 / (load.count() - load.count() / 5);
    double system = run.sender().figure("system") * scale;
    return run.sample()
        .with(Metric.OWN_CPU, run.sender().figure("user") * scale + system)
        .with(Metric.OWN_KERNEL, system);
  }
}
