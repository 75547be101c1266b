package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Vitals;
import io.rdmakafka.testbed.Worker;
import io.rdmakafka.testbed.load.Load;
import io.rdmakafka.testbed.load.NumberedLines;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What streams do in a real worker, on either transport. */
abstract class StreamContract extends Cluster {
  private static final Duration OUTAGE = Duration.ofSeconds(20);

  Pipeline startStreams(String... changes) throws Exception {
    return prepare(worker, "streams.json", 1, changes).start();
  }

  /** How often a card has found no receive posted, at either end. Only verbs can tell. */
  long notReadyCount() throws Exception {
    return 0;
  }

  /** Kills the worker each time that every pipeline has moved on, and ends the loads. */
  List<Load> killUnderLoad(Worker victim, int kills, Map<Pipeline, Load> loads) throws Exception {
    Path enough = testbed.folder().resolve("enough-" + UUID.randomUUID());
    Map<Pipeline, Program> senders = new LinkedHashMap<>();
    for (Map.Entry<Pipeline, Load> entry : loads.entrySet()) {
      senders.put(entry.getKey(), entry.getKey().start(entry.getValue(), "--until=" + enough));
    }
    for (int kill = 0; kill < kills; kill++) {
      for (Program sender : senders.values()) {
        long before = Load.sent(sender);
        sender.awaitWhileRunning("more records", () -> Load.sent(sender) > before + 100);
      }
      victim.program().kill();
      if (kill == kills - 1) {
        Files.createFile(enough);
      }
      victim.restart();
    }
    List<Load> sent = new ArrayList<>();
    for (Map.Entry<Pipeline, Program> entry : senders.entrySet()) {
      Load load = loads.get(entry.getKey());
      entry.getValue().awaitSuccess();
      assertThat(Load.figure(entry.getValue(), "resent")).isPositive();
      sent.add(
          Load.ofStreams(
              load.senders(), Load.sent(entry.getValue()) / load.senders(), load.size()));
    }
    return sent;
  }

  /** A dead worker's successor can join its group only once its session has run out. */
  Map<String, String> quickFailover() {
    return isEmulated()
        ? Map.of("session.timeout.ms", "20000", "heartbeat.interval.ms", "5000")
        : Map.of("session.timeout.ms", "6000", "heartbeat.interval.ms", "1500");
  }

  @Test
  @Timeout(value = 40, unit = TimeUnit.MINUTES)
  void withExactlyOnceTenKillsLeaveEachRecordOnceAndInOrder() throws Exception {
    Worker victim =
        startExtraWorker(
            new Worker.Launch("worker-exactly-once.properties", quickFailover(), false, List.of()));
    Pipeline byInterval = prepare(victim, "exactly-once.json", 1, "rdma.buffer.count=32").start();
    // Its records are larger than its buffers, so that the kills also hit READs.
    Pipeline byPoll =
        prepare(victim, "exactly-once.json", 1, "transaction.boundary=poll", "rdma.buffer.size=512")
            .start();
    Map<Pipeline, Load> loads = new LinkedHashMap<>();
    loads.put(byInterval, Load.ofStreams(2, Integer.MAX_VALUE, isEmulated() ? 1000 : 100));
    loads.put(byPoll, Load.ofStreams(2, Integer.MAX_VALUE, 20_000));

    List<Load> sent = killUnderLoad(victim, 10, loads);

    assertThat(sent.get(0).verifyAllowingRepeats(byInterval.topic)).isZero();
    assertThat(sent.get(1).verifyAllowingRepeats(byPoll.topic)).isZero();
  }

  @Test
  void aKilledSendResumesItsOwnFileAndNoOther() throws Exception {
    Pipeline pipeline = startStreams("rdma.buffer.count=4", "rdma.buffer.size=4096");
    NumberedLines lines = new NumberedLines(isEmulated() ? 10_000 : 100_000, 100);
    Path file = lines.writeTo(newFile());
    Program killed = pipeline.stream("s", file, "--resume");
    killed.awaitWhileRunning("some records", () -> pipeline.topic.size() > 500);
    pipeline.pause();
    killed.kill();
    pipeline.order("resume");
    assertThat(pipeline.topic.size()).isLessThan(lines.count());

    NumberedLines otherLines = new NumberedLines(1000, 20);
    Path other = otherLines.writeTo(newFile());
    Program refused = pipeline.stream("s", other, "--resume");
    assertThat(refused.awaitEnd()).isEqualTo(1);
    assertThat(refused.output()).contains("Cannot resume", "another input");

    assertThat(pipeline.stream("s", file, "--resume").awaitSuccess()).contains("Resuming after");
    lines.verify(pipeline.topic);

    assertThat(pipeline.stream("s", other).awaitSuccess()).contains("committed 1000 of 1000");
    otherLines.verify(pipeline.topic);
  }

