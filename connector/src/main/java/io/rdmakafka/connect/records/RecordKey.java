package io.rdmakafka.connect.records;

import io.rdmakafka.connect.receive.Delivery;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** What the key of a record that brings none can be. */
public enum RecordKey {
  NONE,
  SENDER,
  CONNECTION,
  IMMEDIATE,
  STREAM;

  public @Nullable Schema schema() {
    return switch (this) {
      case NONE -> null;
      case SENDER, CONNECTION -> Schema.STRING_SCHEMA;
      case IMMEDIATE -> Schema.OPTIONAL_INT64_SCHEMA;
      case STREAM -> Schema.OPTIONAL_STRING_SCHEMA;
    };
  }

  public @Nullable Object of(Delivery delivery) {
    return switch (this) {
      case NONE -> null;
      case SENDER -> delivery.origin().ip();
      case CONNECTION -> delivery.origin().ipAndPort();
      case IMMEDIATE -> delivery.hasImmediate() ? Long.valueOf(delivery.immediate()) : null;
      case STREAM -> delivery.batch() == null ? null : delivery.batch().stream();
    };
  }
}
