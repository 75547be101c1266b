package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.JvmMetrics;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Wait;
import io.rdmakafka.testbed.Worker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What each event in Connect does to a plain sender, under load and with a full pool. */
abstract class RestartContract extends Cluster {
  private static final int POOL = 64;
  private static final String ADOPTED = "the senders of the task before";

  private Worker second;
  private Pipeline pipeline;
  private NumberedSender sender;

  private interface Event {
    void happen() throws Exception;
  }

  @AfterAll
  void stopSecondWorker() throws Exception {
    if (second != null) {
      second.program().kill();
    }
  }

  /** A cluster of its own, with Kafka's default timeouts. Each rebalance restarts all its tasks. */
  private Worker secondWorker() throws Exception {
    if (second == null) {
      Map<String, String> settings =
          Map.of(
              "heartbeat.interval.ms",
              "3000",
              "session.timeout.ms",
              "10000",
              "connect.protocol",
              "eager");
      second =
          testbed.startWorker(
              site.machine(),
              new Worker.Launch("worker-distributed.properties", settings, true, List.of()));
    }
    return second;
  }

  private void startSending(Worker on, String... changes) throws Exception {
    String[] all =
        DeviceCluster.with(
            changes,
            "rdma.buffer.count=" + POOL,
            "rdma.buffer.size=2048",
            "rdma.max.connections=1",
            "record.headers=id");
    pipeline = prepare(on, "verbs.json", 1, all).start();
    sender = new NumberedSender(site, pipeline);
    sender.awaitProgress(POOL);
  }

  private void ridesThrough(boolean fullPool, Event event) throws Exception {
    int adoptions = pipeline.logLines(ADOPTED).size();
    if (fullPool) {
      sender.fillPool(pipeline, POOL);
    }
    event.happen();
    if (fullPool) {
      pipeline.order("resume");
    }
    pipeline.awaitLog(ADOPTED, adoptions + 1);
    sender.awaitProgress(2 * POOL);
  }

  private void ridesThrough(Event event) throws Exception {
    ridesThrough(false, event);
    ridesThrough(true, event);
  }

  private void isReplayedAfter(Worker on, boolean fullPool, Event event, String... changes)
      throws Exception {
    startSending(on, changes);
    if (fullPool) {
      sender.fillPool(pipeline, POOL);
    }
    event.happen();
    if (fullPool) {
      pipeline.order("resume");
    }
    sender.awaitDisconnect();
    sender.awaitNothingLost();
  }

  private void restartTask() throws Exception {
    worker.api().call("POST", "/connectors/" + pipeline.name + "/tasks/0/restart");
  }

  private Program journalCommand(String... arguments) throws IOException {
    return site.machine().startCli(List.of(DeviceCluster.with(arguments, "journal")));
  }

  private String keptFile() throws Exception {
    return pipeline.awaitLog("They are kept in ", 1).replaceAll(".* kept in (.*)\\.", "$1");
  }

