package io.rdmakafka.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rdmakafka.transport.PlainSender;
import io.rdmakafka.transport.TransportKind;
import io.rdmakafka.transport.TransportOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The task on the fabric transport, with this test in Connect's place. */
class RdmaSourceTaskTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final RecordMetadata WRITTEN = new RecordMetadata(null, 0, 0, 0, 0, 0);

  private final RdmaSourceTask task = new RdmaSourceTask();
  private final List<PlainSender> senders = new ArrayList<>();
  private final BlockingQueue<Map<String, ?>> storeAnswers = new LinkedBlockingQueue<>();
  private final Semaphore storeReads = new Semaphore(0);
  private final Path journals = FakeWorker.newJournalFolder();
  private int port;

  @BeforeEach
  void setUp() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, LOOPBACK)) {
      port = free.getLocalPort();
    }
    OffsetStorageReader store =
        FakeWorker.answering(
            OffsetStorageReader.class,
            () -> {
              storeReads.release();
              return Map.of(Map.of("task", 0), storeAnswers.take());
            });
    task.initialize(FakeWorker.answering(SourceTaskContext.class, () -> store));
  }

  @AfterEach
  void tearDown() {
    task.stop();
    senders.forEach(PlainSender::close);
  }

  private Map<String, String> config(String pairs) {
    return RdmaSourceConnectorTest.config(
        "rdma.transport=fabric rdma.listen.address=127.0.0.1 rdma.buffer.size=64 rdma.hold.ms=0 rdma.journal.dir=%s rdma.listen.port=%d %s"
            .formatted(journals, port, pairs));
  }

  /** Sends one-byte messages, numbered from 0. */
  private PlainSender send(int count) throws IOException {
    PlainSender sender =
        PlainSender.connect(
            new TransportOptions(TransportKind.FABRIC, LOOPBACK),
            new InetSocketAddress(LOOPBACK, port),
            4096,
            Duration.ofMinutes(1));
    senders.add(sender);
    for (int i = 0; i < count; i++) {
      sender.send(new byte[] {(byte) i}, 0, 1);
    }
    sender.push();
    return sender;
  }

  private List<SourceRecord> poll(int count) throws InterruptedException {
    List<SourceRecord> records = new ArrayList<>();
    while (records.size() < count) {
      List<SourceRecord> batch = task.poll();
      records.addAll(batch == null ? List.of() : batch);
    }
    assertThat(records).hasSize(count);
    return records;
  }

  @Test
  void aSlotIsReusedOnlyAfterItsOwnCallback() throws Exception {
    task.start(config("rdma.buffer.count=3 rdma.max.connections=1"));
    send(9);
    List<SourceRecord> first = poll(3);
    assertThat(task.poll()).isNull();

    task.commitRecord(first.get(2), WRITTEN);
    task.commitRecord(first.get(2), WRITTEN);

    assertThat(poll(1).get(0).value()).isEqualTo(new byte[] {3});
    assertThat(task.poll()).isNull();
  }

  /** Each slot takes a first message of one byte, and three more with their overhead. */
  @Test
  void shortMessagesShareSlotsUntilThePoolsBytesAreUsed() throws Exception {
    task.start(config("rdma.buffer.count=3 rdma.buffer.size=1000 rdma.max.connections=1"));
    send(20);
    // The last slot keeps its one message: no receive is left for a second.
    List<SourceRecord> records = poll(9);
    assertThat(task.poll()).isNull();
    records.subList(0, 3).forEach(record -> task.commitRecord(record, WRITTEN));
    assertThat(task.poll()).isNull();

    task.commitRecord(records.get(3), WRITTEN);
    records.addAll(poll(4));

    assertThat(task.poll()).isNull();
    assertThat(records.stream().map(record -> (int) ((byte[]) record.value())[0]))
        .containsExactlyElementsOf(IntStream.range(0, 13).boxed().toList());
  }

  @Test
  void withOffsetCommitEachMessageKeepsItsOwnSlot() throws Exception {
    task.start(
        config(
            "rdma.buffer.count=3 rdma.buffer.size=1000 rdma.max.connections=1"
                + " rdma.repost.on=offset-commit"));
    send(20);
    poll(3);
    assertThat(task.poll()).isNull();
  }

  @Test
  void aSenderThatReconnectsAtOnceIsNotRefusedByItsOwnOldConnection() throws Exception {
    task.start(config("rdma.max.connections=1"));

    for (int i = 0; i < 200; i++) {
      try (PlainSender sender = send(1)) {
        sender.flush();
      }
    }

    assertThat(poll(200)).allMatch(record -> ((byte[]) record.value()).length == 1);
  }

  @Test
  void recordsInFlightStayWithinTheirLimit() throws Exception {
    task.start(config("rdma.max.inflight.records=2"));
    send(5).flush();
    List<SourceRecord> first = poll(2);
    assertThat(task.poll()).isNull();

    task.commitRecord(first.get(0), WRITTEN);

    assertThat(task.poll()).hasSize(1);
  }

  @Test
  void onlyThisRunsStoredOffsetReleasesASlot() throws Exception {
    task.start(config("rdma.buffer.count=1 rdma.repost.on=offset-commit"));
    send(2);
    SourceRecord record = poll(1).get(0);
    assertThat(record.sourcePartition()).isEqualTo(Map.of("task", 0));
    assertThat(record.sourceOffset().keySet()).containsOnly("run", "sequence");
    task.commitRecord(record, WRITTEN);
    Runnable commitFromElsewhere = () -> new Thread(task::commit).start();

    storeAnswers.add(Map.of("run", "an earlier one", "sequence", 99L));
    commitFromElsewhere.run();
    storeReads.acquire();
    commitFromElsewhere.run();
    await().until(storeReads::tryAcquire);
    assertThat(task.poll()).isNull();

    storeAnswers.add(record.sourceOffset());
    assertThat(poll(1).get(0).value()).isEqualTo(new byte[] {1});
  }

  @Test
  void stopEndsABlockedOffsetReadAndItsThreads() throws Exception {
    task.start(config("rdma.repost.on=offset-commit"));
    send(1);
    poll(1);
    task.commit();
    storeReads.acquire();

    task.stop();

    await()
        .until(
            () ->
                Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().matches("rdma-.*-" + port)));
  }

  @Test
  void endlessFilteringOnAnExactlyOnceWorkerFailsBeforeTheHeapDoes() throws Exception {
    task.start(config("rdma.buffer.count=20000 rdma.max.connections=1"));
    FutureTask<PlainSender> sending = new FutureTask<>(() -> send(125_000));
    new Thread(sending).start();

    assertThatThrownBy(
            () -> {
              while (true) {
                task.poll();
                task.commit();
              }
            })
        .isInstanceOf(ConnectException.class)
        .hasMessageContaining("records in a row");

    task.stop();
    await().until(sending::isDone);
  }

  @Test
  void anyOrderOfCallsIsHarmless() throws Exception {
    task.commit();
    assertThat(task.poll()).isNull();
    task.start(config("rdma.repost.on=offset-commit"));
    send(1).flush();
    SourceRecord record = poll(1).get(0);
    send(1).flush();

    task.stop();
    task.stop();

    task.commitRecord(record, null);
    task.commitRecord(record, WRITTEN);
    task.commit();
    assertThat(task.poll()).isNull();
  }

  @Test
  void startWaitsForAnotherTaskToLeaveThePort() throws Exception {
    RdmaSourceTask predecessor = new RdmaSourceTask();
    predecessor.start(config("name=another"));
    assertThatThrownBy(() -> task.start(config("rdma.listen.wait.ms=0")))
        .hasMessageContainingAll("Port " + port + " on 127.0.0.1 is taken", "rdma.listen.port");
    Thread starting = new Thread(() -> task.start(config("rdma.listen.wait.ms=60000")));
    starting.start();
    await().until(() -> starting.getState() == Thread.State.TIMED_WAITING);

    predecessor.stop();
    starting.join();

    send(1);
    assertThat(poll(1)).hasSize(1);
  }

  @Test
  void aWrongAddressListsTheRightOnes() {
    assertThatThrownBy(() -> task.start(config("rdma.listen.address=203.0.113.77")))
        .hasMessageContainingAll("203.0.113.77 is not an address of this host", "127.0.0.1 (lo)");
  }
}
