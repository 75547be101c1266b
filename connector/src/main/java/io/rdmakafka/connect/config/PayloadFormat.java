package io.rdmakafka.connect.config;

/** The values of {@code payload.format}, each with one of Kafka's converters that suits it. */
enum PayloadFormat {
  BYTES("converters.ByteArrayConverter"),
  STRING("storage.StringConverter"),
  JSON("json.JsonConverter"),
  AVRO("json.JsonConverter"),
  STRUCT("json.JsonConverter");

  final String converter;

  PayloadFormat(String converter) {
    this.converter = "org.apache.kafka.connect." + converter;
  }

  boolean hasFields() {
    return this != BYTES && this != STRING;
  }
}
