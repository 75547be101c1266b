package io.rdmakafka.testbed.bench;

import io.rdmakafka.testbed.Broker;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;

/** Runs one load at a time through a worker, on a fresh topic, and times it in Kafka. */
record Rig(Broker broker, Site site, Worker worker) {
  private static final long SAMPLE_MILLIS = 50;

  /** A connector's name, which is also its topic's, its port and its settings. */
  record Setup(String name, int port, Map<String, String> config) {}

  /** Reads back all that a run wrote. */
  interface Check {
    void verify(Topic topic) throws IOException;
  }

  Setup setup(String file, Map<String, String> overrides) throws IOException {
    int port = Ports.claim(1);
    String name = "bench-" + port;
    Map<String, String> config = site.connectorConfig(Project.config(file), name, port);
    config.putAll(overrides);
    return new Setup(name, port, config);
  }

  /** Returns records a second. The observer hears how many are in Kafka, as that grows. */
  double ours(Setup setup, Load load, LongConsumer observer)
      throws IOException, InterruptedException {
    try (Topic topic = broker.createTopic(setup.name(), 1)) {
      worker.api().start(setup.name(), setup.config());
      Program senders = load.start(site, setup.port());
      double rate = time(topic, load.total(), observer);
      senders.awaitSuccess();
      finish(topic, load::verify);
      return rate;
    }
  }

  /** Times {@code rdma-kafka send} with these arguments. */
  double command(Setup setup, List<String> sendArguments, long count, Check check)
      throws IOException, InterruptedException {
    try (Topic topic = broker.createTopic(setup.name(), 1)) {
      worker.api().start(setup.name(), setup.config());
      List<String> arguments = new ArrayList<>(List.of("send"));
      arguments.addAll(sendArguments);
      arguments.addAll(site.senderOptions(setup.port()));
      Program sender = site.machine().startCli(arguments);
      double rate = time(topic, count, size -> {});
      sender.awaitSuccess();
      finish(topic, check);
      return rate;
    }
  }

  double ceiling(Setup setup, long count, int size, Check check)
      throws IOException, InterruptedException {
    CeilingConnector.adapt(setup.config(), count, size);
    try (Topic topic = broker.createTopic(setup.name(), 1)) {
      worker.api().create(setup.name(), setup.config());
      double rate = time(topic, count, unused -> {});
      finish(topic, check);
      return rate;
    }
  }

  /** Leaves out the first fifth of the records, in which connections and compilers warm up. */
  private static double time(Topic topic, long total, LongConsumer observer)
      throws IOException, InterruptedException {
    long first = awaitSize(topic, total / 5, observer);
    long start = System.nanoTime();
    if (first == total) {
      throw new IOException("The run was too short to time on this machine.");
    }
    long last = awaitSize(topic, total, observer);
    return (last - first) * 1e9 / (System.nanoTime() - start);
  }

  private static long awaitSize(Topic topic, long wanted, LongConsumer observer)
      throws IOException, InterruptedException {
    long previous = 0;
    long lastProgress = System.nanoTime();
    for (long size; System.nanoTime() - lastProgress < Wait.PATIENCE.toNanos(); previous = size) {
      size = topic.size();
      observer.accept(size);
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
