package io.rdmakafka.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rdmakafka.connect.config.Settings;
import io.rdmakafka.connect.config.SocketQueue;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A real task that takes UDP on loopback. Groups need a network, so the guest tests them. */
class UdpTaskTest {
  private static final MBeanServer JMX = ManagementFactory.getPlatformMBeanServer();
  private static final String LOCAL = "127.0.0.1";
  private static final String HOLD = " rdma.hold.ms=60000";
  private static final String NO_ROOM = "endpoint-dropped-no-room-total";

  /** Several times what the pool and the socket's queue hold. */
  private static final int FLOOD = 10_000;

  private final FakeWorker worker = new FakeWorker();
  private final FakeWorker other = new FakeWorker();
  private final String onPort = "rdma.udp.ports=" + worker.port;

  @AfterEach
  void stop() {
    worker.close();
    other.close();
  }

  private void send(String from, String to, byte[] payload) throws IOException {
    try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getByName(from))) {
      socket.send(
          new DatagramPacket(payload, payload.length, InetAddress.getByName(to), worker.port));
    }
  }

  private void sendNumbers(String from, IntStream numbers) throws IOException {
    for (int number : numbers.toArray()) {
      send(from, LOCAL, ByteBuffer.allocate(4).putInt(number).array());
    }
  }

  private List<Integer> writeNumbers(int count) throws InterruptedException {
    return worker.write(count).stream()
        .map(record -> ByteBuffer.wrap((byte[]) record.value()).getInt())
        .toList();
  }

  private static long metric(String name) throws JMException {
    return (Long)
        JMX.getAttribute(new ObjectName("io.rdmakafka:type=task-metrics,connector=c,task=0"), name);
  }

  private static long lost() throws JMException {
    ObjectName bean = new ObjectName("io.rdmakafka:type=worker-metrics,version=unpackaged");
    return ((Number) JMX.getAttribute(bean, "messages-lost-total")).longValue();
  }

  private static void awaitMetric(String name, long value) {
    await().untilAsserted(() -> assertThat(metric(name)).as(name).isEqualTo(value));
  }

  @Test
  void aDatagramIsARecordUnlessItIsLargerThanABuffer() throws Exception {
    worker.start(onPort);
    // More than there are buffers, so that each must come back.
    for (int i = 0; i < 20; i++) {
      send(LOCAL, LOCAL, new byte[1025]);
    }
    send(LOCAL, LOCAL, new byte[0]);
    send(LOCAL, LOCAL, new byte[1024]);

    assertThat(worker.write(2))
        .map(record -> ((byte[]) record.value()).length)
        .containsExactly(0, 1024);
    awaitMetric("endpoint-dropped-oversized-total", 20);
  }

  @ParameterizedTest
  @CsvSource({
    "'', 127.0.0.1, 65507",
    "127.0.0.2:, 127.0.0.2, 65507",
    "[::1]:, 0:0:0:0:0:0:0:1, 65527"
  })
  void theLargestDatagramFitsADefaultBuffer(String place, String ip, int size) throws Exception {
    worker.start(
        "rdma.buffer.size=69632 record.headers=sender rdma.udp.ports=" + place + worker.port);
    byte[] payload = new byte[size];
    new Random(size).nextBytes(payload);

    send(ip, ip, payload);

    SourceRecord record = worker.write(1).get(0);
    assertThat(record.value()).isEqualTo(payload);
    assertThat(record.headers().lastWithName("rdma.sender").value()).isEqualTo(ip);
  }

  @Test
  void theAllowListKnowsBothKindsOfSenderOnOneSocket() throws Exception {
    worker.start("rdma.allowed.senders=127.0.0.2,::1 rdma.udp.ports=[::]:" + worker.port);

    sendNumbers(LOCAL, IntStream.range(0, 20));
    sendNumbers("127.0.0.2", IntStream.of(20));
    send("::1", "::1", new byte[] {0, 0, 0, 21});

    assertThat(writeNumbers(2)).containsExactlyInAnyOrder(20, 21);
    awaitMetric("endpoint-dropped-denied-total", 20);
  }

  @Test
  void gapsAreCountedForEachSender() throws Exception {
    worker.start(onPort + " rdma.sequence.field=payload+0:be32");

    sendNumbers(LOCAL, IntStream.of(7, 8));
    sendNumbers("127.0.0.2", IntStream.of(500));
    send(LOCAL, LOCAL, new byte[3]);
    sendNumbers(LOCAL, IntStream.of(12));

    assertThat(writeNumbers(4)).containsExactlyInAnyOrder(7, 8, 500, 12);
    awaitMetric("sequence-missing-total", 3);
    awaitMetric("endpoint-dropped-malformed-total", 1);
  }

  @Test
  void dropsBehindTheLastDatagramAreCounted() throws Exception {
    worker.start(onPort);
    sendNumbers(LOCAL, IntStream.range(0, FLOOD));
    await().until(() -> metric(NO_ROOM) > 0);

    int[] written = {0};
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofNanos(1))
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              while (written[0] < metric("messages-received-total")) {
                written[0] += worker.write(1).size();
              }
              return written[0] + metric(NO_ROOM) >= FLOOD;
            });

    assertThat(written[0] + metric(NO_ROOM)).isEqualTo(FLOOD);
  }

  @Test
  void whatAStopLeavesInTheSocketIsCountedAndTheRestIsJournalled() throws Exception {
    worker.start(onPort);
    long lostBefore = lost();
    sendNumbers(LOCAL, IntStream.range(0, 100));
    worker.poll(1);

    worker.start(onPort);
    int kept = (int) (100 - (lost() - lostBefore));
    sendNumbers(LOCAL, IntStream.of(-1));

    assertThat(kept).isBetween(1, 4 * 16);
    assertThat(writeNumbers(kept + 1))
        .isEqualTo(IntStream.concat(IntStream.range(0, kept), IntStream.of(-1)).boxed().toList());
  }

  @Test
  void aSenderThatBeginsBetweenTwoTasksLosesNothing() throws Exception {
    worker.start(onPort + HOLD);
    worker.close();
    sendNumbers(LOCAL, IntStream.range(0, 50));
    worker.start(onPort + HOLD);
    sendNumbers(LOCAL, IntStream.range(50, 100));
    await().until(() -> !worker.pollsNothing());

    worker.start(onPort);

    assertThat(writeNumbers(100)).isEqualTo(IntStream.range(0, 100).boxed().toList());
    assertThat(metric(NO_ROOM)).isZero();
  }

  @Test
  void twoTasksWithOnePortNumberAreHeldApart() throws Exception {
    String both =
        "rdma.udp.ports=127.0.0.1:%1$d,127.0.0.2:%1$d task.count=2".formatted(worker.port);
    String second = both + " task.index=1 rdma.listen.port=" + (other.port - 1);
    worker.start(both + HOLD);
    other.start(second + HOLD);
    worker.close();
    other.close();
    send(LOCAL, "127.0.0.2", new byte[] {7});

    worker.start(both);

    // The second task's receiver closes as soon as it misses this.
    assertThat(System.getProperties())
        .containsKey("io.rdmakafka.hold.udp." + worker.port + ".127.0.0.2");
    other.start(second);
    assertThat(other.write(1).get(0).value()).isEqualTo(new byte[] {7});
  }

  @Test
  void aConnectorOnAnotherAddressLeavesAHeldPortAlone() throws Exception {
    worker.start(onPort + HOLD);
    worker.close();

    other.start("name=other rdma.udp.ports=127.0.0.2:" + worker.port);

    assertThat(System.getProperties())
        .containsKey("io.rdmakafka.hold.udp." + worker.port + ".127.0.0.1");
    worker.start(onPort);
  }

  @Test
  void aHeldPortGoesToAnotherConnector() throws Exception {
    worker.start(onPort + HOLD);
    worker.close();
    other.start(onPort + " name=other");
    send(LOCAL, LOCAL, new byte[] {7});
    assertThat(other.write(1).get(0).value()).isEqualTo(new byte[] {7});
  }

  @Test
  void aPortThatDoesNotOpenNamesTheSetting() throws Exception {
    try (DatagramSocket taken = new DatagramSocket(0, FakeWorker.LOOPBACK)) {
      assertThatThrownBy(() -> worker.start("rdma.udp.ports=" + taken.getLocalPort()))
          .hasMessageContainingAll(
              "rdma.udp.ports", taken.getLocalPort() + " on 127.0.0.1 is taken");
    }
    assertThatThrownBy(() -> worker.start("rdma.udp.ports=[2001:db8::9]:9000"))
        .hasMessageContainingAll("rdma.udp.ports", "not an address of this host");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 | from 1 to 65535
          65536 | from 1 to 65535
          239.1.2.3 | IP:PORT
          detector:9000 | detector
          ::1:9000 | [2001:db8::1]
          9000,9000 | twice
          9000 rdma.sequence.field=immediate[7:0] | UDP has no immediate
          """)
  void aWrongConfigIsExplained(String ports, String message) {
    assertThatThrownBy(() -> worker.start("rdma.udp.ports=" + ports))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message);
  }

  @Test
  void theSocketsQueueIsComparedWithTheHostsLimit() throws Exception {
    int limit = Integer.parseInt(Files.readAllLines(Path.of("/proc/sys/net/core/rmem_max")).get(0));
    int asked = 1 << 29;
    Map<String, String> config =
        worker.config(onPort + " rdma.buffer.count=8192 rdma.buffer.size=65536");

    assertThat(SocketQueue.onThisHost(Settings.of(config).devices()))
        .contains(new SocketQueue(asked, Math.min(asked, limit)));
    assertThat(RdmaSourceConnectorTest.warningsIn(config))
        .filteredOn(warning -> warning.endsWith("sysctl -w net.core.rmem_max=" + asked))
        .hasSize(limit < asked / 2 ? 1 : 0);
    assertThat(new SocketQueue(1 << 20, 212_992).describe())
        .contains("1024 KiB", "208 KiB", "rmem_max=1048576");
    assertThat(new SocketQueue(1 << 20, 1 << 19).describe()).doesNotContain("sysctl");
  }
}
