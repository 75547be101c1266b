package io.rdmakafka.connect.plain;

import io.rdmakafka.connect.receive.Delivery;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** What a record's key can be. */
public enum RecordKey {
  NONE,
  SENDER,
  CONNECTION,
  IMMEDIATE;

  @Nullable Schema schema() {
    return switch (this) {
      case NONE -> null;
      case SENDER, CONNECTION -> Schema.STRING_SCHEMA;
      case IMMEDIATE -> Schema.OPTIONAL_INT64_SCHEMA;
    };
  }

  @Nullable Object of(Delivery delivery) {
    return switch (this) {
      case NONE -> null;
      case SENDER -> delivery.origin().ip();
      case CONNECTION -> delivery.origin().ipAndPort();
      case IMMEDIATE -> delivery.hasImmediate() ? Long.valueOf(delivery.immediate()) : null;
    };
  }
}
