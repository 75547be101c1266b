package io.rdmakafka.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmakafka.protocol.CloseCode;
import io.rdmakafka.protocol.Frame;
import io.rdmakafka.protocol.FrameWriter;
import io.rdmakafka.protocol.Secret;
import io.rdmakafka.sender.DeliveryReport;
import io.rdmakafka.sender.StreamRecord;
import io.rdmakafka.sender.StreamSender;
import io.rdmakafka.transport.Region;
import io.rdmakafka.transport.TransportException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A peer that breaks the rules is told why, and costs only its own connection. */
class BadStreamTest {
  @AutoClose private final FakeWorker worker = new FakeWorker();

  private static ByteBuffer data(long first, int count, String recordsInHex) {
    ByteBuffer out = ByteBuffer.allocate(4096).position(FrameWriter.DATA_HEADER_BYTES);
    return out.slice(
        0,
        FrameWriter.writeData(1, first, count, out.put(HexFormat.of().parseHex(recordsInHex)), 0));
  }

  private RawStream welcomed() throws Exception {
    RawStream raw = new RawStream(worker.port).send(RawStream.hello(0, ""));
    raw.await(Frame.Welcome.class);
    return raw;
  }

  private void assertThatTheTaskGoesOn() throws Exception {
    try (StreamSender sender = worker.sender("good").connect()) {
      CompletableFuture<DeliveryReport> report = sender.send(StreamRecord.of(new byte[5000]));
      assertThat(worker.write(1).get(0).value()).isEqualTo(new byte[5000]);
      assertThat(report.get().isCommitted()).isTrue();
    }
  }

  static Stream<Arguments> badOpenings() {
    return Stream.of(
        Arguments.of(ByteBuffer.allocate(0), CloseCode.MALFORMED, "shorter than a header"),
        Arguments.of(RawStream.hello(0, "").limit(30), CloseCode.MALFORMED, "but 30 came"),
        Arguments.of(
            RawStream.hello(0, "").put(1, (byte) 2), CloseCode.UNKNOWN_VERSION, "version 2"),
        Arguments.of(RawStream.hello(1, "other"), CloseCode.WRONG_CONNECTOR, "\"other\""),
        Arguments.of(data(1, 0, ""), CloseCode.MALFORMED, "out of place"));
  }

  @ParameterizedTest
  @MethodSource("badOpenings")
  void aBadOpeningIsExplained(ByteBuffer frame, CloseCode code, String reason) throws Exception {
    worker.start("");
    try (RawStream raw = new RawStream(worker.port)) {
      Frame.Close close = raw.send(frame).await(Frame.Close.class);
      assertThat(close.code()).isEqualTo(code);
      assertThat(close.reason()).contains(reason);
    }
    assertThatTheTaskGoesOn();
  }

  static Stream<Arguments> badFrames() {
    return Stream.of(
        Arguments.of(data(1, 1, "00000000ffffff7f"), "longer than what holds it"),
        Arguments.of(data(1, Integer.MAX_VALUE, "0000000000000000"), "cut off"),
        Arguments.of(data(2, 1, "0000000000000000"), "record 1 was due"),
        Arguments.of(RawStream.hello(0, ""), "out of place"));
  }

  @ParameterizedTest
  @MethodSource("badFrames")
  void aBadFrameIsExplained(ByteBuffer frame, String reason) throws Exception {
    worker.start("rdma.max.connections=1");
    try (RawStream raw = welcomed()) {
      assertThat(raw.send(frame).await(Frame.Close.class).reason()).contains(reason);
    }
    assertThatTheTaskGoesOn();
  }

  @Test
  void aSendWithoutCreditIsExplained() throws Exception {
    worker.start("rdma.buffer.count=1");
    try (RawStream raw = welcomed()) {
      raw.send(data(1, 0, "")).send(data(1, 0, ""));
      assertThat(raw.await(Frame.Close.class).code()).isEqualTo(CloseCode.NO_CREDIT);
    }
  }

  @Test
  void anOversizedFrameIsExplainedInTheNextWelcome() throws Exception {
    worker.start("");
    try (RawStream raw = welcomed()) {
      raw.send(data(1, 0, "00".repeat(2000)));
      assertThatThrownBy(() -> raw.await(Frame.Close.class)).isInstanceOf(TransportException.class);
    }
    try (RawStream raw = new RawStream(worker.port).send(RawStream.hello(1, "c"))) {
      assertThat(raw.await(Frame.Welcome.class).notice()).contains("rdma.buffer.size");
    }
  }

  @Test
  void aLargeRecordThatLiesGivesItsReadBufferBack() throws Exception {
    worker.start("rdma.max.record.bytes=5000 rdma.read.buffer.bytes=5008");
    try (RawStream raw = welcomed()) {
      Region zeros = raw.expose(5000);
      raw.send(
          FrameWriter.toBuffer(
              new Frame.Large(1, 1, zeros.remoteAddress(), zeros.remoteKey(), 5000)));
      assertThat(raw.await(Frame.Close.class).reason()).contains("bytes follow");
    }
    try (RawStream raw = welcomed()) {
      raw.send(FrameWriter.toBuffer(new Frame.Large(1, 1, 0, 0, 8, ByteBuffer.allocate(8))));
      assertThat(raw.await(Frame.Close.class).reason()).contains("no longer than its head");
    }
    try (RawStream raw = welcomed()) {
      raw.send(FrameWriter.toBuffer(new Frame.Large(1, 1, 0, 12_345, 5000)));
      assertThatThrownBy(() -> raw.await(Frame.Close.class)).isInstanceOf(TransportException.class);
    }
    assertThatTheTaskGoesOn();
  }

  @Test
  void aSilentPeerCountsAsNoConnectionAndIsSentAwayAtTheDeadline() throws Exception {
    worker.start("rdma.buffer.count=1 rdma.handshake.timeout.ms=1500");
    try (RawStream silent = new RawStream(worker.port)) {
      assertThatTheTaskGoesOn();
      assertThat(silent.await(Frame.Close.class).reason())
          .contains("rdma.handshake.timeout.ms=1500");
    }
  }

  @Test
  void aProofWorksOnlyForItsOwnChallenge() throws Exception {
    worker.start("rdma.secret=sesame");
    Frame.Proof proof;
    try (RawStream first = new RawStream(worker.port).send(RawStream.hello(0, ""))) {
      proof =
          new Secret("sesame").prove(first.await(Frame.Challenge.class), RawStream.hello(0, ""));
      first.send(FrameWriter.toBuffer(proof)).await(Frame.Welcome.class);
    }
    try (RawStream second = new RawStream(worker.port).send(RawStream.hello(0, ""))) {
      second.await(Frame.Challenge.class);
      assertThat(second.send(FrameWriter.toBuffer(proof)).await(Frame.Close.class).code())
          .isEqualTo(CloseCode.WRONG_SECRET);
    }
  }

  @Test
  void aSenderOfAnotherConnectorIsNotAskedForOurSecret() throws Exception {
    worker.start("rdma.secret=sesame");
    try (RawStream raw = new RawStream(worker.port).send(RawStream.hello(1, "other"))) {
      assertThat(raw.await(Frame.Close.class).code()).isEqualTo(CloseCode.WRONG_CONNECTOR);
    }
  }
}
