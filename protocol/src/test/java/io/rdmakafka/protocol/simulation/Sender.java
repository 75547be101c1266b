package io.rdmakafka.protocol.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.protocol.CloseCode;
import io.rdmakafka.protocol.Frame;
import io.rdmakafka.protocol.OutcomeRange;
import io.rdmakafka.protocol.Records;
import io.rdmakafka.protocol.Secret;
import io.rdmakafka.protocol.sending.RecordLog;
import io.rdmakafka.protocol.sending.StreamState;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.Map;
import java.util.Random;
import java.util.UUID;

/** A program that sends one input, and checks all that it is told against Kafka. */
final class Sender {
  final StreamState streamState;
  final Input input;
  final Map<OutcomeRange.Outcome, Long> outcomes = new EnumMap<>(OutcomeRange.Outcome.class);
  CloseCode endedBy;
  Wire wire;

  private final Kafka kafka;
  private long reported = -1;

  Sender(Input input, boolean resume, Secret secret, Kafka kafka, Random random) {
    this.input = input;
    this.kafka = kafka;
    UUID incarnation = new UUID(random.nextLong(), random.nextLong());
    streamState =
        new StreamState(
            new StreamState.Identity("s", incarnation, input.label(), resume, secret),
            new RecordLog(64 << random.nextInt(8), 256, ByteBuffer::allocateDirect));
  }

  boolean isDone() {
    return endedBy != null || reported == Input.RECORDS;
  }

  void append() {
    RecordLog log = streamState.log();
    byte[] value = input.value(log.appended() + 1);
    if (streamState.hasStarted()
        && log.appended() < Input.RECORDS
        && log.hasRoom(Records.HEADER_BYTES + value.length)) {
      log.append(new byte[0], value, 0, value.length);
    }
  }

  void onWelcome() {
    if (reported < 0) {
      reported = streamState.start();
      for (long number = 1; number <= reported; number++) {
        byte[] value = input.value(number);
        assertThat(
                kafka.has(value) || (kafka.mayLack(value) && number <= streamState.doubtAtStart()))
            .as("resuming past record %d", number)
            .isTrue();
      }
    }
  }

  void onSettled(OutcomeRange range) {
    assertThat(range.first()).isEqualTo(reported + 1);
    reported = range.last();
    outcomes.merge(range.outcome(), range.last() - range.first() + 1, Long::sum);
    for (long number = range.first(); number <= range.last(); number++) {
      byte[] value = input.value(number);
      boolean isTrue =
          switch (range.outcome()) {
            case COMMITTED -> kafka.has(value);
            case DROPPED -> kafka.drops(value);
            case REFUSED -> Input.isRefused(value);
            case UNKNOWN -> kafka.has(value) || kafka.mayLack(value);
          };
      assertThat(isTrue).as("record %d of %s", number, range).isTrue();
    }
  }

  void onClose(Frame.Close close) {
    assertThat(close.code())
        .as(close.reason())
        .isIn(CloseCode.RETRY, CloseCode.FENCED, CloseCode.CANNOT_RESUME);
    endedBy = close.code().isFinal() ? close.code() : null;
    disconnect();
  }

  /** The task may not notice for a while. */
  void disconnect() {
    if (wire != null) {
      wire.senderGone = true;
      wire = null;
    }
  }
}
