package io.rdmakafka.connect.settle;

import java.util.Map;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** A record that carries its receipt, since Connect's callbacks return the instance they got. */
public final class TrackedRecord extends SourceRecord {
  private final Receipt receipt;
  private final long sequence;

  /** Makes the receipt's next record. */
  public TrackedRecord(
      Receipt receipt,
      Map<String, ?> sourceOffset,
      String topic,
      @Nullable Integer partition,
      SchemaAndValue key,
      SchemaAndValue value,
      @Nullable Long timestamp) {
    super(
        receipt.source.partition(),
        sourceOffset,
        topic,
        partition,
        key.schema(),
        key.value(),
        value.schema(),
        value.value(),
        timestamp);
    this.receipt = receipt;
    this.sequence = receipt.nextSequence();
  }

  public Receipt receipt() {
    return receipt;
  }

  /** The record's number in its source. */
  public long sequence() {
    return sequence;
  }

  /** By identity: an exactly-once worker keeps pending records as the keys of a hash map. */
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(receipt) + (int) sequence;
  }
}
