package io.rdmakafka.connect.record;

import io.rdmakafka.connect.commit.PendingRange;
import io.rdmakafka.connect.commit.TrackedRecord;
import io.rdmakafka.connect.delivery.Delivery;
import io.rdmakafka.connect.journal.SetAside;
import io.rdmakafka.connect.offset.PlainOffsets;
import io.rdmakafka.connect.payload.DecodedPayload;
import io.rdmakafka.connect.payload.NotReadyException;
import io.rdmakafka.connect.payload.PayloadException;
import io.rdmakafka.connect.payload.PayloadReader;
import io.rdmakafka.connect.payload.Splitter;
import io.rdmakafka.connect.topic.TopicCheck;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes the records of plain messages. It can stop inside one. */
public final class PlainUnpacker extends Unpacker {
  /** A payload that makes no record, and where its framing begins. */
  private record Bad(Delivery delivery, ByteBuffer message, int from, Splitter.Piece piece) {}

  private final PlainOptions options;
  private final PayloadReader payloads;
  private final ErrorPolicy policy;
  private final TopicCheck topicCheck;
  private final PlainOffsets offsets;
  private final SetAside setAside;
  private int consumed;

  /**
   * The next payload's topic, while that is missing. Its sender cannot send it again, so it waits.
   */
  private @Nullable String awaitedTopic;

  /** Whether the next payload waits for that topic, or for its schema. */
  private boolean waits;

  private long sequence = 1;

  public PlainUnpacker(
      PlainOptions options,
      PayloadReader payloads,
      ErrorPolicy policy,
      TopicCheck topicCheck,
      PlainOffsets offsets,
      SetAside setAside) {
    this.options = options;
    this.payloads = payloads;
    this.policy = policy;
    this.topicCheck = topicCheck;
    this.offsets = offsets;
    this.setAside = setAside;
  }

  @Override
  boolean unpack(DeliveryRef ref, PollBatch pollBatch) {
    if (awaitedTopic != null && topicCheck.isUnusable(awaitedTopic)) {
      return false;
    }
    awaitedTopic = null;
    waits = false;
    Delivery delivery = ref.delivery();
    RangeWriter out = new RangeWriter(pollBatch, ref, offsets, sequence, ref);
    if (options.splitter().equals(Splitter.NONE)) {
      takeWhole(delivery, out);
      consumed = waits ? 0 : delivery.length();
    } else if (delivery.length() > 0) {
      consumed = delivery.lend(0, bytes -> split(delivery, bytes, pollBatch, out));
    }
    sequence = out.end();
    boolean finished = consumed == delivery.length() && !waits;
    consumed = finished ? 0 : consumed;
    return finished;
  }

  /** Needs no view of the slot, which would cost a short message more heap than its record. */
  private void takeWhole(Delivery delivery, RangeWriter out) {
    try {
      addRecords(delivery, delivery.read(), 0, out);
    } catch (PayloadException e) {
      Splitter.Piece whole = new Splitter.Piece(0, delivery.length(), delivery.length());
      onBad(e, new Bad(delivery, ByteBuffer.wrap(delivery.read()), 0, whole), out);
    }
  }

  /** Returns how far it has come. */
  private int split(Delivery delivery, ByteBuffer message, PollBatch pollBatch, RangeWriter out) {
    int position = consumed;
    do {
      int next = takePayload(delivery, message, position, out);
      position = waits ? position : next;
    } while (position < message.limit() && !pollBatch.isFull() && !waits);
    return position;
  }

  private boolean mustAwait(String topic) {
    waits = topicCheck.isUnusable(topic);
    awaitedTopic = waits ? topic : null;
    return waits;
  }

  /** Returns where the next one begins. What cannot be split counts as one bad payload. */
  private int takePayload(Delivery delivery, ByteBuffer message, int from, RangeWriter out) {
    Splitter.Piece piece;
    try {
      piece = options.splitter().at(message, from);
    } catch (PayloadException e) {
      Splitter.Piece rest = new Splitter.Piece(from, message.limit(), message.limit());
      onBad(e, new Bad(delivery, message, from, rest), out);
      return message.limit();
    }
    try {
      addRecords(delivery, copy(message, piece.start(), piece.end()), from, out);
    } catch (PayloadException e) {
      onBad(e, new Bad(delivery, message, from, piece), out);
    }
    return piece.next();
  }

  /** Adds none if the payload has to wait. */
  private void addRecords(Delivery delivery, byte[] payload, int from, RangeWriter out)
      throws PayloadException {
    String topic = options.topics().topicOf(delivery);
    try {
      List<DecodedPayload> parts =
          payloads.read(
              payload, topic, PayloadReader.Given.NOTHING, delivery.receivedMicros() / 1000);
      String objection =
          out.addAll(
              parts,
              topicCheck,
              (content, part, range) -> record(content, topic, delivery, from, part, range));
      if (objection != null && topicCheck.foundUnusable()) {
        waits = true;
        awaitedTopic = topic;
      } else if (objection != null) {
        throw new PayloadException(objection);
      }
    } catch (NotReadyException e) {
      waits = true;
    } catch (PayloadException e) {
      out.chargeDiscarded(payloads.heapBytes());
      throw e;
    }
  }

  private void onBad(PayloadException cause, Bad bad, RangeWriter out) {
    if (policy.action() == OnError.DEAD_LETTER && mustAwait(policy.topic())) {
      return;
    }
    Delivery delivery = bad.delivery;
    String reason = policy.note(cause, delivery);
    if (policy.action() == OnError.DEAD_LETTER) {
      DecodedPayload letter =
          policy.letterOf(copy(bad.message, bad.piece.start(), bad.piece.end()));
      TrackedRecord record = record(letter, policy.topic(), delivery, bad.from, 0, out.range());
      policy.label(record, reason, options.topics().topicOf(delivery), delivery, bad.piece.start());
      String objection = topicCheck.objectionTo(record, letter.maxBytes());
      if (objection == null) {
        out.add(record, letter.heapBytes());
      } else {
        reject(bad, reason + " " + policy.noteRefusedLetter(objection));
      }
    } else if (policy.action() == OnError.REJECT) {
      reject(bad, reason);
    }
  }

  /** It is set aside with its framing, so that a replay can split it like any message. */
  private void reject(Bad bad, String reason) {
    ByteBuffer framed = bad.message.slice(bad.from, bad.piece.next() - bad.from);
    setAside.keepOrCountAsLost(bad.delivery.entryOf(framed, bad.from, reason));
    bad.delivery.origin().reject(reason);
  }

  private TrackedRecord record(
      DecodedPayload content,
      String topic,
      Delivery delivery,
      int from,
      int part,
      PendingRange range) {
    TrackedRecord record =
        new TrackedRecord(
            range,
            topic,
            null,
            options.fields().keyOf(content, delivery),
            content.value(),
            content.timestamp());
    options.fields().addHeaders(record, delivery, from, part);
    return record;
  }

  private static byte[] copy(ByteBuffer message, int start, int end) {
    byte[] payload = new byte[end - start];
    message.get(start, payload);
    return payload;
  }
}
