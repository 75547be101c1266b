package io.rdmakafka.testbed;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.utils.Utils;

/** A stock Kafka Connect worker, run from one of the files in config/ with the plugin's ZIP. */
public final class Worker {
  /**
   * How to start one.
   *
   * @param overrides settings beyond the file's
   * @param jvmMetrics whether to open JMX, without a password, on loopback
   * @param wrapper a command that runs the worker's own, such as prlimit
   * @param jvmOptions these come last, and so prevail
   */
  public record Launch(
      String file,
      Map<String, String> overrides,
      boolean jvmMetrics,
      List<String> wrapper,
      List<String> jvmOptions) {
    public Launch(
        String file, Map<String, String> overrides, boolean jvmMetrics, List<String> wrapper) {
      this(file, overrides, jvmMetrics, wrapper, List.of());
    }

    public Launch(String file, boolean jvmMetrics) {
      this(file, Map.of(), jvmMetrics, List.of());
    }
  }

  /** With these, a distributed worker keeps its tasks through a pause of 20 s. */
  public static final Map<String, String> LONG_TIMEOUTS =
      Map.of("heartbeat.interval.ms", "30000", "session.timeout.ms", "90000");

  private final Machine machine;
  private final List<String> command;
  private final List<Program> lives = new ArrayList<>();
  private final ConnectApi api;
  private final int jmxPort;

  Worker(Machine machine, Broker broker, Path plugins, Launch launch)
      throws IOException, InterruptedException {
    this.machine = machine;
    int restPort = machine.serverPort();
    String name = "worker-" + restPort;
    jmxPort = launch.jvmMetrics() ? machine.serverPort() : 0;

    Properties settings = Utils.loadProps(Project.config(launch.file()).toString());
    boolean distributed = settings.containsKey("group.id");
    settings.put("bootstrap.servers", machine.bootstrapServers(broker));
    settings.put("listeners", "http://" + machine.serverAddress() + ":" + restPort);
    settings.put("plugin.path", plugins.toString());
    // It starts much sooner than with a scan, and finds the plugin only if its manifest is right.
    settings.put("plugin.discovery", "service_load");
    settings.putAll(
        distributed
            ? cluster(name)
            : Map.of(
                "offset.storage.file.filename",
                machine.folder.resolve(name + ".offsets").toString()));
    if (distributed && machine instanceof Guest) {
      settings.putAll(LONG_TIMEOUTS); // Emulation can keep it from answering in time.
    }
    settings.putAll(launch.overrides());
    Path file = machine.folder.resolve(name + ".properties");
    try (OutputStream out = Files.newOutputStream(file)) {
      settings.store(out, null);
    }

    List<String> arguments = new ArrayList<>(Testbed.LOGGING);
    if (launch.jvmMetrics()) {
      arguments.addAll(JvmMetrics.jvmFlags(machine.serverAddress(), jmxPort));
    }
    arguments.addAll(List.of("-Xms1g", "-Xmx1g", "-cp", machine.kafkaClassPath()));
    arguments.addAll(launch.jvmOptions());
    arguments.add(
        "org.apache.kafka.connect.cli.Connect" + (distributed ? "Distributed" : "Standalone"));
    arguments.add(file.toString());
    command = new ArrayList<>(launch.wrapper());
    if (machine.journalFolder() != null) {
      command.addAll(List.of("env", "RDMA_KAFKA_JOURNAL_DIR=" + machine.journalFolder()));
    }
    command.addAll(machine.java(arguments));
    api = new ConnectApi("http://127.0.0.1:" + restPort);
    start();
  }

  /** The latest process. */
  public Program program() {
    return lives.get(lives.size() - 1);
  }

  /** Kills the worker if it still runs, and starts it again with the same files and ports. */
  public void restart() throws IOException, InterruptedException {
    program().kill();
    start();
  }

  /** What all of its processes have logged. */
  public String log() throws IOException {
    StringBuilder log = new StringBuilder();
    for (Program life : lives) {
      log.append(life.output());
    }
    return log.toString();
  }

  public ConnectApi api() {
    return api;
  }

  public JvmMetrics jvmMetrics() throws IOException {
    return new JvmMetrics(jmxPort);
  }

  private void start() throws IOException, InterruptedException {
    lives.add(machine.start("worker", command));
    // Asking earlier would only slow the start, by much in the guest.
    program().awaitOutput("Kafka Connect started");
    program().awaitWhileRunning("the worker to start", api::isHealthy);
  }

  /** The settings that join distributed workers. Without them, each is a cluster of its own. */
  public static Map<String, String> cluster(String name) {
    return Map.of(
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
        "1");
  }
}
