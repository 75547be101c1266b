package io.rdmakafka.protocol.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.protocol.receiving.Checkpoint;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** The topic, and the stream's stored offset. */
final class Kafka {
  final boolean exactlyOnce;
  final boolean filters;
  Checkpoint stored;

  /** Two senders have run at once. Each may then write the records of their one input. */
  boolean hasSeenRivals;

  private final Set<ByteBuffer> values = new HashSet<>();
  private final Map<UUID, Long> lastWritten = new HashMap<>();

  Kafka(boolean exactlyOnce, boolean filters) {
    this.exactlyOnce = exactlyOnce;
    this.filters = filters;
  }

  void write(byte[] value, Checkpoint offset) {
    boolean isNew = values.add(ByteBuffer.wrap(value));
    Long before = lastWritten.put(offset.incarnation(), offset.sequence());
    if (exactlyOnce) {
      assertThat(before == null || before < offset.sequence()).as("once, and in order").isTrue();
      assertThat(isNew || hasSeenRivals).as("once, also across a resume").isTrue();
      stored = offset;
    }
  }

  boolean has(byte[] value) {
    return values.contains(ByteBuffer.wrap(value));
  }

  boolean drops(byte[] value) {
    return filters && Input.isFilterable(value);
  }

  boolean mayLack(byte[] value) {
    return Input.isRefused(value) || drops(value);
  }
}
