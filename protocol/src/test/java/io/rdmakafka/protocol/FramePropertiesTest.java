package io.rdmakafka.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What holds for every frame, on seeded random ones. */
class FramePropertiesTest {
  private static final int ROUNDS = 5000;

  private final Random random = new Random(1);

  @Test
  void whatIsWrittenIsRead() throws ViolationException {
    for (int round = 0; round < ROUNDS; round++) {
      Frame frame = anyControlFrame();
      assertThat(FrameReader.read(FrameWriter.toBuffer(frame))).isEqualTo(frame);
    }
  }

  @Test
  void aLaterReleaseMayLengthenTheFixedPartAndAddFields() throws ViolationException {
    for (int round = 0; round < ROUNDS; round++) {
      Frame frame = anyControlFrame();
      ByteBuffer old = FrameWriter.toBuffer(frame).order(ByteOrder.LITTLE_ENDIAN);
      int body = old.getShort(2);
      byte[] more = bytes(random.nextInt(9));
      ByteBuffer grown = ByteBuffer.allocate(2048).order(ByteOrder.LITTLE_ENDIAN);
      grown.put(old.slice(0, body)).put(more).putShort(2, (short) grown.position());
      TaggedFields.begin(grown, 100 + random.nextInt(156), more.length)
          .put(more)
          .put(old.position(body));
      assertThat(FrameReader.read(grown.putInt(4, grown.position()).flip())).isEqualTo(frame);
    }
  }

  @Test
  void aFrameThatIsCutShortIsRefused() {
    for (int round = 0; round < ROUNDS; round++) {
      ByteBuffer frame = anyFrame();
      assertThatThrownBy(() -> FrameReader.read(frame.limit(random.nextInt(frame.limit()))))
          .isInstanceOf(ViolationException.class);
    }
  }

  /** The task unpacks accepted frames on another thread, where a failure would end it. */
  @Test
  void aDamagedFrameIsRefusedOrCanBeUnpacked() throws ViolationException {
    int refused = 0;
    for (int round = 0; round < 10 * ROUNDS; round++) {
      ByteBuffer bytes = anyFrame();
      for (int hits = 1 + random.nextInt(3); hits > 0; hits--) {
        bytes.put(
            random.nextInt(bytes.limit()),
            (byte) (random.nextBoolean() ? random.nextInt() : 0xff >> random.nextInt(2)));
      }
      Frame frame;
      try {
        frame = FrameReader.read(bytes);
      } catch (ViolationException e) {
        refused++;
        continue;
      }
      if (frame instanceof Frame.Data data) {
        RecordReader reader = new RecordReader(bytes.position(data.bodyOffset()));
        for (int i = 0; i < data.count(); i++) {
          reader.advance();
          reader.copyValue();
          reader.extras();
        }
        assertThat(reader.consumed()).isEqualTo(bytes.remaining());
      }
    }
    assertThat(refused).isBetween(ROUNDS, 9 * ROUNDS);
  }

  @Test
  void anyReasonFitsAFrameAndStaysOnOneLine() throws ViolationException {
    String reason = "\u001b[2J\n" + "é".repeat(2000);
    Frame close =
        FrameReader.read(
            FrameWriter.toBuffer(
                new Frame.Close(
                    CloseCode.FAILED,
                    new Placement(1, 1),
                    "n".repeat(Frame.MAX_NAME_BYTES),
                    reason)));
    assertThat(((Frame.Close) close).reason()).matches("\\?\\[2J\\?é+");

    List<OutcomeRange> misses =
        Collections.nCopies(9, new OutcomeRange(1, 1, OutcomeRange.Outcome.REFUSED, reason));
    Frame ack = new Frame.Ack(1, 1, misses.subList(0, FrameWriter.missesThatFit(misses)));
    assertThat(((Frame.Ack) FrameReader.read(FrameWriter.toBuffer(ack))).misses()).hasSize(2);
  }

  private ByteBuffer anyFrame() {
    if (random.nextBoolean()) {
      return FrameWriter.toBuffer(anyControlFrame());
    }
    ByteBuffer out =
        ByteBuffer.allocate(2048)
            .order(ByteOrder.LITTLE_ENDIAN)
            .position(FrameWriter.DATA_HEADER_BYTES);
    int count = random.nextInt(5);
    for (int i = 0; i < count; i++) {
      byte[] value = bytes(random.nextInt(20));
      Records.write(anyFields(), value, 0, value.length, out, out.position());
      out.position(out.position() + Records.lengthAt(out, out.position()));
    }
    return out.slice(0, FrameWriter.writeData(counter(), counter(), count, out, 0));
  }

  private byte[] anyFields() {
    byte[] fields = {};
    for (int i = random.nextInt(4); i > 0; i--) {
      fields =
          switch (random.nextInt(5)) {
            case 0 -> Records.withKey(fields, bytes(3));
            case 1 -> Records.withHeader(fields, bytes(2), random.nextBoolean() ? null : bytes(2));
            case 2 -> Records.withTimestamp(fields, random.nextLong());
            case 3 -> Records.withTopic(fields, bytes(4));
            default -> Records.withPartition(fields, random.nextInt());
          };
    }
    return fields;
  }

  private Frame anyControlFrame() {
    long high = counter();
    Placement placement = new Placement(1 + random.nextInt(500), random.nextInt(65_000));
    return switch (random.nextInt(7)) {
      case 0 ->
          new Frame.Hello(
              new UUID(random.nextLong(), random.nextLong()),
              1 + counter() / 2,
              high,
              high / 2,
              high / 3,
              4 + random.nextInt(61),
              random.nextBoolean(),
              "s" + text(),
              text(),
              text(),
              random.nextInt(2) * random.nextInt(1 << 16));
      case 1 -> new Frame.Challenge(ByteBuffer.wrap(bytes(32)));
      case 2 -> new Frame.Proof(ByteBuffer.wrap(bytes(32)));
      case 3 ->
          new Frame.Welcome(
              1 + counter() / 2,
              high,
              high / 2,
              counter(),
              40 + random.nextInt(1 << 30),
              random.nextInt(1 << 30),
              placement,
              text(),
              text());
      case 4 ->
          new Frame.Large(
              counter(),
              counter(),
              random.nextLong(),
              random.nextInt(),
              21 + random.nextInt(1 << 30),
              ByteBuffer.allocate(random.nextInt(3) * 10));
      case 5 ->
          new Frame.Ack(
              high, counter(), Stream.generate(this::anyMiss).limit(random.nextInt(4)).toList());
      default ->
          new Frame.Close(
              CloseCode.of(random.nextInt(4) + 128 * random.nextInt(2)), placement, text(), text());
    };
  }

  private OutcomeRange anyMiss() {
    return new OutcomeRange(
        counter(), counter(), FrameWriter.MISSES.get(random.nextInt(3)), text());
  }

  private long counter() {
    return random.nextLong() >>> (2 + random.nextInt(62));
  }

  private String text() {
    return random
        .ints(random.nextInt(40), 0, 4)
        .mapToObj(List.of("a", "é", "語", "😀")::get)
        .collect(Collectors.joining());
  }

  private byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }
}
