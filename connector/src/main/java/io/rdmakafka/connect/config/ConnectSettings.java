package io.rdmakafka.connect.config;

import io.rdmakafka.connect.producer.ProducerSettings;
import io.rdmakafka.connect.producer.UnparsedSettings;
import io.rdmakafka.connect.record.ConverterInput;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Connect's own settings, as far as a connector's config shows them. Connect validates them, so a
 * malformed one counts as absent here. What only the worker's file sets cannot be seen.
 */
record ConnectSettings(Map<String, String> properties) implements UnparsedSettings {
  static final String PRODUCER = ProducerSettings.IN_CONNECTOR;
  static final String VALUE_CONVERTER = "value.converter";

  boolean namesConverter(String name) {
    return !text(name).isEmpty();
  }

  /** Tells whether a setting names one of Kafka's converters, by class or by Connect's aliases. */
  boolean usesConverter(String name, String converter) {
    return text(name).matches("(org\\.apache\\.kafka\\..*\\.)?(?i:" + converter + ")(converter)?");
  }

  boolean usesAvroConverter() {
    return text(VALUE_CONVERTER).matches("avro|.*avroconverter");
  }

  /** Takes {@code key.converter} or {@code header.converter}. */
  ConverterInput inputOf(String converter) {
    return usesConverter(converter, "ByteArray") ? ConverterInput.BYTES : ConverterInput.TYPED;
  }

  /** A transform may change a record's type and size before the converter sees it. */
  boolean hasTransforms() {
    return !text("transforms").isEmpty();
  }

  /** Tells whether Connect skips the records that it cannot write. */
  boolean toleratesErrors() {
    return text("errors.tolerance").equals("all");
  }

  List<String> transformsWithoutPredicate() {
    return transforms()
        .filter(alias -> text("transforms." + alias + ".predicate").isEmpty())
        .toList();
  }

  /** Tells whether it is, by Kafka's naming, one of those that work on a value's fields. */
  boolean transformsFields(String alias) {
    return text("transforms." + alias + ".type").matches(".*\\$value|.*\\.valuetokey")
        && !text("transforms." + alias + ".type").endsWith(".hoistfield$value");
  }

  Stream<String> transforms() {
    return Arrays.stream(stripped("transforms").split(","))
        .map(String::strip)
        .filter(alias -> !alias.isEmpty());
  }
}
