package io.rdmakafka.connect.stream;

import static io.rdmakafka.connect.config.Definition.ALLOWED_PARTITIONS;
import static io.rdmakafka.connect.config.Definition.ALLOWED_TOPICS;
import static io.rdmakafka.connect.config.Definition.MAX_TIMESTAMP_AHEAD_MS;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmakafka.connect.config.Settings;
import io.rdmakafka.connect.receive.Delivery;
import io.rdmakafka.connect.records.RecordHeader;
import io.rdmakafka.connect.records.RecordKey;
import io.rdmakafka.connect.settle.Receipt;
import io.rdmakafka.connect.settle.TrackedRecord;
import io.rdmakafka.protocol.RecordReader;
import io.rdmakafka.protocol.Records;
import io.rdmakafka.protocol.Text;
import io.rdmakafka.protocol.ViolationException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;

/**
 * Makes Connect's record of a sender's, unless the producer or the broker would refuse it, which
 * would fail the task for every sender.
 */
final class RecordMaker {
  /** Its reason has nothing of the record in it, so that a run of refusals can share one. */
  static final class RefusedException extends Exception {
    private static final long serialVersionUID = 1L;

    final String reason;

    private RefusedException(String reason) {
      super(reason, null, false, false);
      this.reason = reason;
    }
  }

  private static final String TOO_MANY_HEADERS =
      "It has more than " + Records.MAX_HEADERS + " headers.";

  private final String topic;
  private final Map<ByteBuffer, String> allowedTopics = new HashMap<>();
  private final int allowedPartitions;
  private final int maxBytes;
  private final long maxAheadMillis;
  private final RecordKey defaultKey;
  private final List<RecordHeader> ownHeaders;
  private final boolean rawKeys;
  private final boolean rawHeaders;

  final String tooLarge;
  private final String wrongTopic;
  private final String wrongPartition;
  private final String wrongTimestamp;

  RecordMaker(Settings settings) {
    topic = settings.topic();
    Stream.concat(Stream.of(topic), settings.allowedTopics().stream())
        .forEach(name -> allowedTopics.put(UTF_8.encode(name), name));
    allowedPartitions = settings.allowedPartitions();
    maxBytes = settings.recordLimit().bytes();
    maxAheadMillis = settings.maxTimestampAheadMillis();
    defaultKey = settings.key();
    ownHeaders = settings.headers();
    rawKeys = settings.usesByteArrayConverter("key.converter");
    rawHeaders = settings.usesByteArrayConverter("header.converter");

    tooLarge =
        "It is larger than the connector's limit of %d bytes, which comes from %s. See docs/streams.md for the limits to raise."
            .formatted(maxBytes, settings.recordLimit().cause());
    wrongTopic = "It names a topic that is not in the connector's %s.".formatted(ALLOWED_TOPICS);
    wrongPartition =
        "It names a partition that is not below the connector's %s=%d."
            .formatted(ALLOWED_PARTITIONS, allowedPartitions);
    wrongTimestamp =
        "Its timestamp is negative, or more than %s=%d ahead of the worker's clock. Give milliseconds since 1970."
            .formatted(MAX_TIMESTAMP_AHEAD_MS, maxAheadMillis);
  }

  /** Makes the reader's current record, as the receipt's next. */
  TrackedRecord make(RecordReader reader, Delivery delivery, StreamSource source, Receipt receipt)
      throws RefusedException, ViolationException {
    require(reader.size() <= maxBytes, tooLarge);
    RecordReader.Extras extras = reader.extras();
    require(extras.headers().size() <= Records.MAX_HEADERS, TOO_MANY_HEADERS);
    Integer partition = extras.partition();
    require(partition == null || (partition >= 0 && partition < allowedPartitions), wrongPartition);
    Long timestamp = extras.timestamp();
    require(
        timestamp == null
            || (timestamp >= 0 && timestamp - delivery.receivedMicros() / 1000 <= maxAheadMillis),
        wrongTimestamp);
    ByteBuffer key = extras.key();
    TrackedRecord record =
        new TrackedRecord(
            receipt,
            source.offset(receipt.nextSequence()),
            topicOf(extras),
            partition,
            key == null ? defaultKey.schema() : schema(rawKeys),
            key == null
                ? defaultKey.of(delivery)
                : convert(
                    key,
                    rawKeys,
                    "Its key is not UTF-8. For binary keys, set the connector's key.converter to"
                        + " ByteArrayConverter."),
            reader.copyValue(),
            timestamp);
    addHeaders(extras.headers(), record, delivery);
    return record;
  }

  private String topicOf(RecordReader.Extras extras) throws RefusedException {
    String chosen = extras.topic() == null ? topic : allowedTopics.get(extras.topic());
    if (chosen == null) {
      throw new RefusedException(wrongTopic);
    }
    return chosen;
  }

  /** Ours come last, so that a sender's header cannot pass for one of them. */
  private void addHeaders(
      List<RecordReader.Header> headers, TrackedRecord record, Delivery delivery)
      throws RefusedException {
    for (int i = 0; i < headers.size(); i++) {
      ByteBuffer value = headers.get(i).value();
      record
          .headers()
          .add(
              text(headers.get(i).name(), "A header's name is not UTF-8."),
              value == null
                  ? null
                  : convert(
                      value,
                      rawHeaders,
                      "A header's value is not UTF-8. For binary headers, set the connector's"
                          + " header.converter to ByteArrayConverter."),
              value == null ? null : schema(rawHeaders));
    }
    for (int i = 0; i < ownHeaders.size(); i++) {
      ownHeaders.get(i).add(record, delivery);
    }
  }

  private static Schema schema(boolean raw) {
    return raw ? Schema.BYTES_SCHEMA : Schema.STRING_SCHEMA;
  }

  /** ByteArrayConverter takes only bytes, and StringConverter would spoil them. */
  private static Object convert(ByteBuffer bytes, boolean raw, String notText)
      throws RefusedException {
    return raw ? RecordReader.copy(bytes) : text(bytes, notText);
  }

  private static String text(ByteBuffer bytes, String notText) throws RefusedException {
    try {
      return Text.decode(bytes);
    } catch (CharacterCodingException e) {
      throw new RefusedException(notText);
    }
  }

  private static void require(boolean condition, String reason) throws RefusedException {
    if (!condition) {
      throw new RefusedException(reason);
    }
  }
}
