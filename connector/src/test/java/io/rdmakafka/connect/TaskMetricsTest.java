package io.rdmakafka.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rdmakafka.sender.StreamException;
import io.rdmakafka.sender.StreamRecord;
import io.rdmakafka.sender.StreamSender;
import io.rdmakafka.transport.PlainSender;
import io.rdmakafka.transport.TransportException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Reads a real task's metrics as an operator does, through JMX. */
class TaskMetricsTest {
  private static final MBeanServer JMX = ManagementFactory.getPlatformMBeanServer();
  private static final String BEAN = "io.rdmakafka:type=task-metrics,connector=c,task=0";

  @AutoClose private final FakeWorker worker = new FakeWorker();

  private static Map<String, Long> metrics() throws JMException {
    ObjectName bean = new ObjectName(BEAN);
    Map<String, Long> values = new TreeMap<>();
    for (MBeanAttributeInfo attribute : JMX.getMBeanInfo(bean).getAttributes()) {
      values.put(attribute.getName(), (Long) JMX.getAttribute(bean, attribute.getName()));
    }
    return values;
  }

  /** Takes {@code name=value} pairs. */
  private static void awaitMetrics(String pairs) {
    await()
        .untilAsserted(
            () ->
                assertThat(metrics().entrySet()).map(Object::toString).contains(pairs.split(" ")));
  }

  private static void send(PlainSender sender, int messages, int bytes) throws Exception {
    for (int i = 0; i < messages; i++) {
      sender.send(new byte[bytes], 0, bytes);
    }
    sender.push();
  }

  @Test
  void aSharedBufferCountsOnceAndAsFilledWhileOneOfItsMessagesWaitsForAPoll() throws Exception {
    String config = "rdma.buffer.count=4 rdma.max.connections=1 rdma.hold.ms=60000";
    worker.start(config);
    try (PlainSender sender = worker.plainSender()) {
      send(sender, 2, 10);
      sender.flush();
      worker.poll(2);
      awaitMetrics("buffers-filled=0 buffers-awaiting-commit=1");

      send(sender, 1, 10);
      sender.flush();
      awaitMetrics("buffers-filled=1 buffers-awaiting-commit=0");
      worker.poll(1);
      awaitMetrics("buffers-filled=0 buffers-awaiting-commit=1");

      worker.start(config + " rdma.hold.ms=0");
      awaitMetrics("buffers-filled=1 buffers-awaiting-commit=0");
      worker.write(3);
      awaitMetrics("buffers-filled=0 buffers-awaiting-commit=0");
    }
  }

  @Test
  void aLargePoolOfEmptyMessagesCannotFillTheHeap() throws Exception {
    worker.start(
        "rdma.buffer.count=1200 rdma.buffer.size=69632 rdma.max.connections=1"
            + " rdma.journal.dir=none");
    try (PlainSender sender = worker.plainSender()) {
      // The first 250,000 fill 916 buffers, and each later one keeps its own.
      send(sender, 250_400, 0);

      awaitMetrics("buffers-filled=1200 messages-received-total=250284");
    }
  }

  @Test
  void buffersAreFollowedThroughTheirStates() throws Exception {
    worker.start("rdma.buffer.count=4 rdma.buffer.size=64 rdma.max.connections=1");
    awaitMetrics("buffers-free=4 buffers-posted=0 connections=0");

    try (PlainSender sender = worker.plainSender()) {
      send(sender, 4, 10);
      sender.flush();
      awaitMetrics(
          "buffers-free=0 buffers-posted=0 buffers-filled=4 buffers-awaiting-commit=0 connections=1"
              + " messages-received-total=4 bytes-received-total=40 drain-batch-sum=4");
      await()
          .until(
              () ->
                  metrics().get("out-of-buffers-ms-total") > 0 && metrics().get("stalled-ms") > 0);

      List<SourceRecord> records = worker.poll(4);
      awaitMetrics(
          "buffers-filled=0 buffers-awaiting-commit=4 records-polled-total=4"
              + " records-written-total=0 commit-latency-ms-le-inf=0");

      records.forEach(worker::commit);
      awaitMetrics(
          "buffers-awaiting-commit=0 records-written-total=4 commit-latency-ms-le-inf=4"
              + " commit-latency-ms-le-1=0 stalled-ms=0");
      assertThat(metrics().get("buffers-posted")).isPositive();
    }
    awaitMetrics("buffers-free=4 connections=0 connections-opened-total=1");
  }

  @Test
  void eachKindOfTroubleHasItsCounter() throws Exception {
    worker.start("rdma.max.connections=1 payload.format=json rdma.max.record.bytes=9");
    try (PlainSender first = worker.plainSender()) {
      assertThatThrownBy(worker::plainSender).isInstanceOf(TransportException.class);
      send(first, 1, 2000);
      awaitMetrics(
          "connections-refused-full-total=1 connections-dropped-oversized-total=1 connections=0");
    }
    try (StreamSender sender = worker.sender("s").connect()) {
      worker.pollFor(sender.send(StreamRecord.of(new byte[] {'{'})));
      worker.pollFor(sender.send(StreamRecord.of(new byte[10])));
      awaitMetrics("bad-payloads-total=1 records-refused-total=1");
    }

    worker.start("rdma.secret=right");
    assertThatThrownBy(worker::plainSender).isInstanceOf(TransportException.class);
    assertThatThrownBy(() -> worker.sender("s").secret("wrong").connect())
        .isInstanceOf(StreamException.class);
    awaitMetrics("connections-refused-denied-total=2 connections-refused-full-total=0");
  }

  @Test
  void aTaskHasOneBeanWhateverItIsCalledAndTakesItAway() throws Exception {
    ObjectName all = new ObjectName("io.rdmakafka:type=task-metrics,*");
    worker.start("name=a,b:\"*");
    assertThat(JMX.queryNames(all, null))
        .singleElement()
        .satisfies(
            bean ->
                assertThat(ObjectName.unquote(bean.getKeyProperty("connector")))
                    .isEqualTo("a,b:\"*"));

    worker.close();
    assertThat(JMX.queryNames(all, null)).isEmpty();
  }

  @Test
  void theManualListsExactlyTheMetricsThatExist() throws Exception {
    worker.start("");
    String manual =
        Files.readString(Path.of(System.getProperty("root.dir"), "docs", "operations.md"));
    String table = manual.substring(manual.indexOf("| Metric |")).split("\n\n", 2)[0];

    assertThat(
            Pattern.compile("(?m)^\\| (`.*?`) \\|")
                .matcher(table)
                .results()
                .flatMap(row -> Arrays.stream(row.group(1).replace("`", "").split(", "))))
        .hasSameElementsAs(
            metrics().keySet().stream().map(name -> name.replaceFirst("-le-.*", "-le-N")).toList());
  }
}
