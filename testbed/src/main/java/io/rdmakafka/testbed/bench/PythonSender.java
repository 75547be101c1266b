package io.rdmakafka.testbed.bench;

import static io.rdmakafka.testbed.bench.Sizes.MIB;
import static io.rdmakafka.testbed.bench.Sizes.SMALL;

import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.load.Load;
import io.rdmakafka.testbed.load.Numbered;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A Python program's rate and CPU time, with our package and with confluent_kafka. */
record PythonSender(LoadRunner runner, Rounds rounds, Report report, Path folder) {
  private static final String THEIRS = "confluent_kafka";

  /** A load, with the connector's config for it and the memory that each sender may hold. */
  private record Run(Load load, String config, int memory) {}

  void compare() throws IOException, InterruptedException {
    compare(
        new Run(runner.plainLoad(SMALL), "streams.json", 32 * MIB), Target.atLeast(1), Target.NONE);
    compare(
        new Run(runner.plainLoad(8 * MIB), "large-records.json", 128 * MIB),
        Target.NONE,
        Target.atMost(0.5));
  }

  private void compare(Run run, Target rate, Target cpu) throws IOException, InterruptedException {
    int size = run.load().size();
    new Numbered(size).writeNoise(noise(run.load()));
    Series series =
        rounds.run(
            "python, " + Sizes.name(size) + ", beside " + THEIRS,
            new Rounds.Contender("theirs", "", () -> costOf(theirs(run), run.load())),
            new Rounds.Contender("ours", "Stream" + size, () -> costOf(ours(run), run.load())));
    Direct.addRows(report, "python", "`" + THEIRS + "`", Sizes.name(size), size, series, rate, cpu);
  }

  private LoadRunner.Run ours(Run run) throws IOException, InterruptedException {
    Site site = runner.site();
    List<String> settings =
        List.of(
            "transport=" + site.transport(),
            "local_address=" + site.senderIp(),
            "memory=" + run.memory());
    return runner.ours(
        runner.setup(run.config()),
        port -> start(run.load(), "rdmakafka", site.receiverIp() + ":" + port, settings),
        run.load().total(),
        run.load()::verify,
        LoadRunner.Observer.NONE);
  }

  private LoadRunner.Run theirs(Run run) throws IOException, InterruptedException {
    LoadRunner.Setup setup = runner.setup(run.config());
    List<String> settings = new ArrayList<>(Direct.LIBRDKAFKA);
    settings.add("bootstrap.servers=" + runner.site().machine().bootstrapServers(runner.broker()));
    settings.add("queue.buffering.max.kbytes=" + run.memory() / 1024);
    settings.add("message.max.bytes=" + (run.load().size() + MIB));
    return runner.direct(
        setup,
        port -> start(run.load(), THEIRS, setup.name(), settings),
        run.load().total(),
        run.load()::verify);
  }

  private Path noise(Load load) {
    return folder.resolve("noise-" + load.size());
  }

  private Program start(Load load, String library, String to, List<String> settings)
      throws IOException {
    List<String> command =
        new ArrayList<>(List.of("env", "PYTHONPATH=" + Project.PYTHON_BENCH, "/usr/bin/python3"));
    command.add(Project.PYTHON.resolve("bench/cost.py").toString());
    command.addAll(List.of("" + load.count(), noise(load).toString(), library, to));
    command.addAll(settings);
    return runner.site().machine().start("cost", command);
  }

  /** The program prints microseconds, for the last four fifths of its records. */
  private static Sample costOf(LoadRunner.Run run, Load load) throws IOException {
    double scale = 1000.0 / (load.count() - load.count() / 5);
    return run.sample()
        .with(Metric.RATE, 1e9 / (run.sender().figure("elapsed") * scale))
        .with(Metric.OWN_CPU, run.sender().figure("cpu") * scale)
        .with(Metric.OWN_KERNEL, run.sender().figure("system") * scale);
  }
}
