package io.rdmakafka.testbed.bench;

import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Topic;
import io.rdmakafka.testbed.Vitals;
import io.rdmakafka.testbed.load.Load;
import io.rdmakafka.testbed.load.NumberedLines;
import io.rdmakafka.testbed.load.Readings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What the benchmark measures, with loads that last some seconds on either machine. */
record Measurements(Rig rig, boolean emulated) {
  private static final double CEILING_TARGET = 0.7;
  private static final double STREAMS_TARGET = 0.8;

  /** The same speed, but for the noise between runs. */
  private static final double COMMAND_TARGET = 0.95;

  private static final double IDLE_TARGET_PERCENT = 2;
  private static final int HEAP_TARGET_MIB = 4;
  private static final int IDLE_SECONDS = 20;
  private static final int HEAP_SAMPLES = 10;

  void idle() throws IOException, InterruptedException {
    Rig.Setup setup = rig.setup("verbs.json", Map.of());
    try (Topic topic = rig.broker().createTopic(setup.name(), 1);
        Vitals vitals = rig.worker().vitals()) {
      rig.worker().api().start(setup.name(), setup.config());
      // Sends one line, and then stays connected.
      List<String> command =
          new ArrayList<>(
              List.of("bash", "-c", "(echo hello; sleep $0) | \"$@\"", "" + (IDLE_SECONDS + 15)));
      command.addAll(
          rig.site()
              .machine()
              .java(List.of("-jar", Project.CLI_JAR.toString(), "send", "--plain")));
      command.addAll(rig.site().senderOptions(setup.port()));
      Program sender = rig.site().machine().start("idle", command);
      topic.read(1);

      String threads = "rdma-.*|.*" + setup.name() + ".*";
      long before = vitals.cpuNanos(threads);
      Thread.sleep(IDLE_SECONDS * 1000L);
      double percent = (vitals.cpuNanos(threads) - before) / 1e7 / IDLE_SECONDS;
      System.out.printf(
          "%nIdle, with a sender connected: the task's threads use %.2f%% of a core. Target of"
              + " %.0f%% %s.%n",
          percent, IDLE_TARGET_PERCENT, Comparison.verdict(percent < IDLE_TARGET_PERCENT));
      sender.awaitSuccess();
      rig.worker().api().delete(setup.name());
    }
  }

  void againstCeiling(int rounds) throws IOException, InterruptedException {
    compare("verbs.json", new Load(1, emulated ? 1_500 : 25_000, 64 * 1024), rounds);
    // The default pool is sized for large messages. This shows what it costs small ones.
    compare("verbs.json", new Load(1, emulated ? 20_000 : 500_000, 1024), rounds);
    compare("small-messages.json", new Load(1, emulated ? 30_000 : 1_500_000, 1024), rounds);
  }

  void streams(int rounds) throws IOException, InterruptedException {
    compare("streams.json", smallRecords(), rounds);
  }

  void command(int rounds, Path folder) throws IOException, InterruptedException {
    Load load = smallRecords();
    NumberedLines lines = new NumberedLines(load.count(), load.size());
    Path file = lines.writeTo(folder.resolve("lines.txt"));
    System.out.printf(
        "%n`rdma-kafka send --stream`, %d B, %,d lines a run:%n", load.size(), load.total());
    new Comparison("library", load.size(), COMMAND_TARGET)
        .run(
            rounds,
            () -> rig.ours(rig.setup("streams.json", Map.of()), load, size -> {}),
            () ->
                rig.command(
                    rig.setup("streams.json", Map.of()),
                    List.of("--stream", "bench", file.toString()),
                    lines.count(),
                    lines::verify));
    Files.delete(file);
  }

  /** Each format from a plain sender that fills its messages, with the format's example config. */
  void formats(int rounds, Path folder) throws IOException, InterruptedException {
    long count = emulated ? 50_000 : 2_000_000;
    for (Readings readings : Readings.values()) {
      List<Path> messages = readings.writeMessages(count, Files.createTempDirectory(folder, "m"));
      List<String> arguments = new ArrayList<>(List.of("--plain", "--whole-file"));
      messages.forEach(message -> arguments.add(message.toString()));
      int size = readings.text(count).length();
      Rig.Check check = topic -> readings.verify(topic, count);
      System.out.printf("%n%s, %d B in Kafka, %,d a run:%n", readings.config(), size, count);
      boolean hasTarget = readings == Readings.AVRO || readings == Readings.STRUCT;
      new Comparison("ceiling", size, hasTarget ? CEILING_TARGET : Comparison.NO_TARGET)
          .run(
              rounds,
              () -> rig.ceiling(rig.setup(readings.config(), Map.of()), count, size, check),
              () ->
                  rig.command(
                      rig.setup(readings.config(), readings.splitting()), arguments, count, check));
    }
  }

  void soak() throws IOException, InterruptedException {
    Load load = new Load(4, emulated ? 500_000 : 5_000_000, 100);
    System.out.printf(
        "%nSoak: %,d messages of %d B from %d senders, through 256 buffers.%n",
        load.total(), load.size(), load.senders());
    List<Long> heaps = new ArrayList<>();
    try (Vitals vitals = rig.worker().vitals()) {
      double rate =
          rig.ours(
              rig.setup(
                  "verbs.json", Map.of("rdma.buffer.count", "256", "rdma.max.connections", "4")),
              load,
              size -> {
                if (size >= load.total() / HEAP_SAMPLES * (heaps.size() + 1)) {
                  heaps.add(vitals.liveHeap());
                  System.out.printf(
                      "  %,11d in Kafka, live heap %.1f MiB%n",
                      size, heaps.get(heaps.size() - 1) / 1048576.0);
                }
              });
      double growth = (heaps.get(heaps.size() - 1) - heaps.get(0)) / 1048576.0;
      System.out.printf(
          "  All are in Kafka, whole and in order, at %,.0f records/s. The heap grew by %.1f"
              + " MiB. Target of %d MiB %s.%n",
          rate, growth, HEAP_TARGET_MIB, Comparison.verdict(growth < HEAP_TARGET_MIB));
    }
  }

  void offsetCommit() throws IOException, InterruptedException {
    Load load = new Load(1, emulated ? 20_000 : 50_000, 1024);
    double rate = rig.ours(rig.setup("offset-commit.json", Map.of()), load, size -> {});
    System.out.printf(
        "%noffset-commit.json, 1 KiB: %,.0f records/s, or %.2f of one pool of 512 in each 100"
            + " ms.%n",
        rate, rate / 5120);
  }

  private Load smallRecords() {
    return Load.ofStreams(1, emulated ? 200_000 : 10_000_000, 100);
  }

  private void compare(String file, Load load, int rounds)
      throws IOException, InterruptedException {
    System.out.printf(
        "%n%s of %d B, %s, %,d a run:%n",
        load.streams() ? "A stream's records" : "Plain messages", load.size(), file, load.total());
    new Comparison("ceiling", load.size(), load.streams() ? STREAMS_TARGET : CEILING_TARGET)
        .run(
            rounds,
            () -> rig.ceiling(rig.setup(file, Map.of()), load.count(), load.size(), load::verify),
            () -> rig.ours(rig.setup(file, Map.of()), load, size -> {}));
  }
}
