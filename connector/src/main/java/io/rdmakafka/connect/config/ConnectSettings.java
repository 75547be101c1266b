package io.rdmakafka.connect.config;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;

/**
 * Connect's own settings, as far as a connector's config shows them. Connect validates them, so a
 * malformed one counts as absent here. What only the worker's file sets cannot be seen.
 */
record ConnectSettings(Map<String, String> properties) {
  static final String PRODUCER = "producer.override.";

  /** In lower case, and empty if absent. */
  String text(String name) {
    String value = properties.get(name);
    return value == null ? "" : value.strip().toLowerCase(Locale.ROOT);
  }

  OptionalLong number(String name) {
    String text = text(name);
    return text.matches("\\d{1,18}") ? OptionalLong.of(Long.parseLong(text)) : OptionalLong.empty();
  }

  /** Tells whether a setting names one of Kafka's converters, by class or by Connect's aliases. */
  boolean usesConverter(String name, String converter) {
    return text(name).matches("(org\\.apache\\.kafka\\..*\\.)?(?i:" + converter + ")(converter)?");
  }

  /** A transform may change a record's type and size before the converter sees it. */
  boolean hasTransforms() {
    return !text("transforms").isEmpty();
  }

  /** Tells whether Connect skips the records that it cannot write. */
  boolean toleratesErrors() {
    return text("errors.tolerance").equals("all");
  }

  /** Of Kafka's own transforms, only Filter drops records. Any other might. */
  boolean mayFilter() {
    return hasTransforms()
        && Arrays.stream(String.valueOf(properties.get("transforms")).split(","))
            .map(alias -> text("transforms." + alias.strip() + ".type"))
            .anyMatch(
                type ->
                    !type.matches("org\\.apache\\.kafka\\.connect\\.transforms\\.(?!filter).*"));
  }
}
