package io.rdmakafka.testbed.bench;

import static io.rdmakafka.testbed.bench.Sizes.KIB;
import static io.rdmakafka.testbed.bench.Sizes.LARGE;
import static io.rdmakafka.testbed.bench.Sizes.MIB;
import static io.rdmakafka.testbed.bench.Sizes.SMALL;

import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.load.Load;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Rate and memory with ten times the connections or buffers, and memory in a long run. */
record Scale(LoadRunner runner, Rounds rounds, Report report) {
  // The defaults and the formula of docs/sizing.md.
  private static final String BUFFER_COUNT = "rdma.buffer.count";
  private static final int BUFFER_BYTES = 68 * KIB;
  private static final int PRODUCER_BYTES = 32 * MIB;
  private static final int BYTES_A_RECORD = 200;

  private static final long STALL_MILLIS = 2000;

  private record Case(String file, Map<String, String> overrides, Load load) {}

  void tenTimes() throws IOException, InterruptedException {
    long count = runner.countOf(KIB);
    compare(
        "From 4 to 40 streams of 1 KiB records",
        new Case("streams.json", Map.of(), Load.ofStreams(4, count / 4, KIB)),
        new Case("streams.json", Map.of(), Load.ofStreams(40, count / 40, KIB)));
    Load large = runner.plainLoad(LARGE);
    compare(
        "From 512 to 5,120 buffers, for plain messages of 64 KiB",
        new Case("verbs.json", Map.of(), large),
        new Case("verbs.json", Map.of(BUFFER_COUNT, "5120"), large));
  }

  /** Many messages through a small pool, which would show a leak of a byte in each. */
  void soak() throws IOException, InterruptedException {
    Load load = new Load(4, runner.count(2_500_000, 500_000), SMALL);
    System.out.printf("%nSoak: %,d plain messages, through 256 buffers%n", load.total());
    List<Double> heaps = new ArrayList<>();
    List<Program> sender = new ArrayList<>();
    runner.ours(
        runner.setup("verbs.json", Map.of(BUFFER_COUNT, "256", "rdma.max.connections", "4")),
        port -> {
          sender.add(load.start(runner.site(), port));
          return sender.get(0);
        },
        load.total(),
        load::verify,
        size -> {
          if (size >= load.total() / 10 * (heaps.size() + 1) && heaps.size() < 9) {
            double heap = (double) heapOnceDrained(sender.get(0)) / MIB;
            heaps.add(heap);
            System.out.printf("  %,11d in Kafka, live heap %.1f MiB%n", size, heap);
          }
        });
    report
        .table(
            "soak", "Messages | Most live heap | After the first tenth | Growth, in MiB | Target")
        .add(
            Table.number((double) load.total(), ""),
            Comparison.once(heaps.get(0), Collections.max(heaps), Target.atMostMore(4))
                .cells("MiB"));
  }

  /** The messages in flight vary by some MiB, which would hide a leak or pass for one. */
  private long heapOnceDrained(Program sender) throws IOException, InterruptedException {
    sender.signalIfRunning("STOP");
    Thread.sleep(STALL_MILLIS);
    long heap = runner.jvm().liveHeap();
    sender.signalIfRunning("CONT");
    return heap;
  }

  private void compare(String name, Case usual, Case larger)
      throws IOException, InterruptedException {
    Series series =
        rounds.run(
            "scale: " + name,
            new Rounds.Contender("usual", name, () -> run(usual)),
            new Rounds.Contender("tenfold", name, () -> run(larger)));
    int size = larger.load.size();
    report
        .table("scale", "Growth | Throughput after | Before | Ratio | Target")
        .add(
            name,
            series
                .compare("usual", "tenfold", Sizes.megabytes(size), Target.atLeast(0.9))
                .cells("MB/s"));
    LoadRunner.Setup setup = runner.setup(larger.file, larger.overrides);
    double formula = (double) formula(setup.config(), size) / MIB;
    double measured = (double) growthWithKafkaAway(setup, larger.load) / MIB;
    report
        .table("memory", "Growth | Memory after | By the formula | Ratio | Target")
        .add(name, Comparison.once(formula, measured, Target.atMost(1)).cells("MiB"));
  }

  private Sample run(Case run) throws IOException, InterruptedException {
    return runner.ours(runner.setup(run.file, run.overrides), run.load);
  }

  /** Freezes the broker in mid-run, so that every buffer and queue fills. */
  private long growthWithKafkaAway(LoadRunner.Setup setup, Load load)
      throws IOException, InterruptedException {
    long before = memory();
    List<Long> full = new ArrayList<>();
    runner.ours(
        setup,
        load,
        size -> {
          if (full.isEmpty() && size >= load.total() / 2) {
            runner.broker().program().signal("STOP");
            Thread.sleep(STALL_MILLIS);
            full.add(memory());
            runner.broker().program().signal("CONT");
          }
        });
    return full.get(0) - before;
  }

  /** The heap is resident from the start, so only what lies outside it moves the second term. */
  private long memory() throws IOException, InterruptedException {
    return runner.jvm().liveHeap() + runner.worker().program().residentBytes();
  }

  private static long formula(Map<String, String> config, int size) {
    long pool = Long.parseLong(config.getOrDefault(BUFFER_COUNT, "512")) * BUFFER_BYTES;
    long registered = pool + pool / 4;
    long records = Long.parseLong(config.getOrDefault("rdma.max.inflight.records", "100000"));
    return registered
        + records * BYTES_A_RECORD
        + Math.min(records * size, registered)
        + PRODUCER_BYTES;
  }
}
