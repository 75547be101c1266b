package io.rdmakafka.protocol;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Encodes records: the lengths of the fields and of the value, and then those two. */
public final class Records {
  public static final int MAX_HEADERS = 1000;
  public static final int HEADER_BYTES = 8;

  static final int NULL_VALUE = -1;
  static final int KEY = 1;
  static final int HEADER = 2;
  static final int NULL_HEADER = 3;
  static final int TIMESTAMP = 4;
  static final int TOPIC = 5;
  static final int PARTITION = 6;

  private Records() {}

  public static byte[] withKey(byte[] fields, byte[] key) {
    return extend(fields, KEY, key.length).put(key).array();
  }

  /** The name may have up to 65,535 bytes. */
  public static byte[] withHeader(byte[] fields, byte[] name, byte @Nullable [] value) {
    return value == null
        ? extend(fields, NULL_HEADER, name.length).put(name).array()
        : extend(fields, HEADER, 2 + name.length + value.length)
            .putShort((short) name.length)
            .put(name)
            .put(value)
            .array();
  }

  public static byte[] withTimestamp(byte[] fields, long millis) {
    return extend(fields, TIMESTAMP, Long.BYTES).putLong(millis).array();
  }

  public static byte[] withTopic(byte[] fields, byte[] topic) {
    return extend(fields, TOPIC, topic.length).put(topic).array();
  }

  public static byte[] withPartition(byte[] fields, int partition) {
    return extend(fields, PARTITION, Integer.BYTES).putInt(partition).array();
  }

  /** Writes a record into a little-endian buffer. A null value has a length of 0. */
  public static void write(
      byte[] fields, byte @Nullable [] value, int start, int length, ByteBuffer out, int at) {
    out.putInt(at, fields.length).putInt(at + 4, value == null ? NULL_VALUE : length);
    if (fields.length > 0) {
      out.put(at + HEADER_BYTES, fields);
    }
    if (value != null) {
      out.put(at + HEADER_BYTES + fields.length, value, start, length);
    }
  }

  /** The whole length of a record that {@link #write} wrote. */
  public static int lengthAt(ByteBuffer bytes, int at) {
    return HEADER_BYTES + bytes.getInt(at) + Math.max(0, bytes.getInt(at + 4));
  }

  private static ByteBuffer extend(byte[] fields, int tag, int length) {
    byte[] longer = Arrays.copyOf(fields, fields.length + TaggedFields.HEADER_BYTES + length);
    return TaggedFields.begin(
        ByteBuffer.wrap(longer).order(LITTLE_ENDIAN).position(fields.length), tag, length);
  }
}
