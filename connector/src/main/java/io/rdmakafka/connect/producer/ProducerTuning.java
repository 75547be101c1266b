package io.rdmakafka.connect.producer;

import static io.rdmakafka.connect.producer.ProducerSettings.ACKS;
import static io.rdmakafka.connect.producer.ProducerSettings.BATCH_SIZE;
import static io.rdmakafka.connect.producer.ProducerSettings.BUFFER_MEMORY;
import static io.rdmakafka.connect.producer.ProducerSettings.IDEMPOTENCE;
import static io.rdmakafka.connect.producer.ProducerSettings.IN_CONNECTOR;
import static io.rdmakafka.connect.producer.ProducerSettings.IN_FLIGHT;
import static io.rdmakafka.connect.producer.ProducerSettings.IN_WORKER;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The settings that make Connect's producer fast, and whether a producer lacks them. What a
 * connector's config sets is its owner's choice, which the advice never contradicts.
 */
public record ProducerTuning(ProducerSettings producer) {
  public static final String PROPERTY_LINE = "%s=%s";
  public static final String BATCH_LIMIT =
      "Keep batch.size below the topic's max.message.bytes, which is 1 MiB by default.";

  /** A batch size below this counts as untuned. Kafka's default is 16 KiB. */
  static final int SMALL_BATCH_BYTES = 128 << 10;

  private static final int BATCH_BYTES = 512 << 10;

  /** The files in config/ have these too. */
  static final List<Map.Entry<String, String>> SETTINGS =
      List.of(
          Map.entry(ACKS, "all"),
          Map.entry(IDEMPOTENCE, "true"),
          Map.entry(IN_FLIGHT, "5"),
          Map.entry(BATCH_SIZE, Integer.toString(BATCH_BYTES)),
          Map.entry("send.buffer.bytes", "-1"),
          Map.entry("linger.ms", "5"));

  /** Where the settings are incomplete, this assumes that the worker's file has none. */
  public boolean isLacking() {
    return (mayAdvise(BATCH_SIZE) && isBelow(BATCH_SIZE, SMALL_BATCH_BYTES))
        || (mayAdvise(IN_FLIGHT) && isBelow(IN_FLIGHT, 2));
  }

  /** Takes the format of a line in the connector's config, with places for a name and a value. */
  public List<String> instructions(String connectorLine) {
    List<String> lines = new ArrayList<>(List.of("Add to the connector's config:"));
    lines.addAll(linesToAdd(IN_CONNECTOR, connectorLine));
    lines.add("Or add to the worker's file, for all of its connectors:");
    lines.addAll(linesToAdd(IN_WORKER, PROPERTY_LINE));
    return lines;
  }

  List<String> linesToAdd(String prefix, String format) {
    return SETTINGS.stream()
        .filter(setting -> mayAdvise(setting.getKey()))
        .map(setting -> format.formatted(prefix + setting.getKey(), setting.getValue()))
        .toList();
  }

  /** For the worker's log. */
  String advice() {
    return "The task's producer is not tuned, which can make it several times slower. %s\n%s"
        .formatted(String.join("\n", instructions(PROPERTY_LINE)), BATCH_LIMIT);
  }

  boolean mayAdvise(String name) {
    if (producer.overrides().containsKey(name)) {
      return false;
    }
    return switch (name) {
      // Only idempotence keeps several requests in order, and it needs acks=all and at most five.
      case ACKS, IDEMPOTENCE, IN_FLIGHT ->
          !overrides(ACKS, "0|1")
              && !overrides(IDEMPOTENCE, "false")
              && !overrides(IN_FLIGHT, "[6-9]|\\d\\d+");
      case BATCH_SIZE -> producer.number(BUFFER_MEMORY).orElse(BATCH_BYTES) >= BATCH_BYTES;
      default -> true;
    };
  }

  private boolean overrides(String name, String pattern) {
    return producer.overrides().containsKey(name) && producer.text(name).matches(pattern);
  }

  private boolean isBelow(String name, long least) {
    return producer.text(name).isEmpty() || producer.number(name).orElse(least) < least;
  }
}
