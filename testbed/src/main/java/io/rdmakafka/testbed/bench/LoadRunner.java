package io.rdmakafka.testbed.bench;

import io.rdmakafka.testbed.Broker;
import io.rdmakafka.testbed.Guest;
import io.rdmakafka.testbed.Machine;
import io.rdmakafka.testbed.Ports;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.Topic;
import io.rdmakafka.testbed.Wait;
import io.rdmakafka.testbed.Worker;
import io.rdmakafka.testbed.load.CeilingConnector;
import io.rdmakafka.testbed.load.Load;
import java.io.IOException;
import java.util.Map;

/** Runs one load at a time through a worker, on a fresh topic, and times it in Kafka. */
record LoadRunner(Broker broker, Site site, Machine machine, Worker worker) {
  private static final long SAMPLE_MILLIS = 50;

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

  /** Picks the size of a load that lasts some seconds here. */
  long count(long onHardware, long emulated) {
    return site.machine() instanceof Guest ? emulated : onHardware;
  }

  /** One sender's records of this size, enough for some seconds at full rate. */
  Load plainLoad(int size) {
    return new Load(1, countOf(size), size);
  }

  Load streamLoad(int size) {
    return Load.ofStreams(1, countOf(size), size);
  }

  long countOf(int size) {
    return switch (size) {
      case Sizes.SMALL -> count(3_000_000, 200_000);
      case Sizes.KIB -> count(800_000, 30_000);
      default -> count(1280L * Sizes.MIB, 100 * Sizes.MIB) / size;
    };
  }

  Setup setup(String file) throws IOException {
    return setup(file, Map.of());
  }

  Setup setup(String file, Map<String, String> overrides) throws IOException {
    int port = Ports.claim(1);
    String name = "bench-" + port;
    Map<String, String> config = site.connectorConfig(Project.config(file), name, port);
    config.putAll(overrides);
    return new Setup(name, port, config);
  }

  /** Returns records a second, as the next three do. */
  double ours(Setup setup, Load load, String... options) throws IOException, InterruptedException {
    return ours(
        setup, port -> load.start(site, port, options), load.total(), load::verify, Observer.NONE);
  }

  double ours(Setup setup, Load load, Observer observer) throws IOException, InterruptedException {
    return ours(setup, port -> load.start(site, port), load.total(), load::verify, observer);
  }

  double ours(Setup setup, Senders senders, long count, Check check, Observer observer)
      throws IOException, InterruptedException {
    try (Topic topic = createTopic(setup)) {
      worker.api().start(setup.name(), setup.config());
      Program program = senders.start(setup.port());
      double rate =
          time(
              topic,
              count,
              size -> {
                if (program.hasEnded()) {
                  program.awaitSuccess();
                }
                observer.onSize(size);
              });
      program.awaitSuccess();
      finish(topic, check);
      return rate;
    }
  }

  double ceiling(Setup setup, long count, int size, Check check, Observer observer)
      throws IOException, InterruptedException {
    CeilingConnector.adapt(setup.config(), count, size);
    try (Topic topic = createTopic(setup)) {
      worker.api().create(setup.name(), setup.config());
      double rate = time(topic, count, observer);
      finish(topic, check);
      return rate;
    }
  }

  /** Runs a sender that measures itself to its end, and returns it for its figures. */
  Program throughConnector(Setup setup, Senders sender, Check check)
      throws IOException, InterruptedException {
    try (Topic topic = createTopic(setup)) {
      worker.api().start(setup.name(), setup.config());
      Program program = sender.start(setup.port());
      program.awaitSuccess();
      finish(topic, check);
      return program;
    }
  }

  /** The same for a Kafka client, which must write to the setup's topic. */
  Program pastConnector(Setup setup, Senders client, Check check)
      throws IOException, InterruptedException {
    try (Topic topic = createTopic(setup)) {
      Program program = client.start(setup.port());
      program.awaitSuccess();
      check.verify(topic);
      broker.deleteTopic(topic);
      return program;
    }
  }

  Topic createTopic(Setup setup) throws IOException, InterruptedException {
    return broker.createTopicFor(setup.name(), setup.config());
  }

  /** Leaves out the first fifth of the records, in which connections and compilers warm up. */
  private static double time(Topic topic, long total, Observer observer)
      throws IOException, InterruptedException {
    long first = awaitSize(topic, total / 5, observer);
    long start = System.nanoTime();
    if (first >= total) {
      throw new IOException("The run was too short to time on this machine.");
    }
    long last = awaitSize(topic, total, observer);
    return (last - first) * 1e9 / (System.nanoTime() - start);
  }

  private static long awaitSize(Topic topic, long wanted, Observer observer)
      throws IOException, InterruptedException {
    long previous = 0;
    long lastProgress = System.nanoTime();
    for (long size; System.nanoTime() - lastProgress < Wait.TIMEOUT.toNanos(); previous = size) {
      size = topic.size();
      observer.onSize(size);
      if (size >= wanted) {
        return size;
      }
      lastProgress = size > previous ? System.nanoTime() : lastProgress;
      Thread.sleep(SAMPLE_MILLIS);
    }
    throw new IOException("The run stalled at %d of %d records.".formatted(previous, wanted));
  }

  void finish(Topic topic, Check check) throws IOException, InterruptedException {
    worker.api().delete(topic.name());
    check.verify(topic);
    broker.deleteTopic(topic);
  }
}
