package io.rdmakafka.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rdmakafka.connect.config.Settings;
import io.rdmakafka.connect.offset.PlainOffsets;
import io.rdmakafka.connect.offset.StreamOffsets;
import io.rdmakafka.protocol.receiving.Checkpoint;
import io.rdmakafka.sender.StreamException;
import io.rdmakafka.sender.StreamRecord;
import io.rdmakafka.sender.StreamSender;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The offsets and configs that workers of an earlier release have stored still open whole. */
class StoredFormatsTest {
  private static final Path FORMAT_1 = Path.of("src/test/resources/stored/format-1");

  /** Connect gives every stored integer back as a Long. */
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_LONG_FOR_INTS);

  @AutoClose private final FakeWorker worker = new FakeWorker();

  private static Map<Map<String, ?>, Map<String, ?>> offsets() throws IOException {
    TypeReference<Map<String, Object>> flat = new TypeReference<>() {};
    Map<Map<String, ?>, Map<String, ?>> offsets = new HashMap<>();
    for (JsonNode entry : JSON.readTree(FORMAT_1.resolve("offsets.json").toFile()).get("offsets")) {
      offsets.put(
          JSON.convertValue(entry.get("partition"), flat),
          JSON.convertValue(entry.get("offset"), flat));
    }
    return offsets;
  }

  private static Map<String, String> config(Path file) throws IOException {
    return JSON.convertValue(JSON.readTree(file.toFile()).get("config"), new TypeReference<>() {});
  }

  private static List<Path> filesIn(String folder) throws IOException {
    try (Stream<Path> files = Files.walk(FORMAT_1.resolve(folder))) {
      return files.filter(Files::isRegularFile).sorted().toList();
    }
  }

  static List<Path> configs() throws IOException {
    return filesIn("configs");
  }

  static List<Path> refusedConfigs() throws IOException {
    return filesIn("configs/refused");
  }

  /** A FakeWorker answers every look-up with its whole store, so it gets one stream's offset. */
  private void startWithOffsetOf(String stream) throws IOException {
    Map<String, ?> partition = StreamOffsets.partition(stream);
    worker.store.put(partition, offsets().get(partition));
    worker.start("");
  }

  @ParameterizedTest
  @CsvSource({
    "unlabelled,  1, 15bcf9de-b313-4618-ba69-46bf69961a3a, '',        3, 0, false",
    "labelled,    1, c19b8ed0-0e40-4b45-980e-88317c2fccdc, größe.csv, 5, 0, false",
    "doubtful,    1, 46055c94-425d-474d-9938-6e6d5fed13a1, input,     4, 2, false",
    "lossy,       1, 3a9e695e-7419-4bfc-b880-19844f13dd96, input,     2, 0, true",
    "rewound,     1,                                     , input,     4, 0, false",
    "set-by-hand, 0,                                     ,      ,     7, 0, false"
  })
  void aStreamsOffsetIsReadWhole(
      String stream,
      long epoch,
      UUID incarnation,
      String label,
      long sequence,
      long doubt,
      boolean lossy)
      throws IOException {
    assertThat(StreamOffsets.read(offsets().get(StreamOffsets.partition(stream))))
        .isEqualTo(new Checkpoint(epoch, incarnation, label, sequence, doubt, lossy));
  }

  @ParameterizedTest
  @CsvSource({
    "labelled, größe.csv, 5, 0",
    "doubtful, input, 4, 2",
    "rewound, input, 4, 0",
    "set-by-hand, any, 7, 0"
  })
  void aStreamResumesAfterIt(String stream, String label, long sequence, long doubt)
      throws Exception {
    startWithOffsetOf(stream);

    try (StreamSender sender = worker.sender(stream).label(label).resume(true).connect()) {
      sender.send(StreamRecord.of(new byte[1]), report -> {});
      long next = StreamOffsets.read(worker.write(1).get(0).sourceOffset()).sequence();

      assertThat(sender.resumedAfter()).isEqualTo(sequence);
      assertThat(sender.lastDoubtful()).isEqualTo(doubt);
      assertThat(next).isEqualTo(sequence + 1);
    }
  }

  @Test
  void aLossyOffsetIsStillNotResumed() throws IOException {
    startWithOffsetOf("lossy");

    assertThatThrownBy(() -> worker.sender("lossy").resume(true).connect())
        .isInstanceOf(StreamException.class)
        .hasMessageContaining("errors.tolerance");
  }

  @Test
  void aPlainOffsetSettlesNothingOfALaterRun() throws IOException {
    Map<String, ?> offset = offsets().get(Map.of("task", 0L));

    assertThat(new PlainOffsets(0).partition()).isEqualTo(Map.of("task", 0));
    assertThat(new PlainOffsets(0).offset(1)).containsOnlyKeys(offset.keySet());
    assertThat(new PlainOffsets(0).sequenceIn(offset)).isZero();
  }

  @Test
  void anOperatorCanWriteThemAllBack() throws IOException {
    assertThat(new RdmaSourceConnector().alterOffsets(Map.of(), offsets())).isTrue();
  }

  @ParameterizedTest
  @MethodSource("configs")
  void theConnectorAndItsTaskStartWithoutValidation(Path file) throws IOException {
    RdmaSourceConnector connector = new RdmaSourceConnector();
    connector.start(config(file));
    Map<String, String> config = connector.taskConfigs(1).get(0);
    // A task does this with its config before it needs a card.
    RdmaSourceConnectorTest.warningsIn(config);
    if (!Settings.of(config).devices().specs().isEmpty()) {
      return;
    }

    config.put("name", "c");
    config.put("rdma.transport", "fabric");
    config.put("rdma.listen.address", "127.0.0.1");
    config.put("rdma.listen.port", Integer.toString(worker.port));
    RdmaSourceTask task = new RdmaSourceTask();
    task.initialize(
        FakeWorker.answering(
            SourceTaskContext.class,
            () -> FakeWorker.answering(OffsetStorageReader.class, Map::of)));
    try {
      task.start(config);
    } finally {
      task.stop();
    }
  }

  @ParameterizedTest
  @MethodSource("refusedConfigs")
  void whatValidationNowRefusesIsAWarningAtTheStart(Path file) throws IOException {
    List<String> problems =
        new RdmaSourceConnector()
            .validate(config(file)).configValues().stream()
                .flatMap(value -> value.errorMessages().stream())
                .toList();

    assertThat(problems).isNotEmpty();
    assertThat(String.join("\n", RdmaSourceConnectorTest.warningsIn(config(file))))
        .contains(problems);
  }
}
