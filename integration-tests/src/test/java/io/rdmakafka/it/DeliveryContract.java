package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.JvmMetrics;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Wait;
import io.rdmakafka.testbed.load.Load;
import io.rdmakafka.testbed.load.Numbered;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

/** What the packaged plugin does in a real worker, on either transport. */
abstract class DeliveryContract extends Cluster {
  private static final Duration OUTAGE = Duration.ofSeconds(20);

  /** Such a buffer takes three messages of 100 bytes, with their overhead. */
  private static final String SMALL_BUFFERS = "rdma.buffer.size=1024";

  @Test
  void fourSendersPassThrough64Buffers() throws Exception {
    start("rdma.buffer.count=64", SMALL_BUFFERS, "rdma.max.connections=4")
        .pass(new Load(4, Boolean.getBoolean("long") ? 50_000 : isEmulated() ? 500 : 10_000, 100));
  }

  @Test
  @LongRunInGuest
  void oneBufferLastsALongRun() throws Exception {
    start("rdma.buffer.count=1").pass(new Load(1, isEmulated() ? 2_000 : 5_000, 100));
  }

  @Test
  @LongRunInGuest
  void emptyFullAndLargeMessagesArriveIntact() throws Exception {
    byte[] large = new byte[512 * 1024];
    new Random(1).nextBytes(large);
    byte[] full = new byte[600_001];
    new Random(2).nextBytes(full);
    Pipeline pipeline = start("rdma.buffer.count=2", "rdma.buffer.size=" + full.length);

    pipeline.send(0, List.of("--whole-file"), new byte[0], full, large, new byte[0]).awaitSuccess();

    assertThat(pipeline.topic.read(4))
        .extracting(ConsumerRecord::value)
        .containsExactly(new byte[0], full, large, new byte[0]);
  }

  @Test
  @LongRunInGuest
  void aFrozenBrokerStallsSendersWithinOnePoolAndLosesNothing() throws Exception {
    Pipeline pipeline = start("rdma.buffer.count=64", SMALL_BUFFERS);
    Load load = new Load(4, isEmulated() ? 1_000 : 5_000, 100);
    JvmMetrics jvmMetrics = closeAfterTest(worker.jvmMetrics());
    Path frozen = testbed.folder().resolve("frozen-" + pipeline.name);
    Program senders = pipeline.start(load, "--second-half-after=" + frozen);
    senders.awaitWhileRunning("the first records", () -> pipeline.topic.size() > 0);

    Program broker = testbed.broker().program();
    broker.signal("STOP");
    long thawAt = System.currentTimeMillis() + OUTAGE.toMillis();
    long sentWhileFrozen;
    try {
      Files.createFile(frozen);
      // These sleeps are the fault's length, and no wait for anything.
      Thread.sleep(OUTAGE.toMillis() / 10);
      long heapAtFirst = jvmMetrics.liveHeap();
      Thread.sleep(Math.max(0, thawAt - System.currentTimeMillis()));
      sentWhileFrozen = Load.sent(senders);
      assertThat(jvmMetrics.liveHeap()).isLessThan(heapAtFirst + (4 << 20));
      assertThat(senders.hasEnded()).isFalse();
    } finally {
      broker.signal("CONT");
    }

    long[] inKafkaWhileFrozen = {0};
    pipeline.topic.read(
        load.total(),
        load.checker().andThen(r -> inKafkaWhileFrozen[0] += r.timestamp() < thawAt ? 1 : 0));
    senders.awaitSuccess();
    assertThat(sentWhileFrozen).isLessThanOrEqualTo(inKafkaWhileFrozen[0] + 3 * 64);
    assertThat(pipeline.logLines("Listening on")).hasSize(1);
  }

  @Test
  @LongRunInGuest
  void aPausedTaskTakesOnePoolAndResumesWithNothingLost() throws Exception {
    Pipeline pipeline = start("rdma.buffer.count=86", SMALL_BUFFERS, "rdma.max.connections=1");
    // The last buffer has one message, since no receive is left for a second. The sum is a whole
    // number of the batches in which a sender learns of arrivals.
    int fitting = 85 * 3 + 1;

    pipeline.pause();
    Load load = new Load(1, 2_000, 100);

    Program sender = pipeline.start(load);
    sender.awaitWhileRunning("the pool to fill", () -> Load.sent(sender) >= fitting);

    assertThat(pipeline.topic.size()).isZero();
    assertThat(Load.sent(sender)).isEqualTo(fitting);
    pipeline.order("resume");
    load.verify(pipeline.topic);
    sender.awaitSuccess();
  }

  @Test
  @LongRunInGuest
  void keyedSendersKeepTheirOrderOnSixPartitions() throws Exception {
    Pipeline pipeline = prepare(worker, "keyed.json", 6, "record.key=connection").start();
    Load load = new Load(12, 500, 100);
    Map<Integer, Set<Integer>> partitionsBySender = new HashMap<>();

    Program senders = pipeline.start(load);
    pipeline.topic.read(
        load.total(),
        load.checker()
            .andThen(
                record ->
                    partitionsBySender
                        .computeIfAbsent(Numbered.senderOf(record.value()), s -> new HashSet<>())
                        .add(record.partition())));

    senders.awaitSuccess();
    assertThat(partitionsBySender.values()).allMatch(partitions -> partitions.size() == 1);
    assertThat(new HashSet<>(partitionsBySender.values())).hasSizeGreaterThan(1);
  }

