package io.rdmakafka.connect.settle;

import java.util.AbstractMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** A record that carries its receipt, since Connect's callbacks return the instance they got. */
public final class TrackedRecord extends SourceRecord {
  /** Connect reads only the few that it stores, so the map is made when it does. */
  private static final class Offset extends AbstractMap<String, Object> {
    private final Source source;
    private final long sequence;

    Offset(Source source, long sequence) {
      this.source = source;
      this.sequence = sequence;
    }

    @Override
    public Set<Map.Entry<String, Object>> entrySet() {
      return source.offset(sequence).entrySet();
    }
  }

  private final Receipt receipt;
  private final long sequence;

  /** Makes the receipt's next record. */
  public TrackedRecord(
      Receipt receipt,
      String topic,
      @Nullable Integer partition,
      SchemaAndValue key,
      SchemaAndValue value,
      @Nullable Long timestamp) {
    super(
        receipt.source.partition(),
        new Offset(receipt.source, receipt.nextSequence()),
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
