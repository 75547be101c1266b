package io.rdmakafka.connect.plain;

import java.util.Map;
import java.util.UUID;
import org.apache.kafka.connect.storage.OffsetStorageReader;

/**
 * The stored form of one task's progress: partition {@code {"task": i}}, offset {@code {"run": id,
 * "sequence": n}}. Plain senders cannot replay, so nothing resumes from it. The run id keeps an
 * earlier run's offset from settling this run's records.
 */
public final class PlainOffsets {
  private static final String RUN = "run";
  private static final String SEQUENCE = "sequence";

  private final Map<String, Integer> partition;
  private final String run = UUID.randomUUID().toString();

  public PlainOffsets(int taskIndex) {
    this.partition = Map.of("task", taskIndex);
  }

  Map<String, ?> partition() {
    return partition;
  }

  Map<String, ?> offset(long sequence) {
    return Map.of(RUN, run, SEQUENCE, sequence);
  }

  /** Returns 0 if the store has nothing from this run. Blocks while Kafka is away. */
  public long storedSequence(OffsetStorageReader store) {
    Map<String, Object> offset = store.offset(partition);
    return offset != null && run.equals(offset.get(RUN)) && offset.get(SEQUENCE) instanceof Number n
        ? n.longValue()
        : 0;
  }
}
