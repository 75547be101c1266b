package io.rdmakafka.connect.record;

import io.rdmakafka.connect.commit.TrackedRecord;
import io.rdmakafka.connect.delivery.Delivery;
import io.rdmakafka.connect.payload.DecodedPayload;
import java.util.List;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** The key and the headers that the connector gives a record, in the form that converters take. */
public record RecordFields(
    RecordKey key,
    List<RecordHeader> headers,
    ConverterInput keyInput,
    ConverterInput headerInput) {

  /** The payload's key field takes the place of {@code record.key}. */
  public SchemaAndValue keyOf(DecodedPayload content, Delivery delivery) {
    SchemaAndValue field = content.key();
    if (field != null) {
      return keyInput.ofOwn(field.schema(), field.value());
    }
    // A typed key keeps its 64 bits and its one type, which LongConverter needs.
    Object value = key.valueOf(delivery);
    return keyInput == ConverterInput.BYTES
        ? unsigned(keyInput, key.schema(), value)
        : keyInput.ofOwn(key.schema(), value);
  }

  /**
   * Adds the configured headers.
   *
   * @param place a stream's sequence, or the byte of a plain message at which the payload's framing
   *     begins
   * @param part which of the payload's records it is
   */
  public void addHeaders(TrackedRecord record, Delivery delivery, long place, int part) {
    for (int i = 0; i < headers.size(); i++) {
      RecordHeader header = headers.get(i);
      Object value = header.valueOf(delivery, place, part);
      if (value != null) {
        record.headers().add(header.headerName, unsigned(headerInput, header.schema, value));
      }
    }
  }

  /** Connect has no unsigned type, so an immediate whose highest bit is set becomes text. */
  private static SchemaAndValue unsigned(
      ConverterInput input, Schema schema, @Nullable Object value) {
    return value instanceof Long number && number < 0
        ? input.ofOwn(Schema.STRING_SCHEMA, Long.toUnsignedString(number))
        : input.ofOwn(schema, value);
  }
}
