package io.rdmakafka.sender;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmakafka.protocol.Records;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What becomes one Kafka record. Each {@code with} method returns a new one. The value is not
 * copied until it is sent, and its array is free again when that call returns.
 */
public final class StreamRecord {
  private static final byte[] NO_FIELDS = {};
  private static final int MAX_BYTES = 1 << 30;
  private static final int MAX_HEADER_NAME_BYTES = 65_535;

  final byte[] fields;
  final byte @Nullable [] value;
  final int start;
  final int length;

  private StreamRecord(byte[] fields, byte @Nullable [] value, int start, int length) {
    if (length > MAX_BYTES - fields.length) {
      throw new IllegalArgumentException("No connector takes a record of more than 1 GiB.");
    }
    this.fields = fields;
    this.value = value;
    this.start = start;
    this.length = length;
  }

  public static StreamRecord of(byte[] value) {
    return of(value, 0, value.length);
  }

  public static StreamRecord of(byte[] value, int start, int length) {
    Objects.checkFromIndexSize(start, length, value.length);
    return new StreamRecord(NO_FIELDS, value, start, length);
  }

  /** A record with a null value, which deletes its key from a compacted topic. */
  public static StreamRecord tombstone() {
    return new StreamRecord(NO_FIELDS, null, 0, 0);
  }

  public StreamRecord withKey(String key) {
    return withKey(key.getBytes(UTF_8));
  }

  /** Bytes that are not UTF-8 need ByteArrayConverter as the connector's {@code key.converter}. */
  public StreamRecord withKey(byte[] key) {
    return with(Records.withKey(fields, key));
  }

  public StreamRecord withHeader(String name, String value) {
    return withHeader(name, value.getBytes(UTF_8));
  }

  /**
   * Bytes that are not UTF-8 need ByteArrayConverter as the connector's {@code header.converter}.
   */
  public StreamRecord withHeader(String name, byte @Nullable [] value) {
    byte[] nameBytes = name.getBytes(UTF_8);
    if (nameBytes.length > MAX_HEADER_NAME_BYTES) {
      throw new IllegalArgumentException("A header's name can have up to 65,535 bytes.");
    }
    return with(Records.withHeader(fields, nameBytes, value));
  }

  /** In milliseconds since 1970. By default, the time at which the worker writes the record. */
  public StreamRecord withTimestamp(long millis) {
    return with(Records.withTimestamp(fields, millis));
  }

  /** The connector must list it in {@code rdma.allowed.topics}. */
  public StreamRecord withTopic(String topic) {
    return with(Records.withTopic(fields, topic.getBytes(UTF_8)));
  }

  /** It must be below the connector's {@code rdma.allowed.partitions}. */
  public StreamRecord withPartition(int partition) {
    return with(Records.withPartition(fields, partition));
  }

  int encodedLength() {
    return Records.HEADER_BYTES + fields.length + length;
  }

  private StreamRecord with(byte[] moreFields) {
    return new StreamRecord(moreFields, value, start, length);
  }
}
