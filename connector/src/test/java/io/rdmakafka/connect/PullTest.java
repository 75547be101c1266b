package io.rdmakafka.connect;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.connect.config.Settings;
import io.rdmakafka.connect.delivery.Delivery;
import io.rdmakafka.connect.device.format.FrameReads;
import io.rdmakafka.connect.journal.JournalFolder;
import io.rdmakafka.connect.journal.JournalSummary;
import io.rdmakafka.connect.metrics.Metric;
import io.rdmakafka.connect.offset.OffsetStore;
import io.rdmakafka.connect.receive.Receiver;
import io.rdmakafka.connect.receive.ReceiverOptions;
import io.rdmakafka.connect.receive.connection.TaskAttachment;
import io.rdmakafka.connect.topic.TopicStatus;
import io.rdmakafka.transport.ScriptedDevice;
import io.rdmakafka.transport.ScriptedNetwork;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A real receiver that pulls from a FIFO on a scripted network. */
class PullTest {
  private static final int FRAME = 10;
  private static final int SLOTS = 16;
  private static final ConditionFactory SOON =
      Awaitility.await().pollInterval(Duration.ofMillis(2)).atMost(Duration.ofSeconds(30));

  private final ScriptedNetwork network = new ScriptedNetwork();
  private final ScriptedDevice device =
      network.addDevice(new InetSocketAddress(FakeWorker.LOOPBACK, 7000), FRAME);
  private final OffsetStore store =
      new OffsetStore("offsets", FakeWorker.answering(SourceTaskContext.class, () -> null));
  private final List<Delivery> taken = new ArrayList<>();
  @TempDir Path journals;
  private ReceiverOptions options;
  private Receiver receiver;
  private int produced;

  @AfterEach
  void everythingCloses() {
    device.setOn(false);
    receiver.close();
    store.close();
    assertThat(receiver.failure()).isNull();
    assertThat(network.openTransports()).isZero();
  }

  private void start(String changes) throws InterruptedException {
    String pairs =
        "rdma.sender.kinds= rdma.max.connections=1 rdma.buffer.count=%d rdma.buffer.size=256 rdma.journal.dir=%s rdma.pull.from=127.0.0.1:7000 rdma.pull.bytes=%d rdma.pull.address=private+0:be64 rdma.pull.key=private+8:le32 %s"
            .formatted(SLOTS, journals, FRAME, changes);
    options = new Settings(RdmaSourceConnectorTest.config(pairs)).receiver(0, 1);
    receiver = Receiver.open(options, new InetSocketAddress(FakeWorker.LOOPBACK, 7471), network);
    attachTask();
  }

  private void attachTask() {
    taken.clear();
    receiver.attach(
        options,
        new TaskAttachment(
            store, FakeWorker.answering(TopicStatus.class, () -> null), () -> false));
  }

  private static ByteBuffer frame(int number) {
    ByteBuffer frame = ByteBuffer.allocate(FRAME);
    while (frame.hasRemaining()) {
      frame.put((byte) (number * FRAME + frame.position()));
    }
    return frame.flip();
  }

  private void produce(int frames) {
    for (int i = 0; i < frames; i++) {
      device.produce(frame(produced++).array());
    }
  }

  /** Waits until the task has had so many, which must be the device's frames in order. */
  private void expect(int frames) {
    SOON.until(
        () -> {
          receiver.deliveries().take(this::check, frames - taken.size(), Long.MAX_VALUE);
          return taken.size() == frames;
        });
  }

  private void check(Delivery delivery) {
    ByteBuffer bytes = delivery.lend(0, lent -> ByteBuffer.allocate(FRAME).put(lent).flip());
    assertThat(bytes).isEqualTo(frame(taken.size()));
    taken.add(delivery);
  }

  private long count(Metric metric) {
    return receiver.metrics().read(metric);
  }

  private void awaitHeldReads() {
    SOON.until(() -> device.heldReads() == FrameReads.DEPTH);
  }

  private static void holdsForATick(Callable<Boolean> condition) {
    SOON.during(Duration.ofMillis(300)).until(condition);
  }

  @Test
  void commitsPaceThePull() throws Exception {
    produce(100);
    start("");

    expect(SLOTS);
    holdsForATick(() -> device.reads().size() == SLOTS);
    receiver.deliveries().release(taken.get(0));
    expect(SLOTS + 1);

    assertThat(device.reads()).hasSize(SLOTS + 1);
    assertThat(device.mayRepeat()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"10, 0+10", "9, 0+9 9+1", "2, 0+2 2+2 4+2 6+2 8+2"})
  void framesKeepTheirOrderHoweverTheyAreSplit(int largestRead, String parts) throws Exception {
    network.limitReadsTo(largestRead);
    produce(50);
    start("");

    for (int i = 0; i < 50; i++) {
      expect(i + 1);
      receiver.deliveries().release(taken.get(i));
    }

    assertThat(String.join(" ", device.reads())).startsWith((parts + " ").repeat(50).strip());
  }

  @Test
  void itBacksOffWhileTheDeviceIsAwayAndCountsWhatWasCutOff() throws Exception {
    produce(1);
    start("");
    expect(1);
    awaitHeldReads();

    device.setOn(false);
    SOON.until(() -> device.requestNanos().size() == 4);
    produce(SLOTS - 1);
    device.setOn(true);

    expect(SLOTS); // So no slot was lost with the READs.
    assertThat(count(Metric.ENDPOINT_READS_CUT_OFF_TOTAL)).isEqualTo(FrameReads.DEPTH);
    List<Long> requests = device.requestNanos();
    assertThat(Duration.ofNanos(requests.get(4) - requests.get(3)))
        .isGreaterThan(Duration.ofMillis(790));
  }

