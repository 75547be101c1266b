package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Worker;
import io.rdmakafka.testbed.load.Load;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The fabric transport on loopback, and what does not depend on the transport. */
class FabricIT extends DeliveryContract {
  private static final String UNTUNED = "producer is not tuned";

  private JsonNode validate(Map<String, String> config) throws Exception {
    config.put("name", "validated");
    return worker
        .api()
        .call("PUT", "/connector-plugins/RdmaSourceConnector/config/validate", config);
  }

  @Test
  void theValidateEndpointReportsConflicts() throws Exception {
    Map<String, String> config = Project.connectorConfig(Project.config("verbs.json"));
    config.putAll(Map.of("rdma.buffer.count", "4", "rdma.max.connections", "5", "rdma.typo", "1"));

    JsonNode result = validate(config);

    assertThat(result.get("error_count").asInt()).isEqualTo(2);
    assertThat(result.toString()).contains("a buffer of its own", "has no setting");
  }

  @Test
  void aBufferThatTheProducerCouldNotSendIsRefusedAtCreation() throws Exception {
    Pipeline pipeline = prepare(worker, "verbs.json", 1, "rdma.buffer.size=1048576");

    assertThatThrownBy(() -> worker.api().create(pipeline.name, pipeline.config))
        .hasMessageContainingAll("rdma.buffer.size=1048576", "producer.override.max.request.size");
  }

  @Test
  void theLargestBufferThatPassesValidationReallyFits() throws Exception {
    int size = 1024 * 1024 - 2048;
    prepare(worker, "keyed.json", 1, "rdma.buffer.count=4", "rdma.buffer.size=" + size)
        .start()
        .pass(new Load(1, 8, size));
  }

  @Test
  void aStandaloneWorkerRunsItAndAnUntunedTaskSaysSo() throws Exception {
    // Kafka's default, as on a worker whose file is not ours.
    Map<String, String> untuned = Map.of("producer.batch.size", "16384");
    Worker standalone =
        startExtraWorker(
            new Worker.Launch("worker-standalone.properties", untuned, false, List.of()));

    Pipeline tunedByItself = prepare(standalone, "fabric.json", 1).start();
    tunedByItself.pass(new Load(2, 5_000, 100));
    assertThat(tunedByItself.logLines(UNTUNED)).isEmpty();

    for (String removed : List.of("producer.override.", "producer.override.batch.size")) {
      Pipeline pipeline = prepare(standalone, "fabric.json", 1);
      pipeline.config.keySet().removeIf(name -> name.startsWith(removed));
      pipeline.start().pass(new Load(1, 5_000, 1024));

      pipeline.awaitLog("producer.batch.size=524288", 1);
      assertThat(pipeline.logLines(UNTUNED)).hasSize(1);
      assertThat(pipeline.logLines("producer.override.batch.size=524288")).hasSize(1);
    }
  }

  @Test
  void aShippedWorkerTunesAConnectorWithoutOverridesEvenForATopicOfSmallBatches() throws Exception {
    for (int limit : List.of(1_000_000, 100_000)) {
      Pipeline pipeline = prepare(worker, "fabric.json", 1, "topic:max.message.bytes=" + limit);
      pipeline.config.keySet().removeIf(name -> name.startsWith("producer.override."));

      pipeline.start().pass(Load.ofStreams(1, 5_000, 1024));

      assertThat(pipeline.logLines(UNTUNED)).isEmpty();
    }
  }

  @Test
  void theFirstRecordIsWrittenBeforeTheProducerGetsOthers() throws Exception {
    Load load = new Load(1, 3, 100);
    Pipeline pipeline =
        prepare(worker, "fabric.json", 1, "producer.override.linger.ms=500").start();
    pipeline.pause();
    Program sender = pipeline.start(load);
    sender.awaitWhileRunning("all to arrive", () -> Load.sent(sender) == load.count());

    pipeline.order("resume");

    // The broker gives all records of a batch the same time.
    List<Long> times = pipeline.topic.read(3).stream().map(record -> record.timestamp()).toList();
    assertThat(times.get(0)).isLessThan(times.get(1));
    assertThat(times.get(1)).isEqualTo(times.get(2));
    sender.awaitSuccess();
  }
}
