package io.rdmakafka.connect.producer;

import static io.rdmakafka.connect.producer.ProducerSettings.IN_CONNECTOR;
import static io.rdmakafka.connect.producer.ProducerSettings.IN_WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProducerTuningTest {
  private static final String STRIMZI = "../config/deploy/strimzi/connect.yaml";
  private static final ProducerTuning ALL = new ProducerTuning(ProducerSettings.of(Map.of()));

  private static List<Path> shipped(String suffix) throws IOException {
    try (Stream<Path> files = Files.list(Path.of("../config"))) {
      List<Path> found = files.filter(file -> file.toString().endsWith(suffix)).toList();
      assertThat(found).isNotEmpty();
      return Stream.concat(found.stream(), Stream.of(Path.of(STRIMZI))).toList();
    }
  }

  /** Gives a line of JSON or YAML as that of a properties file. */
  private static List<String> lines(Path file) throws IOException {
    return Files.readAllLines(file).stream()
        .map(line -> line.replaceAll("[\", ]", "").replace(':', '='))
        .toList();
  }

  private static Map<String, String> settings(String prefix, String pairs) {
    Map<String, String> settings = new HashMap<>();
    pairs
        .replace("FLIGHT", ProducerSettings.IN_FLIGHT)
        .replace(' ', '\n')
        .lines()
        .map(pair -> pair.split("=", 2))
        .forEach(pair -> settings.put(prefix + pair[0], pair[1]));
    return settings;
  }

  @Test
  void everyShippedWorkerHasTheTuningAndNoOtherProducerSetting() throws IOException {
    for (Path file : shipped(".properties")) {
      assertThat(lines(file))
          .as(file.toString())
          .filteredOn(line -> line.startsWith(IN_WORKER) && !line.startsWith(IN_CONNECTOR))
          .isEqualTo(ALL.linesToAdd(IN_WORKER, ProducerTuning.PROPERTY_LINE));
    }
  }

  @Test
  void everyShippedConnectorHasTheTuningThoughItNeedNotLinger() throws IOException {
    for (Path file : shipped(".json")) {
      assertThat(lines(file))
          .as(file.toString())
          .map(line -> line.replace("linger.ms=0", "linger.ms=5"))
          .containsAll(ALL.linesToAdd(IN_CONNECTOR, ProducerTuning.PROPERTY_LINE));
    }
  }

  @Test
  void theManualGivesTheSameLines() throws IOException {
    assertThat(Files.readAllLines(Path.of("../docs/sizing.md")))
        .containsSequence(ALL.linesToAdd(IN_WORKER, ProducerTuning.PROPERTY_LINE));
  }

  @ParameterizedTest
  @CsvSource({
    "'', '', true",
    "'', batch.size=524288, true",
    "'', FLIGHT=5 batch.size=16384, true",
    "'', FLIGHT=5 Batch.Size=524288, true",
    "'', FLIGHT=5 batch.size=131072, false",
    "'', FLIGHT=5 batch.size=${env:BATCH}, false",
    "FLIGHT=5, batch.size=524288, false",
    "FLIGHT=1 batch.size=1000, '', false",
    "acks=1 batch.size=524288, '', false"
  })
  void aProducerLacksWhatNeitherFileSets(String connector, String worker, boolean lacking) {
    ProducerSettings producer =
        ProducerSettings.of(settings(IN_CONNECTOR, connector), settings(IN_WORKER, worker));

    assertThat(new ProducerTuning(producer).isLacking()).isEqualTo(lacking);
  }

  @ParameterizedTest
  @CsvSource({
    "acks=1, batch.size send.buffer.bytes linger.ms",
    "FLIGHT=10, batch.size send.buffer.bytes linger.ms",
    "enable.idempotence=FALSE linger.ms=0, batch.size send.buffer.bytes",
    "FLIGHT=2 buffer.memory=200000, acks enable.idempotence send.buffer.bytes linger.ms"
  })
  void theAdviceNeverClashesWithTheConnectorsOwnSettings(String connector, String advised) {
    ProducerTuning tuning =
        new ProducerTuning(ProducerSettings.of(settings(IN_CONNECTOR, connector)));

    assertThat(tuning.linesToAdd("", "%s")).containsExactly(advised.split(" "));
  }

  @Test
  void exactlyOnceMakesAnyProducerIdempotent() {
    ProducerSettings producer =
        ProducerSettings.of(
            settings(IN_CONNECTOR, "enable.idempotence=false"),
            Map.of("exactly.once.source.support", "Enabled "));

    assertThat(producer.text(ProducerSettings.IDEMPOTENCE)).isEqualTo("true");
  }
}