  @ParameterizedTest
  @ValueSource(strings = {"rdma.pull.key=7", "rdma.pull.address=0", "rdma.pull.bytes=11"})
  void aRefusedReadIsAFailureButNoLoss(String wrong) throws Exception {
    produce(2);
    start(wrong);

    SOON.until(() -> count(Metric.ENDPOINT_FAILURES_TOTAL) > 0);

    assertThat(count(Metric.ENDPOINT_READS_CUT_OFF_TOTAL)).isZero();
    assertThat(receiver.deliveries().isEmpty()).isTrue();
  }

  @Test
  void aFrameThatIsRefusedHalfwayIsALoss() throws Exception {
    network.limitReadsTo(FRAME);
    produce(1);
    start("rdma.pull.bytes=11");

    SOON.until(() -> count(Metric.ENDPOINT_READS_CUT_OFF_TOTAL) == 1);
  }

  @Test
  void aReadThatIsHeldForTooLongEndsTheConnectionAndIsCounted() throws Exception {
    start("rdma.pull.timeout.ms=1");

    SOON.until(() -> device.requestNanos().size() >= 2);

    assertThat(count(Metric.ENDPOINT_READS_CUT_OFF_TOTAL)).isPositive();
    assertThat(count(Metric.ENDPOINT_FAILURES_TOTAL)).isPositive();
  }

  @ParameterizedTest
  @CsvSource({"10, 4", "4, 2"})
  void aStopFinishesItsFramesIntoTheJournal(int largestRead, int frames) throws Exception {
    network.limitReadsTo(largestRead);
    start("");
    awaitHeldReads();

    CompletableFuture<Void> stop = CompletableFuture.runAsync(receiver::close);
    SOON.until(PullTest::isFinishingPulls);
    produce(10);
    stop.join();

    // The journals' monitor has the file open for a moment.
    SOON.untilAsserted(
        () ->
            assertThat(JournalSummary.allIn(new JournalFolder(journals)))
                .extracting(JournalSummary::messages)
                .containsExactly(frames));
    assertThat(device.reads()).hasSize(frames * ((FRAME - 1) / largestRead + 1));
    assertThat(count(Metric.ENDPOINT_READS_CUT_OFF_TOTAL)).isZero();
  }

  /** Nothing outside the receiver shows that a stop has begun to wait. */
  private static boolean isFinishingPulls() {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Arrays::stream)
        .anyMatch(frame -> frame.getMethodName().equals("finishPulls"));
  }

  @Test
  void shortFramesShareSlots() throws Exception {
    produce(100);
    start("rdma.buffer.size=1024");

    int fitting = 4 * (SLOTS - 1) + 1;
    expect(fitting);
    holdsForATick(() -> device.reads().size() == fitting);
  }

  @Test
  void aRejectedFrameStopsThePullUntilTheNextTask() throws Exception {
    produce(100);
    start("");
    expect(SLOTS);

    taken.get(0).origin().reject("A frame is bad.");
    taken.forEach(receiver.deliveries()::release);

    SOON.until(() -> !device.hasReader());
    holdsForATick(() -> device.reads().size() == SLOTS && !device.hasReader());
    receiver.detach(null, false);
    attachTask();
    SOON.until(() -> device.reads().size() == 2 * SLOTS);
  }

  @Test
  void aStopGivesUpOnASilentDevice() throws Exception {
    start("rdma.pull.timeout.ms=6000");
    awaitHeldReads();

    receiver.detach(null, false);

    assertThat(device.hasReader()).isFalse();
    assertThat(count(Metric.ENDPOINT_READS_CUT_OFF_TOTAL)).isEqualTo(device.reads().size());
    assertThat(count(Metric.ENDPOINT_FAILURES_TOTAL))
        .as("READs that reached their own timeout")
        .isZero();
  }

  @Test
  void betweenTwoTasksTheDeviceIsFreeAndTheNextGetsEveryFrameInOrder() throws Exception {
    produce(100);
    start("");
    expect(SLOTS);

    assertThat(receiver.detach(null, false)).as("a reason to hold the receiver").isFalse();
    assertThat(device.hasReader()).isFalse();
    attachTask();

    expect(SLOTS);
    taken.forEach(receiver.deliveries()::release);
    expect(2 * SLOTS);
    assertThat(count(Metric.ENDPOINT_FAILURES_TOTAL)).isZero();
  }

  @Test
  void aSnapshotIsReadNoFasterThanItsInterval() throws Exception {
    produce(100);
    start("rdma.pull.interval.ms=50");

    expect(6);

    assertThat(Duration.ofNanos(System.nanoTime() - device.requestNanos().get(0)))
        .isGreaterThan(Duration.ofMillis(5 * 50));
    assertThat(device.mayRepeat()).isTrue();
  }

  @Test
  void aDeviceThatIsNotAllowedIsNotConnectedTo() throws Exception {
    start("rdma.allowed.senders=192.0.2.0/24");

    SOON.until(() -> count(Metric.ENDPOINT_FAILURES_TOTAL) > 0);

    assertThat(device.requestNanos()).isEmpty();
  }
}
