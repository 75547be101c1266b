package io.rdmakafka.connect.producer;

import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * The producer that Connect made for a task, as far as our interceptor and its JMX metrics show it.
 * Any thread may call it.
 */
public final class TaskProducer {
  private static final String CLIENT_ID = "client.id";

  private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
  private final @Nullable RdmaProducerInterceptor interceptor;
  private final ProducerSettings knownSettings;
  private final @Nullable ObjectName metrics;
  private final @Nullable ObjectName errorMetrics;

  /** False for an id from the config, under which other producers may count and fail too. */
  private final boolean hasOwnId;

  /** Takes the connector's config. Call it in the task's {@code start()}. */
  public TaskProducer(Map<String, String> properties, int taskIndex) {
    ProducerSettings own = ProducerSettings.of(properties);
    String chosenId = own.overrides().get(CLIENT_ID);
    String clientId =
        Objects.requireNonNullElse(
            chosenId, "connector-producer-" + properties.get("name") + "-" + taskIndex);
    Map<String, String> known = new HashMap<>(Map.of(CLIENT_ID, clientId));
    // Other connectors may have the same id, but not all the same settings. Connect replaces two.
    own.overrides()
        .forEach(
            (name, value) -> {
              if (chosenId != null && !name.matches("transactional.id|enable.idempotence")) {
                known.put(name, value);
              }
            });
    interceptor = RdmaProducerInterceptor.claim(known);
    knownSettings = interceptor == null ? own : own.completedBy(interceptor.settings());
    metrics = find("producer-metrics", Map.of("client-id", clientId));
    errorMetrics =
        find(
            "task-error-metrics",
            Map.of("connector", properties.getOrDefault("name", ""), "task", "" + taskIndex));
    hasOwnId = chosenId == null;
  }

  /** Null without the interceptor. */
  public @Nullable Map<String, Object> settings() {
    return interceptor == null ? null : interceptor.settings();
  }

  /** Without the interceptor, only those that the connector's config sets. */
  public ProducerSettings knownSettings() {
    return knownSettings;
  }

  boolean hasOwnMetrics() {
    return hasMetrics() && hasOwnId;
  }

  boolean hasMetrics() {
    return metrics != null;
  }

  /** The cause and the fix if Kafka has refused a record, or null. */
  @Nullable String refusal() {
    if (interceptor == null && hasOwnId && count(metrics, "record-error-total") > 0) {
      return "Kafka refused a record, and the worker's log says why. Usually it is larger than"
          + " the topic's max.message.bytes, has no key though cleanup.policy is compact, or"
          + " has a timestamp outside the topic's bounds. Change the topic, or the record.";
    }
    Exception error = interceptor == null || !hasOwnId ? null : interceptor.firstError();
    return error instanceof RecordTooLargeException
            || error instanceof InvalidRecordException
            || error instanceof InvalidTimestampException
            || error instanceof InvalidTopicException
            || error instanceof TopicAuthorizationException
        ? "Kafka refused a record: " + error + " Change the topic or its ACLs, or the record."
        : null;
  }

  /** Tells whether Kafka has refused a record for something else than its content. */
  boolean isDenied() {
    return interceptor != null && interceptor.firstError() instanceof TopicAuthorizationException;
  }

  /** Tells whether a transform or a converter has thrown, on a record's way to the producer. */
  boolean hasFailedToConvert() {
    return count(errorMetrics, "total-record-errors") > 0;
  }

  /** How often the producer has split a batch that a broker found too large. */
  long splits() {
    return count(metrics, "batch-split-total");
  }

  long responses() {
    return count(metrics, "response-total");
  }

  /** Tells whether it holds any batch that Kafka has not answered. */
  boolean hasBatches() {
    return count(metrics, "buffer-available-bytes") < count(metrics, "buffer-total-bytes");
  }

  /** What its batches take of buffer.memory. 0 while a thread waits, which holds a part too. */
  long bytesInUse() {
    long total = count(metrics, "buffer-total-bytes");
    long available =
        count(metrics, "waiting-threads") > 0 ? 0 : count(metrics, "buffer-available-bytes");
    return available == 0 ? 0 : total - available;
  }

  /** The largest batch, or record before compression, of the last half minute or more. */
  long largestSent() {
    return Math.max(count(metrics, "batch-size-max"), count(metrics, "record-size-max"));
  }

  private long count(@Nullable ObjectName bean, String attribute) {
    try {
      return bean == null ? 0 : ((Number) server.getAttribute(bean, attribute)).longValue();
    } catch (JMException producerIsClosed) {
      return 0;
    }
  }

  /** Kafka quotes an id only if it has special characters. */
  private @Nullable ObjectName find(String type, Map<String, String> ids) {
    return server.queryNames(null, null).stream()
        .filter(name -> type.equals(name.getKeyProperty("type")))
        .filter(
            name ->
                ids.entrySet().stream()
                    .allMatch(
                        id ->
                            Stream.of(id.getValue(), ObjectName.quote(id.getValue()))
                                .anyMatch(form -> form.equals(name.getKeyProperty(id.getKey())))))
        .findFirst()
        .orElse(null);
  }
}
