package io.rdmakafka.testbed.bench;

import io.rdmakafka.testbed.Guest;
import io.rdmakafka.testbed.Machine;
import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.Testbed;
import io.rdmakafka.testbed.Worker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Starts the benchmark's workers, each when it is first needed. */
final class Workers {
  /** How a worker's JVM collects garbage. */
  enum Collector {
    /** With the options of Kafka's kafka-run-class.sh. */
    G1,
    PARALLEL
  }

  /** Where journals are by default. Other temporary folders may be in memory. */
  static final Path JOURNALS = Path.of("/var/tmp");

  private static final List<String> KAFKA_OPTIONS =
      List.of(
          "-XX:-UseParallelGC",
          "-XX:+UseG1GC",
          "-XX:MaxGCPauseMillis=20",
          "-XX:InitiatingHeapOccupancyPercent=35",
          "-XX:+ExplicitGCInvokesConcurrent",
          "-XX:MaxInlineLevel=15");

  private record Key(String file, Collector collector) {}

  private final Testbed testbed;
  private final Site site;
  private final double length;
  private final Map<Key, LoadRunner> running = new HashMap<>();

  Workers(Testbed testbed, Site site, double length) {
    this.testbed = testbed;
    this.site = site;
    this.length = length;
  }

  /** The guest keeps its own collector, heap and journal folder. */
  LoadRunner get(String file, Collector collector) throws IOException, InterruptedException {
    boolean emulated = site.machine() instanceof Guest;
    Key key = new Key(file, emulated ? Collector.PARALLEL : collector);
    LoadRunner runner = running.get(key);
    if (runner == null) {
      // A heap that is resident from the start costs no run its page faults.
      List<String> options = new ArrayList<>(List.of("-XX:+AlwaysPreTouch"));
      options.addAll(emulated ? List.of() : List.of("-Xms2g", "-Xmx2g"));
      options.addAll(key.collector == Collector.G1 ? KAFKA_OPTIONS : List.of());
      Machine machine = emulated ? site.machine() : testbed.host();
      Worker worker =
          testbed.startWorker(machine, new Worker.Launch(file, Map.of(), true, List.of(), options));
      Map<String, String> journal =
          emulated ? Map.of() : Map.of(Features.JOURNAL_DIR, testbed.folderIn(JOURNALS).toString());
      runner =
          new LoadRunner(
              testbed.broker(), site, machine, worker, worker.jvmMetrics(), length, journal);
      running.put(key, runner);
    }
    return runner;
  }

  void stop(LoadRunner runner) throws IOException, InterruptedException {
    running.values().remove(runner);
    runner.worker().program().kill();
  }

  void stopAll() throws IOException, InterruptedException {
    for (LoadRunner runner : List.copyOf(running.values())) {
      stop(runner);
    }
  }
}
