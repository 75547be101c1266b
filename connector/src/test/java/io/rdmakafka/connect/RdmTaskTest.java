package io.rdmakafka.connect;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.ServerSocket;
import java.util.List;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A real task that takes RDM on loopback, and the settings for it. */
class RdmTaskTest {
  private final FakeWorker worker = new FakeWorker();
  private Process sender;

  @AfterEach
  void stop() {
    worker.close();
    if (sender != null) {
      sender.destroy();
    }
  }

  @Test
  void allBitsOfAnImmediateReachTheRecordAlsoThroughTheJournal() throws Exception {
    String port;
    try (ServerSocket free = new ServerSocket(0, 1, FakeWorker.LOOPBACK)) {
      port = Integer.toString(free.getLocalPort());
    }
    String settings =
        "rdma.sender.kinds= record.key=immediate record.headers=immediate"
            + " record.topic.immediate.bits=63:0"
            + " record.topic.immediate.table=18446744073709551615=ones rdma.rdm.port="
            + port;
    worker.start(settings);

    sender =
        new ProcessBuilder(
                "../native/target/cmake/rdm_sender",
                "tcp;ofi_rxm",
                port,
                "18446744073709551614",
                "3",
                "5",
                "w")
            .start();
    assertImmediates(worker.poll(3));

    worker.start(settings);
    assertImmediates(worker.write(3));
  }

  private static void assertImmediates(List<SourceRecord> records) {
    assertThat(records).map(SourceRecord::key).containsExactly(-2L, -1L, 0L);
    assertThat(records)
        .map(record -> record.headers().lastWithName("rdma.immediate").value().toString())
        .containsExactly("18446744073709551614", "18446744073709551615", "0");
    assertThat(records).map(SourceRecord::topic).containsExactly("t", "ones", "t");
    assertThat(records).map(record -> ((byte[]) record.value()).length).containsExactly(5, 0, 5);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "rdma.rdm.provider=Sockets | no flow control",
        "rdma.rdm.provider=sockets;ofi_rxm | no flow control",
        "rdma.rdm.provider=^tcp | as fi_info shows it",
        "rdma.allowed.senders=127.0.0.1 | cannot be kept",
        "rdma.listen.port=7471 tasks.max=2 | Task 1 listens on port 7472",
        "rdma.sequence.field=payload+0:u8 | cannot be told apart",
        "rdma.transport=verbs | rdma.transport=fabric"
      })
  void aConfigThatCannotBeKeptIsRefused(String change, String reason) {
    assertThat(
            new RdmaSourceConnector()
                .validate(worker.config("rdma.rdm.port=7472 " + change))
                .configValues())
        .flatMap(value -> value.errorMessages())
        .anyMatch(message -> message.contains(reason));
  }
}