  @Test
  void aFrozenBrokerIsBackPressureWithFlatMemory() throws Exception {
    Pipeline pipeline = startStreams("rdma.buffer.count=16");
    Path enough = testbed.folder().resolve("thawed");
    Vitals vitals = closeAfterTest(worker.vitals());
    long notReady = notReadyCount();
    Program sender =
        pipeline.start(Load.ofStreams(1, Integer.MAX_VALUE, 4000), "--until=" + enough);
    sender.awaitWhileRunning(
        "a full sender", () -> Load.figure(sender, "back-pressure") > 0 && Load.sent(sender) > 0);
    Program broker = testbed.broker().program();
    broker.signal("STOP");
    try {
      // These sleeps are the fault's length, and no wait for anything.
      Thread.sleep(OUTAGE.toMillis() / 4);
      long heap = vitals.liveHeap();
      long resident = residentKiB(sender);
      long committed = Load.sent(sender);
      long refusals = Load.figure(sender, "back-pressure");
      Thread.sleep(OUTAGE.toMillis() * 3 / 4);
      assertThat(vitals.liveHeap()).isLessThan(heap + (4 << 20));
      assertThat(residentKiB(sender)).isLessThan(resident + (8 << 10));
      assertThat(Load.sent(sender)).isEqualTo(committed);
      assertThat(Load.figure(sender, "back-pressure")).isGreaterThan(refusals);
      Files.createFile(enough);
    } finally {
      broker.signal("CONT");
    }
    sender.awaitSuccess();
    Load.ofStreams(1, Load.sent(sender), 4000).verify(pipeline.topic);
    assertThat(notReadyCount()).isEqualTo(notReady);
  }

  @Test
  void aRecordOf64MiBPassesThroughBuffersOf64KiB() throws Exception {
    Pipeline pipeline =
        prepare(
                worker,
                "large-records.json",
                1,
                "rdma.buffer.size=65536",
                "topic:max.message.bytes=68157440")
            .start();
    byte[] large = new byte[64 << 20];
    new Random(1).nextBytes(large);
    pipeline.stream("s", Files.write(newFile(), large), "--whole-file").awaitSuccess();
    assertThat(Arrays.mismatch(pipeline.topic.read(1).get(0).value(), large)).isEqualTo(-1);
  }

  @Test
  void oneTinyBufferCarriesAStream() throws Exception {
    startStreams("rdma.buffer.count=1", "rdma.buffer.size=40", "producer.override.linger.ms=0")
        .pass(Load.ofStreams(1, 200, 100));
  }

  @Test
  void theSecretLetsInOnlyThoseWhoKnowIt() throws Exception {
    Pipeline pipeline = start("rdma.secret=open sesame");
    Path file = Files.writeString(newFile(), "a\r\n\r\nb");
    Program plain = pipeline.send(0, List.of(), bytes("plain"));
    Program wrong =
        pipeline.stream("s", file, "--secret-file=" + Files.writeString(newFile(), "guess"));
    assertThat(List.of(plain.awaitEnd(), wrong.awaitEnd())).containsOnly(1);
    assertThat(plain.output()).contains("takes only streams");
    assertThat(wrong.output()).contains("not the connector's rdma.secret");

    pipeline.stream("s", file, "--secret-file=" + Files.writeString(newFile(), "open sesame\r\n"))
        .awaitSuccess();
    assertThat(pipeline.topic.read(3))
        .extracting(r -> text(r.value()))
        .containsExactly("a", "", "b");
    assertThat(pipeline.logLines("sesame")).isEmpty();
  }

  private long residentKiB(Program program) throws Exception {
    return Long.parseLong(
        site.machine()
            .run("awk", "/^VmRSS/ {print $2}", "/proc/" + program.pid() + "/status")
            .strip());
  }
}
