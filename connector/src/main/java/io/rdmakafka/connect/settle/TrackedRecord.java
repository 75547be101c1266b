package io.rdmakafka.connect.settle;

import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** A record that carries its receipt, since Connect's callbacks return the instance they got. */
public final class TrackedRecord extends SourceRecord {
  private final Receipt receipt;

  public TrackedRecord(
      Receipt receipt,
      Map<String, ?> sourcePartition,
      Map<String, ?> sourceOffset,
      String topic,
      @Nullable Schema keySchema,
      @Nullable Object key,
      byte[] value) {
    super(sourcePartition, sourceOffset, topic, null, keySchema, key, Schema.BYTES_SCHEMA, value);
    this.receipt = receipt;
  }

  public Receipt receipt() {
    return receipt;
  }

  /** By identity: an exactly-once worker keeps pending records as the keys of a hash map. */
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(receipt.sequence());
  }
}
