package io.rdmakafka.testbed.bench;

import static io.rdmakafka.testbed.bench.Sizes.KIB;
import static io.rdmakafka.testbed.bench.Sizes.MIB;

import io.rdmakafka.testbed.Broker;
import io.rdmakafka.testbed.Guest;
import io.rdmakafka.testbed.JvmMetrics;
import io.rdmakafka.testbed.Machine;
import io.rdmakafka.testbed.Ports;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.Topic;
import io.rdmakafka.testbed.Worker;
import io.rdmakafka.testbed.load.CeilingConnector;
import io.rdmakafka.testbed.load.Load;
import io.rdmakafka.testbed.load.RecordSize;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs one load at a time through a worker, on a fresh topic, measures it, and reads it back.
 *
 * @param machine the worker's
 * @param length multiplies the number of records in a run
 * @param common settings that every connector gets
 */
record LoadRunner(
    Broker broker,
    Site site,
    Machine machine,
    Worker worker,
    JvmMetrics jvm,
    double length,
    Map<String, String> common) {
  static final String LINGER = "producer.override.linger.ms";

  /** At the usual length. */
  private static final int MORE_THAN_A_RUN_WRITES = 1700 * MIB;

  /** A connector's name, which is also its topic's, its port and its settings. */
  record Setup(String name, int port, Map<String, String> config) {}

  /** Reads back all that a run wrote. */
  interface Check {
    void verify(Topic topic) throws IOException;
  }

  /** Hears how many records are in Kafka, as that grows. */
  interface Observer {
    Observer NONE = size -> {};

    void onSize(long size) throws IOException, InterruptedException;
  }

  /** Starts what sends to a connector's port. */
  interface Senders {
    Program start(int port) throws IOException;
  }

  /** A run, with its ended sender for the figures that it has printed. */
  record Run(Sample sample, Program sender) {}

  /** The same runner, with one more setting for every connector. */
  LoadRunner with(String setting, String value) {
    Map<String, String> more = new HashMap<>(common);
    more.put(setting, value);
    return new LoadRunner(broker, site, machine, worker, jvm, length, more);
  }

  /** Picks the size of a load that lasts some seconds here. */
  long count(long onHardware, long emulated) {
    return (long) Math.ceil(length * (site.machine() instanceof Guest ? emulated : onHardware));
  }

  /** One sender's records of this size, enough for some seconds at full rate. */
  Load plainLoad(int size) {
    return new Load(1, countOf(size), size);
  }

  Load streamLoad(int size) {
    return Load.ofStreams(1, countOf(size), size);
  }

  /** A record takes about as long as 400 more bytes would. */
  long countOf(int size) {
    return count(1100L * MIB, 60L * MIB) / (long) (RecordSize.mean(size) + 400);
  }

  /** The shipped config for streams of this size. */
  static String streamConfig(int size) {
    return size > 512 * KIB ? "large-records.json" : "streams.json";
  }

  Setup setup(String file) throws IOException {
    return setup(file, Map.of());
  }

  Setup setup(String file, Map<String, String> overrides) throws IOException {
    int port = Ports.claim(1);
    String name = "bench-" + port;
    Map<String, String> config = site.connectorConfig(Project.config(file), name, port);
    config.putAll(common);
    config.putAll(overrides);
    return new Setup(name, port, config);
  }

  Sample ours(Setup setup, Load load, String... options) throws IOException, InterruptedException {
    return ours(
            setup,
            port -> load.start(site, port, options),
            load.total(),
            load::verify,
            Observer.NONE)
        .sample;
  }

  Sample ours(Setup setup, Load load, Observer observer) throws IOException, InterruptedException {
    return ours(setup, port -> load.start(site, port), load.total(), load::verify, observer).sample;
  }

  Run ours(Setup setup, Senders senders, long count, Check check, Observer observer)
      throws IOException, InterruptedException {
    try (Topic topic = createTopic(setup)) {
      worker.api().start(setup.name(), setup.config());
      Run run = follow(topic, senders.start(setup.port()), count, true, observer);
      finish(topic, check);
      return run;
    }
  }

  /** Sends with {@code rdma-kafka send}. */
  Sample command(Setup setup, List<String> sendArguments, long count, Check check)
      throws IOException, InterruptedException {
    List<String> arguments = new ArrayList<>(List.of("send"));
    arguments.addAll(sendArguments);
    arguments.addAll(site.senderOptions(setup.port()));
    Senders sender = port -> site.machine().startCli(arguments);
    if (sendsFromThisHost()) {
      // As a user starts it, without the testbed's options for the JVM.
      arguments.add(0, Project.CLI_JAR.resolveSibling("rdma-kafka").toString());
      sender = port -> site.machine().start("rdma-kafka", arguments);
    }
    return ours(setup, sender, count, check, Observer.NONE).sample;
  }

  /** With the config's converters and producer, which lingers so that its batches are full. */
  Sample ceiling(String file, long count, int size, Check check)
      throws IOException, InterruptedException {
    Setup setup = setup(file, Map.of(LINGER, "5"));
    CeilingConnector.adapt(setup.config(), count, size);
    try (Topic topic = createTopic(setup)) {
      worker.api().create(setup.name(), setup.config());
      Sample sample = new Meter(topic, count, pids(true), jvm).follow(Observer.NONE);
      finish(topic, check);
      return sample;
    }
  }

  /** For a Kafka client, which must write to the setup's topic. */
  Run direct(Setup setup, Senders client, long count, Check check)
      throws IOException, InterruptedException {
    try (Topic topic = createTopic(setup)) {
      Run run = follow(topic, client.start(setup.port()), count, false, Observer.NONE);
      check.verify(topic);
      broker.deleteTopic(topic);
      return run;
    }
  }

  Topic createTopic(Setup setup) throws IOException, InterruptedException {
    if (!(machine instanceof Guest)) {
      // A virtual machine may have given its free memory back to its host. The broker would then
      // wait for each page of its log, in some runs and not in others.
      machine.run("dd", "if=/dev/zero", "of=/dev/null", "count=1", "bs=" + MORE_THAN_A_RUN_WRITES);
    }
    return broker.createTopicFor(setup.name(), setup.config());
  }

  void finish(Topic topic, Check check) throws IOException, InterruptedException {
    worker.api().delete(topic.name());
    check.verify(topic);
    broker.deleteTopic(topic);
  }

  private Run follow(
      Topic topic, Program sender, long count, boolean throughWorker, Observer observer)
      throws IOException, InterruptedException {
    try {
      Map<Metric, String> pids = pids(throughWorker);
      if (sendsFromThisHost()) {
        pids.put(Metric.SENDER, sender.pid());
      }
      Sample sample =
          new Meter(topic, count, pids, throughWorker ? jvm : null)
              .follow(
                  size -> {
                    if (sender.hasEnded()) {
                      sender.awaitSuccess();
                    }
                    observer.onSize(size);
                  });
      sender.awaitSuccess();
      return new Run(sample, sender);
    } finally {
      sender.kill();
    }
  }

  private boolean sendsFromThisHost() {
    return site.machine().equals(machine) && !(machine instanceof Guest);
  }

  private Map<Metric, String> pids(boolean withWorker) throws IOException, InterruptedException {
    Map<Metric, String> pids = new EnumMap<>(Metric.class);
    pids.put(Metric.BROKER, broker.program().pid());
    if (withWorker && !(machine instanceof Guest)) {
      pids.put(Metric.WORKER, worker.program().pid());
    }
    return pids;
  }
}
