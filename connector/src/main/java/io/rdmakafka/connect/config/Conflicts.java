package io.rdmakafka.connect.config;

import static io.rdmakafka.connect.config.ConnectSettings.PRODUCER;
import static io.rdmakafka.connect.config.Definition.BUFFER_COUNT;
import static io.rdmakafka.connect.config.Definition.BUFFER_SIZE;
import static io.rdmakafka.connect.config.Definition.LISTEN_ADDRESS;
import static io.rdmakafka.connect.config.Definition.LISTEN_PORT;
import static io.rdmakafka.connect.config.Definition.MAX_CONNECTIONS;
import static io.rdmakafka.connect.config.Definition.PAYLOAD_FORMAT;
import static io.rdmakafka.connect.config.Definition.RECORD_KEY;

import io.rdmakafka.connect.plain.RecordKey;
import io.rdmakafka.transport.TransportKind;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Finds settings that are each valid, but cannot work together. */
public final class Conflicts {
  /** More than a record's key, our headers and the batch's framing take together. */
  private static final int RECORD_OVERHEAD = 1024;

  private final Settings settings;
  private final ConnectSettings connect;
  private final Map<String, String> found = new TreeMap<>();

  private Conflicts(Map<String, String> properties) {
    settings = new Settings(properties);
    connect = new ConnectSettings(properties);
  }

  /** Returns the problems by the name of the setting to change. Each must be valid alone. */
  public static Map<String, String> in(Map<String, String> properties) {
    Conflicts conflicts = new Conflicts(properties);
    conflicts.checkNames(properties.keySet());
    conflicts.checkListening();
    conflicts.checkPool();
    conflicts.checkConverters();
    conflicts.checkRecordSize();
    return conflicts.found;
  }

  /** A misspelt setting would otherwise be ignored in silence. */
  private void checkNames(Set<String> names) {
    Set<String> known = Definition.create().names();
    for (String name : names) {
      if (name.matches("(?is)(rdma|payload|record)\\..*") && !known.contains(name)) {
        add(
            name,
            "This connector has no setting %s. See docs/settings.md for the names."
                .formatted(name.replaceAll("\\p{Cntrl}", "?")));
      }
    }
  }

  private void checkListening() {
    long tasks = connect.number("tasks.max").orElse(1);
    if (settings.listenPort() + tasks - 1 > 65535) {
      add(
          LISTEN_PORT,
          "%d tasks from %s=%d would pass port 65535. Lower the port or tasks.max."
              .formatted(tasks, LISTEN_PORT, settings.listenPort()));
    }
    if (settings.transport() == TransportKind.VERBS
        && settings.listenAddress() instanceof AddressPattern.Exact exact
        && exact.address().isAnyLocalAddress()) {
      add(
          LISTEN_ADDRESS,
          "On verbs, a task's pool belongs to one device, so %s cannot be a wildcard. Leave it out, or give an address, an interface name or a CIDR block."
              .formatted(LISTEN_ADDRESS));
    }
  }

  private void checkPool() {
    if (settings.poolBytes() > Integer.MAX_VALUE) {
      add(
          BUFFER_COUNT,
          "%s=%d times %s=%d is %d MiB, but a task's pool must stay below 2 GiB. Lower either, and use more tasks."
              .formatted(
                  BUFFER_COUNT,
                  settings.bufferCount(),
                  BUFFER_SIZE,
                  settings.bufferSize(),
                  settings.poolBytes() >> 20));
    }
    if (settings.maxConnections() > settings.bufferCount()) {
      add(
          MAX_CONNECTIONS,
          "%s=%d is more than %s=%d, but each connection needs a buffer of its own. Lower the first or raise the second."
              .formatted(
                  MAX_CONNECTIONS,
                  settings.maxConnections(),
                  BUFFER_COUNT,
                  settings.bufferCount()));
    }
  }

  private void checkConverters() {
    if (connect.hasTransforms()) {
      return;
    }
    if (connect.usesConverter("value.converter", "String")) {
      add(
          PAYLOAD_FORMAT,
          "StringConverter would write each payload's Java identity in place of its bytes. Set"
              + " value.converter=org.apache.kafka.connect.converters.ByteArrayConverter.");
    }
    if (settings.key() != RecordKey.NONE && connect.usesConverter("key.converter", "ByteArray")) {
      add(
          RECORD_KEY,
          "%s=%s makes keys that are not bytes, which ByteArrayConverter refuses. Set key.converter=org.apache.kafka.connect.storage.StringConverter."
              .formatted(RECORD_KEY, Choice.word(settings.key())));
    }
  }

  /** A record that the producer refuses fails the task, and a plain sender cannot replay. */
  private void checkRecordSize() {
    checkLimit(PRODUCER + "max.request.size", 1024 * 1024);
    checkLimit(PRODUCER + "buffer.memory", 32 * 1024 * 1024);
    checkLimit("topic.creation.default.max.message.bytes", Long.MAX_VALUE);
  }

  private void checkLimit(String name, long kafkaDefault) {
    // A worker's default converter writes JSON, in which bytes are base64.
    boolean raw = connect.usesConverter("value.converter", "ByteArray");
    long needed = (raw ? settings.bufferSize() : settings.bufferSize() * 4L / 3) + RECORD_OVERHEAD;
    long limit = connect.number(name).orElse(kafkaDefault);
    if (needed > limit) {
      add(
          BUFFER_SIZE,
          "A message of %s=%d makes a record of up to %d bytes%s, but %s is %d. Set that and the topic's max.message.bytes to %d or more, or lower the buffer size."
              .formatted(
                  BUFFER_SIZE,
                  settings.bufferSize(),
                  needed,
                  raw ? "" : " (as base64, unless value.converter is ByteArrayConverter)",
                  name,
                  limit,
                  needed));
    }
  }

  private void add(String name, String problem) {
    found.merge(name, problem, (first, second) -> first + " " + second);
  }
}
