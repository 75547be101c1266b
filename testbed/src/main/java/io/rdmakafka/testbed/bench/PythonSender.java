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
import java.util.function.Function;

/** A Python program's rate and CPU time, with our package and with confluent_kafka. */
record PythonSender(LoadRunner runner, Rounds rounds, Path folder) {
  private static final String THEIRS = "confluent_kafka";

  /** What a run took after its warm-up, in nanoseconds a record. */
  private record Cost(double elapsed, double cpu, double system) {}

  /** A load, with the connector's config for it and the memory that each sender may hold. */
  private record Run(Load load, String config, int memory) {}

  void compare() throws IOException, InterruptedException {
    compare(
        new Run(runner.plainLoad(SMALL), "streams.json", 32 * MIB),
        List.of(
            new Figure("Python sender, 100 B", "records a second", THEIRS, Target.atLeast(1)),
            new Figure("Python sender's CPU, 100 B", "ns a record", THEIRS, Target.NONE)),
        cost -> List.of(1e9 / cost.elapsed(), cost.cpu()));
    int frame = 8 * MIB;
    compare(
        new Run(runner.plainLoad(frame), "large-records.json", 128 * MIB),
        List.of(
            new Figure(
                "Python sender's CPU, 8 MiB arrays", "ps a byte", THEIRS, Target.atMost(0.5)),
            // On fabric, both pay the kernel for TCP, which a card would spare ours.
            new Figure(
                "Python sender's CPU, 8 MiB arrays, in system calls",
                "ps a byte",
                THEIRS,
                Target.NONE),
            new Figure("Python sender, 8 MiB arrays", "MB/s", THEIRS, Target.NONE)),
        cost ->
            List.of(
                1000 * cost.cpu() / frame,
                1000 * cost.system() / frame,
                Sizes.megabytes(1e9 / cost.elapsed(), frame)));
  }

  private void compare(Run run, List<Figure> figures, Function<Cost, List<Double>> values)
      throws IOException, InterruptedException {
    new Numbered(run.load().size()).writeNoise(noise(run.load()));
    rounds.alternate(
        figures,
        () -> values.apply(costOf(theirs(run), run.load())),
        () -> values.apply(costOf(ours(run), run.load())));
  }

  private Program ours(Run run) throws IOException, InterruptedException {
    Site site = runner.site();
    List<String> settings =
        List.of(
            "transport=" + site.transport(),
            "local_address=" + site.senderIp(),
            "memory=" + run.memory());
    return runner.throughConnector(
        runner.setup(run.config()),
        port -> start(run.load(), "rdmakafka", site.receiverIp() + ":" + port, settings),
        run.load()::verify);
  }

  private Program theirs(Run run) throws IOException, InterruptedException {
    LoadRunner.Setup setup = runner.setup(run.config());
    List<String> settings = new ArrayList<>(CSender.LIBRDKAFKA);
    settings.add("bootstrap.servers=" + runner.site().machine().bootstrapServers(runner.broker()));
    settings.add("queue.buffering.max.kbytes=" + run.memory() / 1024);
    settings.add("message.max.bytes=" + (run.load().size() + MIB));
    return runner.pastConnector(
        setup, port -> start(run.load(), THEIRS, setup.name(), settings), run.load()::verify);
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
  private static Cost costOf(Program program, Load load) throws IOException {
    double scale = 1000.0 / (load.count() - load.count() / 5);
    return new Cost(
        program.figure("elapsed") * scale,
        program.figure("cpu") * scale,
        program.figure("system") * scale);
  }
}
