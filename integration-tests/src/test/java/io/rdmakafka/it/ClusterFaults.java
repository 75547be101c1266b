package io.rdmakafka.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmakafka.testbed.Broker;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Wait;
import io.rdmakafka.testbed.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What goes wrong in a cluster of a broker and two workers, each in a container, under load. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ClusterFaults {
  private static final String A = "worker-a";
  private static final String B = "worker-b";

  /** Longer than the workers' sessions, so that they give up their tasks. */
  private static final Duration OUTAGE = Duration.ofSeconds(12);

  private final String workerFile;
  private final String connectorFile;
  private final boolean exactlyOnce;
  private final Map<String, Container> machines = new HashMap<>();
  private final Map<String, Worker> workers = new HashMap<>();
  private Containers containers;
  private Pipeline pipeline;

  ClusterFaults(String workerFile, String connectorFile, boolean exactlyOnce) {
    this.exactlyOnce = exactlyOnce;
    this.workerFile = workerFile;
    this.connectorFile = connectorFile;
  }

  @BeforeAll
  void startCluster() throws Exception {
    containers = new Containers();
    for (String name : List.of(A, B)) {
      Map<String, String> settings = new HashMap<>(Worker.cluster("connect"));
      settings.putAll(
          Map.of(
              "rest.advertised.host.name",
              name,
              "session.timeout.ms",
              "6000",
              "heartbeat.interval.ms",
              "1500",
              "scheduled.rebalance.max.delay.ms",
              "0",
              "offset.flush.interval.ms",
              "1000"));
      machines.put(name, containers.add(new Container.Spec(name)));
      workers.put(
          name,
          containers.testbed.startWorker(
              machines.get(name), new Worker.Launch(workerFile, settings, false, List.of())));
    }
  }

  @AfterEach
  void deleteConnector() throws IOException {
    pipeline.close();
  }

  @AfterAll
  void stopCluster() {
    if (containers != null) {
      containers.close();
    }
  }

  private void startConnector(String file, String... changes) throws Exception {
    pipeline =
        new Pipeline(containers.testbed, containers.siteOf(A, B), workers.get(A), file, 1, changes)
            .start();
  }

  /** The small pool keeps the senders waiting, and the topic small enough to check. */
  private Flow startFlow(int tasks) throws Exception {
    startConnector(
        connectorFile,
        "tasks.max=" + tasks,
        "rdma.buffer.count=16",
        "rdma.buffer.size=4096",
        "rdma.max.connections=8");
    return pipeline.startFlow(2, 100, "--progress-timeout-ms=5000").awaitProgress();
  }

  /** Checks that the flow goes on, and then each of its records. */
  private void finish(Flow flow) throws Exception {
    long repeats = flow.awaitProgress().finish();
    if (exactlyOnce) {
      assertThat(repeats).isZero();
    }
  }

  /** The worker of each task, as one of them sees it. Empty unless so many tasks run. */
  private List<String> placement(String asked, int tasks) throws IOException, InterruptedException {
    JsonNode status =
        workers
            .get(asked)
            .api()
            .call("GET", "/connectors/" + pipeline.name + "/status")
            .get("tasks");
    return status.size() == tasks && Set.of("RUNNING").containsAll(status.findValuesAsText("state"))
        ? status.findValuesAsText("worker_id").stream()
            .map(id -> id.replaceFirst(":.*", ""))
            .toList()
        : List.of();
  }

  private void awaitPlacement(String asked, int tasks, String... on) throws Exception {
    Wait.until(
        tasks + " tasks on " + List.of(on),
        () -> new TreeSet<>(placement(asked, tasks)).equals(Set.of(on)));
  }

  /** The worker of the only task. */
  private String owner() throws Exception {
    List<String> found = new ArrayList<>();
    Wait.until("the task", () -> found.addAll(placement(A, 1)));
    return found.get(0);
  }

  private static String other(String worker) {
    return worker.equals(A) ? B : A;
  }

  @Test
  void aKilledWorkersTaskMovesToTheOther() throws Exception {
    Flow flow = startFlow(1);
    String victim = owner();

    workers.get(victim).program().kill();
    awaitPlacement(other(victim), 1, other(victim));
    flow.awaitProgress();
    workers.get(victim).restart();

    finish(flow);
  }

  @Test
  void aWorkerLeavesAndJoinsAgain() throws Exception {
    Flow flow = startFlow(3);

    workers.get(B).program().signal("TERM");
    workers.get(B).program().awaitEnd();
    awaitPlacement(A, 3, A);
    flow.awaitProgress();
    workers.get(B).restart();
    awaitPlacement(A, 3, A, B);

    finish(flow);
  }

  @Test
  void theConfigAndTheNumberOfTasksChange() throws Exception {
    Flow flow = startFlow(1);

    pipeline.update("rdma.buffer.size", "2048");
    Wait.until(
        "the new pool",
        () -> (workers.get(A).log() + workers.get(B).log()).contains("16 buffers of 2048 bytes"));
    for (int tasks : new int[] {3, 2}) {
      flow.awaitProgress();
      pipeline.update("tasks.max", "" + tasks);
      Wait.until(tasks + " tasks", () -> !placement(A, tasks).isEmpty());
    }

    finish(flow);
  }

  @Test
  void theConnectorIsPausedAndStopped() throws Exception {
    Flow flow = startFlow(1);

    pipeline.pause();
    flow.awaitGrowth("back-pressure", 20);
    pipeline.order("resume");
    workers.get(A).api().awaitTask(pipeline.name, 0, "RUNNING");
    flow.awaitProgress();
    pipeline.stop();
    pipeline.order("resume");

    finish(flow);
  }

  /** Exactly-once rests on the offsets, so only loss is ruled out. */
  @Test
  void offsetsAreResetUnderLiveSenders() throws Exception {
    Flow flow = startFlow(1);

    pipeline.stop();
    assertThat(pipeline.storedOffsets().get("offsets")).isNotEmpty();
    pipeline.resetOffsets();
    assertThat(pipeline.storedOffsets().get("offsets")).isEmpty();
    pipeline.order("resume");

    flow.awaitProgress().finish();
  }

  @Test
  void theBrokerIsKilledAndRestarted() throws Exception {
    Flow flow = startFlow(1);

    Broker broker = containers.testbed.broker();
    if (exactlyOnce) {
      killWhileEndingNoTransaction(broker);
    }
    broker.restart();

    finish(flow);
  }

  /** Kafka 4.4 could drop its markers (KAFKA-20734), and Connect would never start the task. */
  private void killWhileEndingNoTransaction(Broker broker) throws Exception {
    machines.values().forEach(Container::freeze);
    try {
      Wait.until("the broker to write its markers", () -> !broker.isEndingATransaction());
      broker.program().kill();
    } finally {
      machines.values().forEach(Container::thaw);
    }
  }

  @Test
  void theBrokerIsCutOff() throws Exception {
    Flow flow = startFlow(1);

    containers.broker().unplug();
    try {
      // These sleeps are the fault's length, and no wait for anything.
      Thread.sleep(OUTAGE.toMillis() / 2);
      List<Long> committed = flow.figures("sent");
      Thread.sleep(OUTAGE.toMillis() / 2);
      assertThat(flow.figures("sent")).isEqualTo(committed);
    } finally {
      containers.broker().plugIn();
    }

    finish(flow);
  }

  @Test
  void aFrozenWorkerIsReplacedAndThenThaws() throws Exception {
    Flow flow = startFlow(1);
    String victim = owner();
    int logged = workers.get(victim).log().length();

    machines.get(victim).freeze();
    try {
      awaitPlacement(other(victim), 1, other(victim));
      flow.awaitProgress();
    } finally {
      machines.get(victim).thaw();
    }
    Wait.until(
        "the old task to stop",
        () -> workers.get(victim).log().indexOf("Stopped with", logged) > 0);

    finish(flow);
  }

  @Test
  void aSenderKilledInMidFrameLeavesNoPartOfIt() throws Exception {
    // The pool is larger than both sockets' buffers, so a frame sticks when the worker freezes.
    startConnector(connectorFile, "rdma.buffer.count=512", "rdma.max.connections=1");
    Path go = containers.testbed.folder().resolve("go");
    String line = "x".repeat(60_001);
    String input = "echo first; until [ -e \"$0\" ]; do sleep 0.1; done; yes " + line;
    String owner = owner();
    Program sender =
        pipeline.track(
            containers.senders.start(
                "doomed",
                List.of(
                    "bash",
                    "-c",
                    "exec \"$@\" < <(" + input + ")",
                    go.toString(),
                    "java",
                    "-jar",
                    Project.CLI_JAR.toString(),
                    "send",
                    "--stream=s",
                    "--transport=fabric",
                    "--to=" + owner + ":" + pipeline.port)));
    pipeline.topic.read(1);
    int logged = workers.get(owner).log().length();

    machines.get(owner).freeze();
    try {
      Files.createFile(go);
      sender.awaitWhileRunning(
          "a full socket",
          () -> {
            long unsent = unsentBytes();
            return unsent > line.length() && unsentBytes() == unsent;
          });
      sender.kill();
    } finally {
      machines.get(owner).thaw();
    }
    Wait.until(
        "the worker to notice",
        () -> workers.get(owner).log().indexOf("in the middle of a message", logged) > 0);

    pipeline.stream("s", Files.writeString(go, "next")).awaitSuccess();
    List<String> values = new ArrayList<>();
    pipeline.topic.readToEnd(record -> values.add(new String(record.value(), UTF_8)));
    assertThat(values.remove(values.size() - 1)).isEqualTo("next");
    assertThat(values).allMatch(line::equals);
  }

  private long unsentBytes() throws IOException, InterruptedException {
    return containers
        .senders
        .run("cat", "/proc/net/tcp")
        .lines()
        .skip(1)
        .mapToLong(socket -> Long.parseLong(socket.strip().split("[ :]+", -1)[6], 16))
        .sum();
  }
}
