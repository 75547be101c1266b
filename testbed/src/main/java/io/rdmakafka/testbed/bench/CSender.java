package io.rdmakafka.testbed.bench;

import static io.rdmakafka.testbed.bench.Sizes.LARGE;
import static io.rdmakafka.testbed.bench.Sizes.SMALL;

import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.load.Load;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The CPU time that a C program spends on a record, with our library and with librdkafka. */
record CSender(LoadRunner runner, Rounds rounds) {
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

  void cost() throws IOException, InterruptedException {
    compare("C sender's CPU, 100 B", SMALL, "copy", Target.atMost(1.0 / 3));
    compare("C sender's CPU, 64 KiB", LARGE, "copy", Target.NONE);
    compare("C sender's CPU, 64 KiB, zero copy", LARGE, "borrow", Target.NONE);
  }

  private void compare(String name, int size, String way, Target target)
      throws IOException, InterruptedException {
    Load load = runner.plainLoad(size);
    rounds.alternate(
        List.of(
            figure(name, target),
            figure(name + ", in system calls", Target.NONE),
            // They work for the whole machine, and on Soft-RoCE play both cards.
            figure(name + ", with kernel threads", Target.NONE)),
        () -> nanosPerRecord(theirs(load, way), load),
        () -> nanosPerRecord(ours(load, way), load));
  }

  private static Figure figure(String name, Target target) {
    return new Figure(name, "ns a record", "librdkafka", target);
  }

  private Program ours(Load load, String way) throws IOException, InterruptedException {
    Site site = runner.site();
    List<String> settings =
        List.of(
            "transport=" + site.transport(), "local.address=" + site.senderIp(), "memory=33554432");
    return runner.throughConnector(
        runner.setup("streams.json"),
        port -> start(load, way, "rdmakafka", site.receiverIp() + ":" + port, settings),
        load::verify);
  }

  private Program theirs(Load load, String way) throws IOException, InterruptedException {
    LoadRunner.Setup setup = runner.setup("streams.json");
    List<String> settings = new ArrayList<>(LIBRDKAFKA);
    settings.add("bootstrap.servers=" + runner.site().machine().bootstrapServers(runner.broker()));
    return runner.pastConnector(
        setup, port -> start(load, way, "librdkafka", setup.name(), settings), load::verify);
  }

  private Program start(Load load, String way, String library, String to, List<String> settings)
      throws IOException {
    List<String> command = new ArrayList<>(List.of(Project.C_BENCH.toString()));
    command.addAll(List.of("" + load.count(), "" + load.size(), way, library, to));
    command.addAll(settings);
    return runner.site().machine().start("cpu_cost", command);
  }

  /** The program prints microseconds, for the last four fifths of its records. */
  private static List<Double> nanosPerRecord(Program program, Load load) throws IOException {
    double scale = 1000.0 / (load.count() * 0.8);
    double system = program.figure("system") * scale;
    double total = program.figure("user") * scale + system;
    return List.of(total, system, total + program.figure("kernel-threads") * scale);
  }
}
