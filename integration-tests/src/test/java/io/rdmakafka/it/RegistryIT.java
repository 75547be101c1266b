package io.rdmakafka.it;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.sender.DeliveryReport;
import io.rdmakafka.sender.DeliveryReport.Outcome;
import io.rdmakafka.sender.StreamRecord;
import io.rdmakafka.sender.StreamSender;
import io.rdmakafka.testbed.Ports;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Wait;
import io.rdmakafka.testbed.Worker;
import io.rdmakafka.testbed.load.Readings;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A real worker and a real schema registry, on fabric. */
class RegistryIT extends Cluster {
  private static final String URL = "payload.avro.registry.url=";
  private static final String WAITING = "senders wait for the schema registry";
  private static final int COUNT = 60;

  private Apicurio registry;

  /** Apicurio's converter has no manifest of plugins, so the worker has to scan its jars. */
  @Override
  Worker.Launch mainWorker() {
    String path =
        testbed.folder().resolve("plugins") + "," + Path.of("target/converters").toAbsolutePath();
    return new Worker.Launch(
        "worker-standalone.properties",
        Map.of("plugin.discovery", "only_scan", "plugin.path", path),
        false,
        List.of());
  }

  @BeforeAll
  void startRegistry() throws Exception {
    registry = new Apicurio(testbed.host(), Ports.claim(1));
  }

  private static String recordOf(String name, String field, String type) {
    return """
    {"type":"record","name":"%s","fields":[{"name":"%s","type":"%s"}]}\
    """
        .formatted(name, field, type);
  }

  private static byte[] framed(int id, byte[] datum) {
    return ByteBuffer.allocate(5 + datum.length).put((byte) 0).putInt(id).put(datum).array();
  }

  private static DeliveryReport reportOf(Future<DeliveryReport> report) throws Exception {
    return report.get(Wait.TIMEOUT.toSeconds(), SECONDS);
  }

  private static DeliveryReport sendOne(Pipeline pipeline, byte[] payload) throws Exception {
    try (StreamSender sender = pipeline.sender("s").connect()) {
      return reportOf(sender.send(StreamRecord.of(payload)));
    }
  }

  /** Prepares a connector that looks ids up, and writes JSON. */
  private Pipeline lookingUp(String... changes) throws Exception {
    Pipeline pipeline = prepare(worker, "avro.json", 1, changes);
    pipeline.config.put("payload.avro.encoding", "confluent");
    pipeline.config.putIfAbsent("payload.avro.registry.url", registry.confluentUrl());
    List.of("payload.avro.schema", "record.key.field", "record.timestamp.field")
        .forEach(pipeline.config::remove);
    return pipeline;
  }

  @Test
  void anIdIsLookedUpWithItsReferences() throws Exception {
    registry.register("a.Inner", recordOf("a.Inner", "n", "int"));
    registry.register("a.Middle", recordOf("a.Middle", "inner", "a.Inner"), "a.Inner");
    int id = registry.register("outer", recordOf("Outer", "middle", "a.Middle"), "a.Middle");
    Pipeline pipeline = lookingUp().start();

    assertThat(sendOne(pipeline, framed(id, new byte[] {14})).outcome())
        .isEqualTo(Outcome.COMMITTED);

    assertThat(text(pipeline.topic.read(1).get(0).value()))
        .isEqualTo("{\"middle\":{\"inner\":{\"n\":7}}}");
  }

  @Test
  void anUnknownIdIsABadPayloadAndTheStreamGoesOn() throws Exception {
    int known = registry.register("known", recordOf("Known", "n", "int"));
    Pipeline pipeline = lookingUp().start();

    try (StreamSender sender = pipeline.sender("s").connect()) {
      for (int unknown : new int[] {999_999, 0xFFFFFFFF}) {
        DeliveryReport report =
            reportOf(sender.send(StreamRecord.of(framed(unknown, new byte[1]))));
        assertThat(report.outcome()).isEqualTo(Outcome.REFUSED);
        assertThat(report.reason())
            .contains("no schema with the id " + Integer.toUnsignedLong(unknown));
      }
      sender.send(StreamRecord.of(framed(known, new byte[] {2})), report -> {});
    }

    assertThat(text(pipeline.topic.read(1).get(0).value())).isEqualTo("{\"n\":1}");
  }

  @Test
  void aWrongPathHoldsAStreamUntilItIsCorrected() throws Exception {
    int id = registry.register("held", recordOf("Held", "n", "int"));
    Pipeline pipeline = lookingUp(URL + registry.ownUrl()).start();

    try (StreamSender sender = pipeline.sender("s").connect()) {
      sender.send(StreamRecord.of(framed(id, new byte[] {2})), report -> {});
      String warning = pipeline.awaitLog(WAITING, 1);
      pipeline.update("payload.avro.registry.url", registry.confluentUrl());
      assertThat(warning).contains("status 404", "Check the path");
    }

    assertThat(text(pipeline.topic.read(1).get(0).value())).isEqualTo("{\"n\":1}");
  }

