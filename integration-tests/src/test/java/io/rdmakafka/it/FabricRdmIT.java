package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rdmakafka.testbed.Ports;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Unchanged libfabric programs that send reliable datagrams to a worker. */
class FabricRdmIT extends Cluster {
  private static final int SENDERS = 8;

  /** With a message after each three writes, one sender's are more than its sockets hold. */
  private static final int EACH = 12_000;

  private Pipeline prepareRdm(String provider) throws Exception {
    Pipeline pipeline = prepare(worker, "rdm.json", 1, "rdma.rdm.provider=" + provider);
    pipeline.config.put("rdma.rdm.port", Integer.toString(pipeline.port + 1));
    return pipeline;
  }

  private Program send(Pipeline pipeline, long first, int count, String... sizes) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                Project.ROOT.resolve("native/target/cmake/rdm_sender").toString(),
                pipeline.config.get("rdma.rdm.provider"),
                pipeline.config.get("rdma.rdm.port"),
                Long.toUnsignedString(first),
                Integer.toString(count)));
    command.addAll(List.of(sizes));
    Program sender = site.machine().start("rdm-sender", command);
    closeAfterTest(() -> sender.signal("TERM")); // shm then removes its file
    return sender;
  }

  @Test
  @RunsWhole("rdm.json")
  void eightSendersFloodThroughAFrozenBrokerAndARestart() throws Exception {
    Pipeline pipeline = prepareRdm("tcp");
    pipeline.config.put("rdma.buffer.size", "8192"); // So that no one sender's load fits the pool.
    pipeline.start();
    send(pipeline, -1, 1, "w");
    assertThat(header(pipeline.topic.read(1).get(0), "rdma.immediate"))
        .isEqualTo("18446744073709551615");
    long before = worker.program().residentBytes();

    Program broker = testbed.broker().program();
    broker.signal("STOP");
    try {
      List<Program> senders = new ArrayList<>();
      for (long i = 0; i < SENDERS; i++) {
        senders.add(send(pipeline, i << 32, EACH, "w", "w", "w", "8000"));
      }
      for (Program sender : senders) {
        sender.awaitOutput("blocked");
      }
      // They have 192 MB to send.
      assertThat(worker.program().residentBytes() - before).isLessThan(96 << 20);
    } finally {
      broker.signal("CONT");
    }
    worker.program().awaitWhileRunning("more records", () -> pipeline.topic.size() > 5000);
    worker.api().call("POST", "/connectors/" + pipeline.name + "/tasks/0/restart");

    // A restart may repeat records, and leaves no gap.
    long[] next = new long[SENDERS];
    worker
        .program()
        .awaitWhileRunning(
            "every record",
            () -> {
              while (pipeline.topic.poll(
                      record -> {
                        long immediate = Long.parseLong(header(record, "rdma.immediate"));
                        int sender = (int) (immediate >> 32);
                        long number = (int) immediate;
                        assertThat(number).isLessThanOrEqualTo(next[sender]);
                        assertThat(record.value().length).isEqualTo(number % 4 == 3 ? 8000 : 0);
                        next[sender] = Math.max(next[sender], number + 1);
                      })
                  > 0) {}
              return Arrays.stream(next).allMatch(count -> count == EACH);
            });
  }

  @Test
  void shmKeepsItsNameThroughTheDoctorAndAKilledWorker() throws Exception {
    Pipeline pipeline = prepareRdm("shm");
    String control = Integer.toString(Ports.claim(1));
    pipeline.config.put("rdma.control.port", control);
    assertThat(doctor(pipeline).awaitSuccess()).endsWith("The connector can run here.\n");
    pipeline.start();
    String port = pipeline.config.get("rdma.rdm.port");
    String address = "fi_ns://127.0.0.1:" + port;
    pipeline.awaitLog(address, 1);

    List<String> show =
        List.of("endpoint", "show", "rdm-" + port, "--control=127.0.0.1:" + control);
    JsonNode shown = new ObjectMapper().readTree(testbed.host().startCli(show).awaitSuccess());
    assertThat(shown.findPath("address").asText()).isEqualTo(address);
    doctor(pipeline).awaitEnd();
    send(pipeline, 1, 1, "w");
    assertThat(header(pipeline.topic.read(1).get(0), "rdma.immediate")).isEqualTo("1");

    worker.restart();
    pipeline.awaitLog(address, 2);
    send(pipeline, 2, 1, "w");
    while (!header(pipeline.topic.read(1).get(0), "rdma.immediate").equals("2")) {}
  }

  @Test
  void theDoctorListsTheProvidersOfTheHost() throws Exception {
    Program doctor = doctor(prepareRdm("absent"));

    assertThat(doctor.awaitEnd()).isEqualTo(1);
    assertThat(doctor.output().replaceAll("\\s+", " "))
        .contains("no provider absent", "tcp;ofi_rxm");
  }

  private Program doctor(Pipeline pipeline) throws Exception {
    Path file = newFile();
    new ObjectMapper().writeValue(file.toFile(), pipeline.config);
    return testbed.host().startCli(List.of("doctor", "--config", file.toString()));
  }
}
