package io.rdmakafka.protocol;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;

/** Encodes frames. */
public final class FrameWriter {
  public static final int DATA_HEADER_BYTES = 28;

  /** Two of these fit a frame, beside its other parts. */
  static final int MAX_REASON_BYTES = 460;

  static final int HEADER_BYTES = 8;
  static final int MISS_BYTES = 17;

  static final int HELLO = 1;
  static final int CHALLENGE = 2;
  static final int PROOF = 3;
  static final int WELCOME = 4;
  static final int DATA = 5;
  static final int LARGE = 6;
  static final int ACK = 7;
  static final int CLOSE = 8;

  static final int STREAM_FIELD = 1;
  static final int LABEL_FIELD = 2;
  static final int CONNECTOR_FIELD = 3;
  static final int REASON_FIELD = 4;
  static final int MISS_FIELD = 5;
  static final int HEAD_FIELD = 6;
  static final int BASE_PORT_FIELD = 7;

  /** The outcomes of a miss, by their codes from 1. */
  static final List<OutcomeRange.Outcome> MISSES =
      List.of(
          OutcomeRange.Outcome.DROPPED, OutcomeRange.Outcome.REFUSED, OutcomeRange.Outcome.UNKNOWN);

  private static final int ACK_BYTES = 24;

  private FrameWriter() {}

  /** Writes a frame at the start of the buffer, and returns its length. */
  public static int write(Frame frame, ByteBuffer out) {
    out.order(LITTLE_ENDIAN).position(HEADER_BYTES);
    if (frame instanceof Frame.Hello hello) {
      write(hello, out);
    } else if (frame instanceof Frame.Challenge challenge) {
      endFixedPart(CHALLENGE, out.put(challenge.nonce().duplicate()));
    } else if (frame instanceof Frame.Proof proof) {
      endFixedPart(PROOF, out.put(proof.mac().duplicate()));
    } else if (frame instanceof Frame.Welcome welcome) {
      write(welcome, out);
    } else if (frame instanceof Frame.Data data) {
      out.putLong(data.repliesTaken()).putLong(data.first()).putInt(data.count());
      endFixedPart(DATA, out);
    } else if (frame instanceof Frame.Large large) {
      out.putLong(large.repliesTaken()).putLong(large.first());
      endFixedPart(LARGE, out.putLong(large.address()).putInt(large.key()).putInt(large.length()));
      if (large.head().hasRemaining()) {
        TaggedFields.begin(out, HEAD_FIELD, large.head().remaining()).put(large.head().duplicate());
      }
    } else if (frame instanceof Frame.Ack ack) {
      endFixedPart(ACK, out.putLong(ack.settled()).putLong(ack.credits()));
      ack.misses().forEach(miss -> write(miss, out));
    } else if (frame instanceof Frame.Close close) {
      write(close, out);
    }
    return out.putInt(4, out.position()).position();
  }

  /**
   * Completes a data frame whose records lie after its header, up to the buffer's position, and
   * then in a tail elsewhere. The result does not count the tail.
   */
  public static int writeData(
      long repliesTaken, long first, int count, ByteBuffer out, int tailBytes) {
    int length = out.position();
    write(new Frame.Data(repliesTaken, first, count, DATA_HEADER_BYTES), out);
    out.putInt(4, length + tailBytes);
    return length;
  }

  public static ByteBuffer toBuffer(Frame frame) {
    ByteBuffer out = ByteBuffer.allocate(Frame.CONTROL_BYTES);
    return out.slice(0, write(frame, out));
  }

  /** Returns how many of these, from the first, one ack can carry. */
  public static int missesThatFit(Iterable<OutcomeRange> misses) {
    int count = 0;
    int length = ACK_BYTES;
    for (OutcomeRange miss : misses) {
      length += TaggedFields.HEADER_BYTES + MISS_BYTES + reasonOf(miss).length;
      if (length > Frame.CONTROL_BYTES) {
        break;
      }
      count++;
    }
    return count;
  }

  private static void write(Frame.Hello hello, ByteBuffer out) {
    out.putLong(Long.reverseBytes(hello.incarnation().getMostSignificantBits()));
    out.putLong(Long.reverseBytes(hello.incarnation().getLeastSignificantBits()));
    out.putLong(hello.epoch()).putLong(hello.sent()).putLong(hello.acked()).putLong(hello.doubt());
    out.putShort((short) hello.replyBuffers()).putShort((short) (hello.resume() ? 1 : 0));
    endFixedPart(HELLO, out);
    text(STREAM_FIELD, hello.stream(), out);
    text(LABEL_FIELD, hello.label(), out);
    text(CONNECTOR_FIELD, hello.connector(), out);
    if (hello.basePort() != 0) {
      TaggedFields.begin(out, BASE_PORT_FIELD, Short.BYTES).putShort((short) hello.basePort());
    }
  }

  private static void write(Frame.Close close, ByteBuffer out) {
    write(close.placement(), out.putShort((short) close.code().code));
    endFixedPart(CLOSE, out);
    text(CONNECTOR_FIELD, close.connector(), out);
    int room = Frame.CONTROL_BYTES - out.position() - TaggedFields.HEADER_BYTES;
    text(REASON_FIELD, Text.clip(close.reason(), Math.min(room, 2 * MAX_REASON_BYTES)), out);
  }

  private static void write(Frame.Welcome welcome, ByteBuffer out) {
    out.putLong(welcome.epoch()).putLong(welcome.position()).putLong(welcome.doubt());
    out.putLong(welcome.credits()).putInt(welcome.frameBytes()).putInt(welcome.maxRecordBytes());
    write(welcome.placement(), out);
    endFixedPart(WELCOME, out);
    text(CONNECTOR_FIELD, welcome.connector(), out);
    text(REASON_FIELD, Text.clip(welcome.notice(), MAX_REASON_BYTES), out);
  }

  private static void write(Placement placement, ByteBuffer out) {
    out.putShort((short) placement.tasks()).putShort((short) placement.basePort());
  }

  private static void write(OutcomeRange miss, ByteBuffer out) {
    byte[] reason = reasonOf(miss);
    TaggedFields.begin(out, MISS_FIELD, MISS_BYTES + reason.length);
    out.putLong(miss.first()).putLong(miss.last());
    out.put((byte) (MISSES.indexOf(miss.outcome()) + 1)).put(reason);
  }

  private static byte[] reasonOf(OutcomeRange miss) {
    return Text.clip(miss.reason(), MAX_REASON_BYTES).getBytes(UTF_8);
  }

  private static void endFixedPart(int type, ByteBuffer out) {
    out.put(0, (byte) type).put(1, (byte) Frame.VERSION).putShort(2, (short) out.position());
  }

  private static void text(int tag, String text, ByteBuffer out) {
    byte[] bytes = text.getBytes(UTF_8);
    if (bytes.length > 0) {
      TaggedFields.begin(out, tag, bytes.length).put(bytes);
    }
  }
}
