package io.rdmakafka.cli.doctor;

import io.rdmakafka.connect.config.Definition;
import io.rdmakafka.connect.config.Settings;
import io.rdmakafka.connect.config.Validation;
import io.rdmakafka.connect.config.Warnings;
import io.rdmakafka.connect.producer.ProducerSettings;
import io.rdmakafka.transport.TransportKind;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;

/**
 * The connector that a host is checked for.
 *
 * @param isGiven whether it comes from a user's file, whose address and ports must then work
 */
record CheckedConfig(Settings settings, int tasks, List<String> warnings, boolean isGiven) {
  private static final String TASKS = "tasks.max";

  static CheckedConfig ofDefaults(TransportKind transport) {
    return new CheckedConfig(
        Settings.of(Map.of(Definition.TOPIC, "any", Definition.TRANSPORT, transport.toString())),
        1,
        List.of(),
        false);
  }

  /** Returns all for which a worker would refuse the connector's own settings. */
  static List<String> problemsIn(Map<String, String> properties) {
    return Validation.of(properties).stream()
        .flatMap(value -> value.errorMessages().stream())
        // Kafka adds this to the real cause, for a value that it could not parse.
        .filter(problem -> !problem.startsWith("Invalid value null for"))
        .distinct()
        .toList();
  }

  /** Throws a {@code ConfigException} for what would keep the connector from starting. */
  static CheckedConfig of(Map<String, String> properties, ProducerSettings producer) {
    int tasks =
        (Integer)
            ConfigDef.parseType(TASKS, properties.getOrDefault(TASKS, "1"), ConfigDef.Type.INT);
    ConfigDef.Range.atLeast(1).ensureValid(TASKS, tasks);
    Settings settings = Settings.of(properties);
    settings.payload().reader(); // Reads the schema files, as only a task otherwise does.
    return new CheckedConfig(
        settings, settings.usefulTasks(tasks), Warnings.in(properties, producer), true);
  }
}
