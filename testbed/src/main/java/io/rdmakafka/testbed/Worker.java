package io.rdmakafka.testbed;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** A stock Kafka Connect worker, run from one of the files in config/ with the plugin's ZIP. */
public final class Worker {
  /**
   * How to start one.
   *
   * @param overrides settings beyond the file's
   * @param vitals whether to open JMX, without a password, on loopback
   * @param wrapper a command that runs the worker's own, such as prlimit
   */
  public record Launch(
      String file, Map<String, String> overrides, boolean vitals, List<String> wrapper) {
    public Launch(String file, boolean vitals) {
      this(file, Map.of(), vitals, List.of());
    }
  }

  private final Program program;
  private final ConnectApi api;
  private final int jmxPort;

  Worker(Machine machine, Broker broker, Path plugins, Launch launch)
      throws IOException, InterruptedException {
    int restPort = machine.serverPort();
    jmxPort = launch.vitals() ? machine.serverPort() : 0;

    Properties settings = new Properties();
    try (InputStream in = Files.newInputStream(Project.config(launch.file()))) {
      settings.load(in);
    }
    boolean distributed = settings.containsKey("group.id");
    settings.put("bootstrap.servers", machine.bootstrapServers(broker));
    settings.put("listeners", "http://" + machine.serverAddress() + ":" + restPort);
    settings.put("plugin.path", plugins.toString());
    settings.putAll(ownStorage(distributed, machine.folder, "worker-" + restPort));
    settings.putAll(launch.overrides());
    Path file = machine.folder.resolve("worker-" + restPort + ".properties");
    try (OutputStream out = Files.newOutputStream(file)) {
      settings.store(out, null);
    }

    List<String> arguments = new ArrayList<>(Testbed.LOGGING);
    if (launch.vitals()) {
      arguments.addAll(Vitals.jvmFlags(machine.serverAddress(), jmxPort));
    }
    arguments.addAll(List.of("-Xms1g", "-Xmx1g", "-cp", Project.KAFKA_CLASS_PATH));
    arguments.add(
        "org.apache.kafka.connect.cli.Connect" + (distributed ? "Distributed" : "Standalone"));
    arguments.add(file.toString());
    List<String> command = new ArrayList<>(launch.wrapper());
    command.addAll(machine.java(arguments));
    program = machine.start("worker", command);
    api = new ConnectApi("http://127.0.0.1:" + restPort);
    program.awaitWhileRunning("the worker to start", api::isHealthy);
  }

  public Program program() {
    return program;
  }

  public ConnectApi api() {
    return api;
  }

  public Vitals vitals() throws IOException {
    return new Vitals(jmxPort);
  }

  /** Each worker is a cluster of its own. */
  private static Map<String, String> ownStorage(boolean distributed, Path folder, String name) {
    return distributed
        ? Map.of(
            "group.id",
            name,
            "config.storage.topic",
            name + "-configs",
            "offset.storage.topic",
            name + "-offsets",
            "status.storage.topic",
            name + "-status",
            "offset.storage.partitions",
            "1",
            "status.storage.partitions",
            "1")
        : Map.of("offset.storage.file.filename", folder.resolve(name + ".offsets").toString());
  }
}