  @Test
  void aSenderRidesThroughRestartsAndConfigChanges() throws Exception {
    startSending(worker);
    AtomicInteger limit = new AtomicInteger(1000);

    ridesThrough(this::restartTask);
    ridesThrough(() -> pipeline.update("rdma.max.inflight.records", "" + limit.incrementAndGet()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @LongRunInGuest
  void aSenderRidesThroughAFailureAndItsCauseIsSetAside(boolean byTheBroker) throws Exception {
    // Either cannot take a message that has an immediate, and the task cannot know that.
    List<String> changes =
        new ArrayList<>(
            List.of(
                "rdma.max.connections=2",
                "record.headers=id,immediate",
                "transforms=x",
                "transforms.x.predicate=marked",
                "predicates=marked",
                "predicates.marked.name=rdma.immediate",
                "predicates.marked.type=org.apache.kafka.connect.transforms.predicates.HasHeaderKey"));
    changes.addAll(
        byTheBroker
            ? List.of(
                "transforms.x.type=org.apache.kafka.connect.transforms.InsertHeader",
                "transforms.x.header=h",
                "transforms.x.value.literal=" + "x".repeat(40_000),
                "header.converter=org.apache.kafka.connect.storage.StringConverter",
                "producer.override.batch.size=16384",
                "topic:max.message.bytes=30000",
                "producer.override.max.request.size=30000",
                "rdma.buffer.size=1024")
            : List.of(
                "transforms.x.type=org.apache.kafka.connect.transforms.ExtractField$Value",
                "transforms.x.field=none"));
    startSending(worker, changes.toArray(String[]::new));

    pipeline.send(0, List.of("--immediate", "1"), bytes("poison")).awaitSuccess();
    pipeline.awaitFailure();
    restartTask();
    pipeline.awaitLog("when it was tried alone", 1);
    pipeline.awaitLog("Holding the receiver", 2);
    restartTask();

    sender.awaitProgress(2 * POOL);
    String file =
        pipeline.awaitLog("Setting aside in", 1).replaceAll(".* aside in (\\S*) .*", "$1");
    assertThat(journalCommand("dump", file).awaitSuccess().lines())
        .filteredOn(line -> line.startsWith("{"))
        .singleElement()
        .asString()
        .contains(
            Base64.getEncoder().encodeToString(bytes("poison")),
            byTheBroker ? "Kafka refused" : "transform");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @LongRunInGuest
  void anotherPoolOrALongStopDisconnectsAndTheNextTaskReplays(boolean fullPool) throws Exception {
    isReplayedAfter(worker, fullPool, () -> pipeline.update("rdma.buffer.size", "4096"));
    isReplayedAfter(
        worker,
        fullPool,
        () -> {
          pipeline.stop();
          pipeline.awaitLog("rdma.hold.ms is over", 1);
          pipeline.order("resume");
        },
        "rdma.hold.ms=500");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @LongRunInGuest
  void theJournalOfADeletedConnectorIsReportedAndSentOn(boolean fullPool) throws Exception {
    startSending(worker, "rdma.hold.ms=1000");
    JvmMetrics metrics = closeAfterTest(worker.jvmMetrics());
    long before = metrics.ofWorker("journal-messages-unclaimed");
    if (fullPool) {
      sender.fillPool(pipeline, POOL);
    }

    pipeline.delete();
    sender.awaitDisconnect();

    String file = keptFile();
    pipeline.awaitLog(file + " has ", 1);
    Wait.until("the metric", () -> metrics.ofWorker("journal-messages-unclaimed") > before);
    long withoutTheJournal = sender.inKafka();

    // Another name and another folder stand for another host.
    String folder = Path.of(file).resolveSibling("new-home-" + pipeline.port).toString();
    Pipeline newHome =
        prepare(
                worker,
                "verbs.json",
                1,
                "topic=" + pipeline.name,
                "record.headers=id",
                "rdma.journal.dir=" + folder)
            .start();
    assertThat(
            journalCommand(
                    "replay", file, "--port=" + newHome.port, "--dir=" + folder, "--wait-ms=120000")
                .awaitSuccess())
        .contains("Deleted " + file);
    assertThat(sender.inKafka())
        .isGreaterThan(withoutTheJournal)
        .isGreaterThanOrEqualTo(sender.acknowledged());
    Wait.until("the metric", () -> metrics.ofWorker("journal-messages-unclaimed") <= before);
  }

  @Test
  @LongRunInGuest
  void aSenderRidesThroughRebalances() throws Exception {
    startSending(secondWorker());
    ridesThrough(() -> prepare(second, "verbs.json", 1, "rdma.buffer.count=4").start());
  }

  @Test
  @LongRunInGuest
  void aSenderRidesThroughAnOutageThatMakesTheWorkerStopItsTasks() throws Exception {
    // These are Kafka's defaults, but for the delay.
    Map<String, String> settings =
        Map.of(
            "heartbeat.interval.ms",
            "3000",
            "session.timeout.ms",
            "10000",
            "scheduled.rebalance.max.delay.ms",
            "1000");
    startSending(
        startExtraWorker(
            new Worker.Launch("worker-distributed.properties", settings, false, List.of())));
    ridesThrough(
        false,
        () -> {
          Program broker = testbed.broker().program();
          int stops = pipeline.logLines("Graceful stop of task " + pipeline.name).size();
          broker.signal("STOP");
          try {
            pipeline.awaitLog("Graceful stop of task " + pipeline.name, stops + 1);
          } finally {
            broker.signal("CONT");
          }
        });
  }

  @Test
  @LongRunInGuest
  void anotherClusterOnTheHostGetsAHeldPortButNotItsJournal() throws Exception {
    startSending(secondWorker());
    sender.fillPool(pipeline, POOL);
    pipeline.delete();
    pipeline.awaitLog("Holding the receiver", 1);

    worker.api().start(pipeline.name, pipeline.config);
    try {
      sender.awaitDisconnect();
      assertThat(worker.log()).doesNotContain("messages from " + keptFile());
    } finally {
      worker.api().delete(pipeline.name);
    }

    pipeline.start();
    sender.awaitNothingLost();
  }

  @ParameterizedTest
  @CsvSource({"TERM, false", "KILL, true"})
  @LongRunInGuest
  void aWorkerThatEndsLosesNothing(String signal, boolean fullPool) throws Exception {
    isReplayedAfter(secondWorker(), fullPool, () -> restartWorker(signal));
  }

  @Test
  @LongRun
  void norDoesOneThatIsToldToStopWithAFullPool() throws Exception {
    isReplayedAfter(secondWorker(), true, () -> restartWorker("TERM"));
  }

  /** Connect then ends without ever calling the task's stop. */
  @Test
  @LongRun
  void norDoesOneThatIsToldToStopWhileKafkaIsAway() throws Exception {
    isReplayedAfter(
        secondWorker(),
        false,
        () -> {
          testbed.broker().program().signal("STOP");
          try {
            second.program().signal("TERM");
            sender.awaitDisconnect();
            second.program().kill();
          } finally {
            testbed.broker().program().signal("CONT");
          }
          second.restart();
        });
  }

  @RepeatedTest(3)
  @LongRun
  void aKillUnderLoadLosesAtMostWhatWasPosted() throws Exception {
    startSending(secondWorker());
    restartWorker("KILL");
    sender.awaitDisconnect();

    pipeline.awaitLog(pipeline.name + "-0} Source task finished initialization", 2);
    long mostPosted = POOL / 2;
    String file = "messages (from|of) .*/" + pipeline.name + "\\..*";
    Wait.until(
        "the end of any replay",
        () ->
            pipeline.logLines("Replay").stream().filter(line -> line.matches(".*" + file)).count()
                != 1);
    long lost = Math.max(0, sender.acknowledged() - sender.inKafka());
    System.out.printf("A kill under load on %s lost %d messages.%n", site.transport(), lost);
    assertThat(lost).isLessThanOrEqualTo(mostPosted);
  }

  private void restartWorker(String signal) throws Exception {
    second.program().signal(signal);
    second.program().awaitEnd();
    second.restart();
  }
}
