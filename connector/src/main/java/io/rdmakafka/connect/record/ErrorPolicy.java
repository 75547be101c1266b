package io.rdmakafka.connect.record;

import io.rdmakafka.connect.commit.TrackedRecord;
import io.rdmakafka.connect.delivery.Delivery;
import io.rdmakafka.connect.metrics.LogThrottle;
import io.rdmakafka.connect.metrics.Metric;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.connect.payload.DecodeBudget;
import io.rdmakafka.connect.payload.DecodedPayload;
import io.rdmakafka.connect.payload.PayloadException;
import io.rdmakafka.protocol.Text;
import io.rdmakafka.protocol.receiving.StreamBatch;
import java.util.Base64;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and logs bad payloads, and makes their dead letters. Only the task's thread calls it. */
public final class ErrorPolicy {
  /** The header that only dead letters have. */
  public static final String ERROR_HEADER = "rdma.error";

  private static final Logger log = LoggerFactory.getLogger(ErrorPolicy.class);
  private static final int HEAP_OF_HEADERS = 1024;
  private static final int ENVELOPE_BYTES = 128;

  private final OnError action;
  private final String topic;
  private final boolean asText;
  private final ConverterInput headerInput;
  private final MetricRegistry metrics;
  private final LogThrottle bad = new LogThrottle();
  private final LogThrottle refusedLetters = new LogThrottle();

  /**
   * Takes what the converters need.
   *
   * @param asText whether the value converter may take only text
   */
  public ErrorPolicy(
      OnError action,
      String topic,
      boolean asText,
      ConverterInput headerInput,
      MetricRegistry metrics) {
    this.action = action;
    this.topic = topic;
    this.asText = asText;
    this.headerInput = headerInput;
    this.metrics = metrics;
  }

  public OnError action() {
    return action;
  }

  /** The dead letters' topic. */
  public String topic() {
    return topic;
  }

  /** Counts one, and returns its reason. */
  public String note(PayloadException cause, Delivery delivery) {
    String reason = cause.getMessage();
    metrics.count(Metric.BAD_PAYLOADS_TOTAL);
    if (bad.countAndShouldLog()) {
      StreamBatch batch = delivery.batch();
      log.warn(
          "{} a payload of sender {}{}. {} Bad payloads so far: {}.",
          switch (action) {
            case REJECT -> "Rejected";
            case SKIP -> "Skipped";
            case DEAD_LETTER -> "Made a dead letter of";
          },
          delivery.origin().ipAndPort(),
          batch == null ? "" : " (stream \"" + Text.printable(batch.stream()) + "\")",
          reason,
          bad.total());
    }
    return reason;
  }

  /** Logs that a dead letter could not be written after all, and returns the reason. */
  public String noteRefusedLetter(String objection) {
    String reason = "Kafka would not take the dead letter of a bad payload. " + objection;
    if (refusedLetters.countAndShouldLog()) {
      log.warn("{} So far: {}.", reason, refusedLetters.total());
    }
    return reason;
  }

  /** The log may have left out the latest. */
  public void logTotal() {
    if (bad.total() > 0) {
      log.warn("This run of the task had {} bad payloads in all.", bad.total());
    }
  }

  public DecodedPayload letterOf(byte[] payload) {
    SchemaAndValue value =
        asText
            ? new SchemaAndValue(Schema.STRING_SCHEMA, Base64.getEncoder().encodeToString(payload))
            : new SchemaAndValue(Schema.BYTES_SCHEMA, payload);
    long maxBytes = asText ? DecodeBudget.sizeOfValue(payload) + ENVELOPE_BYTES : 0;
    return new DecodedPayload(value, null, null, maxBytes, 2L * payload.length + HEAP_OF_HEADERS);
  }

  /**
   * Gives a dead letter its cause and origin. The place is a stream's sequence, or a byte of a
   * plain message.
   */
  public void label(
      TrackedRecord letter, String reason, String meantFor, Delivery delivery, long place) {
    add(letter, "", reason);
    add(letter, ".encoding", asText ? "base64" : "bytes");
    add(letter, ".topic", meantFor);
    add(letter, ".connection", delivery.origin().ipAndPort());
    StreamBatch batch = delivery.batch();
    if (batch != null) {
      add(letter, ".stream", batch.stream());
      add(letter, ".sequence", Long.toString(place));
    } else {
      add(letter, ".offset", Long.toString(place));
    }
    if (delivery.immediate().isPresent()) {
      add(letter, ".immediate", Long.toUnsignedString(delivery.immediate().getAsLong()));
    }
  }

  private void add(TrackedRecord letter, String suffix, String text) {
    letter.headers().add(ERROR_HEADER + suffix, headerInput.ofOwn(Schema.STRING_SCHEMA, text));
  }
}
