package io.rdmakafka.connect.producer;

import java.util.HashMap;
import java.util.Map;

/**
 * The settings of a task's producer as far as they are known, by the producer's own names.
 *
 * @param overrides those that the connector's config sets
 * @param properties those that the producer has, whoever set them
 * @param isComplete false if the worker's file may set others
 */
public record ProducerSettings(
    Map<String, String> overrides, Map<String, String> properties, boolean isComplete)
    implements UnparsedSettings {
  public static final String IN_CONNECTOR = "producer.override.";
  public static final String IN_WORKER = "producer.";

  public static final String ACKS = "acks";
  public static final String IDEMPOTENCE = "enable.idempotence";
  public static final String IN_FLIGHT = "max.in.flight.requests.per.connection";
  public static final String BATCH_SIZE = "batch.size";
  public static final String BUFFER_MEMORY = "buffer.memory";

  /** Where nothing is known of the worker. */
  public static ProducerSettings of(Map<String, String> connector) {
    Map<String, String> overrides = withPrefix(IN_CONNECTOR, connector);
    return new ProducerSettings(overrides, overrides, false);
  }

  /** Merges the two as Connect does, over its defaults. */
  public static ProducerSettings of(Map<String, String> connector, Map<String, String> worker) {
    Map<String, String> overrides = withPrefix(IN_CONNECTOR, connector);
    Map<String, String> all =
        new HashMap<>(Map.of(ACKS, "all", IDEMPOTENCE, "false", IN_FLIGHT, "1"));
    all.putAll(withPrefix(IN_WORKER, worker));
    all.putAll(overrides);
    if (worker
        .getOrDefault("exactly.once.source.support", "")
        .strip()
        .equalsIgnoreCase("enabled")) {
      all.put(IDEMPOTENCE, "true");
    }
    return new ProducerSettings(overrides, all, true);
  }

  /** Takes what the interceptor was configured with. */
  ProducerSettings completedBy(Map<String, ?> seen) {
    return new ProducerSettings(overrides, withPrefix("", seen), true);
  }

  /** The setting as it stands in the connector's config, or else in the worker's file. */
  public String line(String name) {
    return (overrides.containsKey(name) ? IN_CONNECTOR : IN_WORKER) + name + "=" + text(name);
  }

  /** The values may hold passwords. */
  @Override
  public String toString() {
    return properties.keySet().toString();
  }

  private static Map<String, String> withPrefix(String prefix, Map<String, ?> settings) {
    Map<String, String> found = new HashMap<>();
    settings.forEach(
        (name, value) -> {
          if (name.startsWith(prefix) && value != null) {
            found.put(name.substring(prefix.length()), value.toString());
          }
        });
    return found;
  }
}
