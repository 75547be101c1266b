package io.rdmakafka.connect;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.DatagramPacket;
import java.net.DatagramSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A real task that takes UDP on loopback. */
class UdpTaskTest {
  private final FakeWorker worker = new FakeWorker();

  @AfterEach
  void stop() {
    worker.close();
  }

  @Test
  void aDatagramIsARecordUnlessItIsLargerThanABuffer() throws Exception {
    worker.start("rdma.udp.ports=" + worker.port);

    try (DatagramSocket socket = new DatagramSocket(0, FakeWorker.LOOPBACK)) {
      for (int size : new int[] {0, 1025, 1024}) {
        socket.send(new DatagramPacket(new byte[size], size, FakeWorker.LOOPBACK, worker.port));
      }
    }

    assertThat(worker.write(2))
        .map(record -> ((byte[]) record.value()).length)
        .containsExactly(0, 1024);
  }
}