  @Test
  @LongRunInGuest
  void keyedBySenderOrderSurvivesAReconnectAndHeadersSayWhoAndWhen() throws Exception {
    Pipeline pipeline = prepare(worker, "keyed.json", 6).start();

    pipeline.send(0, List.of("--immediate", "4294967295"), bytes("a\r\nb")).awaitSuccess();
    pipeline.send(0, List.of(), bytes("c\n")).awaitSuccess();

    List<ConsumerRecord<byte[], byte[]>> records = pipeline.topic.read(3);
    assertThat(records).extracting(r -> text(r.value())).containsExactly("a", "b", "c");
    assertThat(records).extracting(ConsumerRecord::offset).containsExactly(0L, 1L, 2L);
    assertThat(records)
        .extracting(r -> header(r, "rdma.immediate"))
        .containsExactly("4294967295", "4294967295", null);
    for (ConsumerRecord<byte[], byte[]> record : records) {
      assertThat(text(record.key())).isEqualTo(site.senderIp());
      assertThat(header(record, "rdma.sender")).isEqualTo(site.senderIp());
      assertThat(header(record, "rdma.connection"))
          .matches(Pattern.quote(site.senderIp()) + ":\\d+");
      assertThat(Long.parseLong(header(record, "rdma.receive.time.us")) / 1000)
          .isBetween(record.timestamp() - 60_000, record.timestamp() + 60_000);
    }
  }

  @Test
  @LongRunInGuest
  void eachTaskHasItsPortAndTheImmediateCanBeTheKey() throws Exception {
    Pipeline pipeline = start("tasks.max=2", "record.key=immediate");

    String report = pipeline.send(1, List.of("--immediate", "7"), bytes("one")).awaitSuccess();
    pipeline.send(0, List.of(), bytes("zero")).awaitSuccess();

    assertThat(report).contains("Sent 1 message (", "Sent is not committed");
    assertThat(pipeline.topic.read(2))
        .allMatch(record -> record.headers().toArray().length == 0)
        .extracting(record -> text(record.key()) + " " + text(record.value()))
        .containsExactlyInAnyOrder("7 one", "null zero");
  }

  @Test
  @LongRunInGuest
  void aBadSenderCostsOnlyItsOwnConnection() throws Exception {
    Pipeline pipeline = start("rdma.buffer.size=100", "rdma.max.connections=2");
    Program bystander = pipeline.connectIdleSender();

    Program oversized =
        pipeline.send(0, List.of(), bytes("fits\n" + "x".repeat(101) + "\nlater".repeat(2000)));
    assertThat(oversized.awaitEnd()).isEqualTo(1);
    assertThat(oversized.output()).contains("rdma.buffer.size");
    assertThat(pipeline.awaitLog("larger than a receive buffer", 1))
        .contains(site.senderIp(), "100 bytes", "rdma.buffer.size");
    assertThat(text(pipeline.topic.read(1).get(0).value())).isEqualTo("fits");

    pipeline.connectIdleSender();
    Program surplus = pipeline.send(0, List.of(), bytes("refused"));
    assertThat(surplus.awaitEnd()).isEqualTo(1);
    assertThat(surplus.output()).contains("limit of 2 connections", "rdma.max.connections");

    assertThat(pipeline.logLines("ConnectionLog - Refused sender " + site.senderIp())).hasSize(1);
    assertThat(pipeline.logLines("ConnectionLog - Dropped sender")).hasSize(1);
    assertThat(pipeline.logLines("is gone")).isEmpty();
    assertThat(bystander.hasEnded()).isFalse();
  }

  @Test
  void aKilledSendersMessagesAreKeptAndItsPlaceIsFreed() throws Exception {
    Pipeline pipeline = start("rdma.max.connections=1", "rdma.buffer.count=16");
    Load endless = new Load(1, 1_000_000, 60_000);
    Program sender = pipeline.start(endless);
    sender.awaitWhileRunning("some records", () -> pipeline.topic.size() > 20);

    sender.kill();

    Matcher count = Pattern.compile(site.senderIp() + ":\\d+ .*after (\\d+) messages").matcher("");
    Wait.until(
        "the log to count its messages",
        () -> pipeline.logLines(" after ").stream().anyMatch(line -> count.reset(line).find()));
    pipeline.topic.read(Long.parseLong(count.group(1)), endless.checker());
    pipeline.pass(new Load(1, 100, 100));
  }

  @Test
  @LongRunInGuest
  void restartsLeaveNothingBehind() throws Exception {
    Pipeline pipeline = start();
    JvmMetrics jvmMetrics = closeAfterTest(worker.jvmMetrics());
    pipeline.connectIdleSender();
    pipeline.restartTask();
    Footprint before = Footprint.of(site.machine(), worker, jvmMetrics);
    assertThat(before.pinnedKiB()).isGreaterThanOrEqualTo(isEmulated() ? 512 * 68 : 0);

    for (int i = 0; i < 50; i++) {
      if (i % 25 == 0) {
        // The task before had a sender, and so a journal and a hold.
        pipeline.update("rdma.hold.ms", i == 0 ? "0" : "300000");
        pipeline.awaitLog("Listening on", i + 3 + i / 25);
        pipeline.connectIdleSender();
      }
      pipeline.restartTask();
    }

    awaitFootprint(jvmMetrics, before);
    pipeline.pass(new Load(1, 100, 100));
  }

  /** Kafka's own clients take a moment to close theirs. */
  private void awaitFootprint(JvmMetrics jvmMetrics, Footprint before)
      throws InterruptedException, IOException {
    try {
      Wait.until("less", () -> Footprint.of(site.machine(), worker, jvmMetrics).isWithin(before));
    } catch (IOException e) {
      throw new AssertionError(
          "From " + before + " to " + Footprint.of(site.machine(), worker, jvmMetrics), e);
    }
  }
}
