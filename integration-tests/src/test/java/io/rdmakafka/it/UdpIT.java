package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.JvmMetrics;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Wait;
import io.rdmakafka.testbed.Worker;
import io.rdmakafka.testbed.load.Datagrams;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Floods of UDP through a real worker, in which each datagram is in Kafka or counted. */
class UdpIT extends Cluster {
  private static final int SIZE = 16;
  private static final int RATE = 200_000;

  private JvmMetrics jvm;

  /** With all of its heap resident from the start, the process grows only by what is outside it. */
  @Override
  Worker.Launch mainWorker() {
    return new Worker.Launch(
        "worker-distributed.properties",
        Worker.LONG_TIMEOUTS,
        true,
        List.of("env", "JDK_JAVA_OPTIONS=-XX:+AlwaysPreTouch"));
  }

  @BeforeEach
  void connect() throws IOException {
    jvm = closeAfterTest(worker.jvmMetrics());
  }

  private Pipeline startSmallPool() throws Exception {
    Pipeline pipeline =
        prepare(
            worker,
            "udp.json",
            1,
            "rdma.buffer.count=2048",
            "rdma.buffer.size=64",
            "rdma.sequence.field=payload+4:be64");
    pipeline.config.put("rdma.udp.ports", Integer.toString(pipeline.port));
    return pipeline.start();
  }

  private void send(Pipeline pipeline, int sender, long count) throws Exception {
    pipeline.track(Datagrams.start(site, pipeline.port, sender, count, SIZE, RATE)).awaitSuccess();
  }

  private long dropped(Pipeline pipeline) throws IOException {
    return jvm.ofTasks(pipeline.name, "endpoint-dropped-no-room-total");
  }

  private void awaitAccountOf(Pipeline pipeline, long sent) throws Exception {
    Wait.until(
        "each datagram to be in Kafka or counted",
        () -> pipeline.topic.size() + dropped(pipeline) >= sent);
    assertThat(pipeline.topic.size() + dropped(pipeline)).isEqualTo(sent);
  }

  @Test
  void throughAFrozenBrokerReceivedPlusDroppedEqualsSent() throws Exception {
    Pipeline pipeline = startSmallPool();
    send(pipeline, 0, 100);
    awaitAccountOf(pipeline, 100);

    Program broker = testbed.broker().program();
    broker.signal("STOP");
    try {
      send(pipeline, 1, 100_000);
      Wait.until("drops to show during the outage", () -> dropped(pipeline) > 90_000);
    } finally {
      broker.signal("CONT");
    }
    send(pipeline, 2, 20_000);

    awaitAccountOf(pipeline, 120_100);
    Datagrams.verify(pipeline.topic, 120_100 - dropped(pipeline), SIZE);
    assertThat(pipeline.logLines("dropped")).anyMatch(line -> line.contains("net.core.rmem_max"));
  }

  @Test
  @LongRun
  void twentyMillionPacketsPassThroughASmallPoolInFixedMemory() throws Exception {
    int batch = 2_000_000;
    Pipeline pipeline = startSmallPool();
    send(pipeline, 0, batch);
    awaitAccountOf(pipeline, batch);
    long heap = jvm.liveHeap();
    long resident = worker.program().residentBytes();

    for (int sender = 1; pipeline.topic.size() < 20_000_000; sender++) {
      assertThat(sender).as("batches sent, of which too little arrives").isLessThan(100);
      send(pipeline, sender, batch);
      awaitAccountOf(pipeline, (sender + 1L) * batch);
    }

    // One byte of heap for each packet would show, or four outside it.
    assertThat(jvm.liveHeap() - heap).isLessThan(16 << 20);
    assertThat(worker.program().residentBytes() - resident).isLessThan(64 << 20);
    Datagrams.verify(pipeline.topic, pipeline.topic.size(), SIZE);
  }
}
