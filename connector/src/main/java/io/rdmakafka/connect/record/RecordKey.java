package io.rdmakafka.connect.record;

import io.rdmakafka.connect.delivery.Delivery;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** What the key of a record that brings none can be. */
public enum RecordKey {
  NONE,
  SENDER,
  CONNECTION,
  IMMEDIATE,
  STREAM,
  ENDPOINT;

  Schema schema() {
    return switch (this) {
      case NONE, SENDER, CONNECTION, ENDPOINT -> Schema.STRING_SCHEMA;
      case IMMEDIATE -> Schema.OPTIONAL_INT64_SCHEMA;
      case STREAM -> Schema.OPTIONAL_STRING_SCHEMA;
    };
  }

  /** Null where the delivery has no such thing. */
  @Nullable Object valueOf(Delivery delivery) {
    return switch (this) {
      case NONE -> null;
      case SENDER -> delivery.origin().ip();
      case CONNECTION -> delivery.origin().ipAndPort();
      case ENDPOINT -> delivery.origin().endpointName();
      case IMMEDIATE ->
          delivery.immediate().isPresent() ? Long.valueOf(delivery.immediate().getAsLong()) : null;
      case STREAM -> delivery.batch() == null ? null : delivery.batch().stream();
    };
  }
}