  @Test
  void sendersWaitThroughAFrozenRegistryAndLoseNothing() throws Exception {
    int plainId = registry.register("plain", recordOf("Plain", "p", "int"));
    int streamId = registry.register("stream", recordOf("Stream", "s", "int"));
    Pipeline pipeline =
        lookingUp(
                "payload.avro.registry.timeout.ms=1000",
                "rdma.buffer.count=16",
                "rdma.buffer.size=256")
            .start();
    byte[][] messages =
        IntStream.range(0, COUNT)
            .mapToObj(n -> framed(plainId, new byte[] {(byte) (2 * n)}))
            .toArray(byte[][]::new);

    try (StreamSender stream = pipeline.sender("s").connect()) {
      List<Future<DeliveryReport>> reports = new ArrayList<>();
      Program plain;
      registry.program.signal("STOP");
      try {
        plain = pipeline.send(0, List.of("--whole-file"), messages);
        // Only the plain sender can have caused it.
        assertThat(pipeline.awaitLog(WAITING, 1)).contains("within 1000 ms");
        for (int n = 0; n < COUNT; n++) {
          reports.add(stream.send(StreamRecord.of(framed(streamId, new byte[] {(byte) (2 * n)}))));
        }
        assertThat(pipeline.topic.size()).isZero();
        assertThat(reports).noneMatch(Future::isDone);
      } finally {
        registry.program.signal("CONT");
      }
      plain.awaitSuccess();
    }

    List<String> values =
        pipeline.topic.read(2 * COUNT).stream().map(r -> text(r.value())).toList();
    for (String field : List.of("p", "s")) {
      assertThat(values)
          .filteredOn(value -> value.contains(field))
          .isEqualTo(
              IntStream.range(0, COUNT).mapToObj(n -> "{\"" + field + "\":" + n + "}").toList());
    }
    assertThat(pipeline.logLines("answers again")).hasSize(1);
  }

  @Test
  void aSendersSchemaIsRegisteredOnceAnAbsentRegistryHasStarted() throws Exception {
    int port = Ports.claim(1);
    Pipeline pipeline =
        prepare(
                worker,
                "avro-unchanged.json",
                1,
                URL + Apicurio.confluentUrl(port),
                "topic:message.timestamp.type=CreateTime")
            .start();

    Apicurio late;
    try (StreamSender sender = pipeline.sender("s").connect()) {
      for (int n = 0; n < COUNT; n++) {
        sender.send(StreamRecord.of(Readings.AVRO.payload(n)), report -> {});
      }
      assertThat(pipeline.awaitLog(WAITING, 1)).contains("Connection refused");
      late = new Apicurio(testbed.host(), port);
      closeAfterTest(late.program::kill);
      sender.flush(Wait.TIMEOUT);
    }

    for (ConsumerRecord<byte[], byte[]> record : pipeline.topic.read(COUNT)) {
      byte[] value = record.value();
      assertThat(Arrays.copyOfRange(value, 5, value.length))
          .isEqualTo(Readings.AVRO.payload(record.offset()));
      assertThat(late.read(record)).isEqualTo(Readings.AVRO.text(record.offset()));
      assertThat(text(record.key())).isEqualTo("probe-17");
      assertThat(record.timestamp()).isEqualTo(1_700_000_000_000L);
    }
    String stored =
        late.get("/subjects/" + pipeline.name + "-value/versions/1").get("schema").asText();
    assertThat(new Schema.Parser().parse(stored))
        .isEqualTo(new Schema.Parser().parse(pipeline.config.get("payload.avro.schema")));
  }

  @Test
  void aSchemaThatBreaksItsSubjectsCompatibilityIsABadPayload() throws Exception {
    Pipeline pipeline = prepare(worker, "avro-unchanged.json", 1, URL + registry.confluentUrl());
    String subject = pipeline.name + "-value";
    registry.register(subject, recordOf("Reading", "sequence", "string"));
    registry.requireBackwardCompatibility(subject);

    DeliveryReport report = sendOne(pipeline.start(), Readings.AVRO.payload(7));

    assertThat(report.outcome()).isEqualTo(Outcome.REFUSED);
    assertThat(report.reason()).contains("not compatible with the subject " + subject);
  }

  @Test
  void apicuriosConverterWritesWhatTheRegistryCanRead() throws Exception {
    Pipeline pipeline =
        prepare(
            worker,
            "avro-registry.json",
            1,
            "value.converter.apicurio.registry.url=" + registry.ownUrl());

    sendOne(pipeline.start(), Readings.AVRO.payload(7));

    assertThat(registry.read(pipeline.topic.read(1).get(0))).isEqualTo(Readings.AVRO.text(7));
  }
}
