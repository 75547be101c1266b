package io.rdmakafka.testbed.bench;

import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.Topic;
import io.rdmakafka.testbed.load.Load;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The CPU time that a C program spends on a record, with our library and with librdkafka. */
record SenderCost(Rig rig, boolean emulated) {
  private static final double TARGET = 1.0 / 3;
  private static final int SMALL = 100;
  private static final int LARGE = 64 * 1024;

  /** In order and from all replicas, as ours are, with the same memory and in its cheapest way. */
  private static final List<String> LIBRDKAFKA =
      List.of(
          "acks=all",
          "enable.idempotence=true",
          "linger.ms=20",
          "batch.size=1000000",
          "batch.num.messages=100000",
          "queue.buffering.max.messages=1000000",
          "queue.buffering.max.kbytes=32768");

  /** Nanoseconds a record. The kernel's own threads work for the whole machine, and stay apart. */
  private record Cost(double user, double kernel, double kernelThreads) {
    double total() {
      return user + kernel;
    }
  }

  private record Round(Cost theirs, Cost ours) {
    double ratio() {
      return ours.total() / theirs.total();
    }
  }

  void compare(int rounds) throws IOException, InterruptedException {
    compare(new Load(1, emulated ? 400_000 : 5_000_000, SMALL), "copy", rounds);
    for (String way : List.of("copy", "borrow")) {
      compare(new Load(1, emulated ? 2_500 : 15_000, LARGE), way, rounds);
    }
  }

  private void compare(Load load, String way, int count) throws IOException, InterruptedException {
    System.out.printf(
        "%nThe C library's CPU time, %d B, %s, %,d a run:%n",
        load.size(), way.equals("copy") ? "copied" : "with zero copy", load.total());
    List<Round> rounds = new ArrayList<>();
    for (int i = 0; i <= count; i++) {
      Round round = new Round(theirs(load, way), ours(load, way));
      System.out.printf(
          "  %-8s librdkafka %,8.0f ns a record, ours %,8.0f ns, ratio %.2f%n",
          i == 0 ? "warm-up" : "round " + i,
          round.theirs.total(),
          round.ours.total(),
          round.ratio());
      if (i > 0) {
        rounds.add(round);
      }
    }
    summarise("librdkafka", rounds.stream().map(Round::theirs).toList(), load.size());
    summarise("ours", rounds.stream().map(Round::ours).toList(), load.size());
    double[] ratios = sorted(rounds, Round::ratio);
    double median = Comparison.median(ratios);
    System.out.printf(
        "  Median ratio %.2f (%.2f to %.2f).%s%n",
        median,
        ratios[0],
        ratios[count - 1],
        load.size() == SMALL
            ? " Target of a third " + Comparison.verdict(median <= TARGET) + "."
            : "");
  }

  private static void summarise(String name, List<Cost> costs, int size) {
    double total = Comparison.median(sorted(costs, Cost::total));
    System.out.printf(
        "  %-10s %,8.0f ns a record, %.3f ns a byte, %.0f%% of it in the kernel; kernel threads"
            + " meanwhile %,.0f ns%n",
        name,
        total,
        total / size,
        100 * Comparison.median(sorted(costs, cost -> cost.kernel / cost.total())),
        Comparison.median(sorted(costs, Cost::kernelThreads)));
  }

  private static <T> double[] sorted(List<T> items, ToDoubleFunction<T> figure) {
    return items.stream().mapToDouble(figure).sorted().toArray();
  }

  private Cost ours(Load load, String way) throws IOException, InterruptedException {
    Site site = rig.site();
    Rig.Setup setup = rig.setup("streams.json", Map.of());
    try (Topic topic = rig.broker().createTopic(setup.name(), 1)) {
      rig.worker().api().start(setup.name(), setup.config());
      Cost cost =
          run(
              load,
              way,
              List.of(
                  "transport=" + site.transport(),
                  "local.address=" + site.senderIp(),
                  "memory=33554432"),
              "rdmakafka",
              site.receiverIp() + ":" + setup.port());
      rig.finish(topic, load::verify);
      return cost;
    }
  }

  private Cost theirs(Load load, String way) throws IOException, InterruptedException {
    try (Topic topic = rig.broker().createTopic(rig.setup("streams.json", Map.of()).name(), 1)) {
      List<String> settings = new ArrayList<>(LIBRDKAFKA);
      settings.add("bootstrap.servers=" + rig.site().machine().bootstrapServers(rig.broker()));
      Cost cost = run(load, way, settings, "librdkafka", topic.name());
      load.verify(topic);
      rig.broker().deleteTopic(topic);
      return cost;
    }
  }

  private Cost run(Load load, String way, List<String> settings, String... libraryAndTarget)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(Project.C_BENCH.toString(), "" + load.count(), "" + load.size(), way));
    command.addAll(Arrays.asList(libraryAndTarget));
    command.addAll(settings);
    Program program = rig.site().machine().start("cpu_cost", command);
    program.awaitSuccess();
    double scale = 1000.0 / (load.count() * 0.8);
    return new Cost(
        Load.figure(program, "user") * scale,
        Load.figure(program, "system") * scale,
        Load.figure(program, "kernel-threads") * scale);
  }
}
