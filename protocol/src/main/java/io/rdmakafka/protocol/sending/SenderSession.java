package io.rdmakafka.protocol.sending;

import static io.rdmakafka.protocol.ViolationException.require;

import io.rdmakafka.protocol.CloseCode;
import io.rdmakafka.protocol.Frame;
import io.rdmakafka.protocol.FrameReader;
import io.rdmakafka.protocol.FrameWriter;
import io.rdmakafka.protocol.OutcomeRange;
import io.rdmakafka.protocol.Records;
import io.rdmakafka.protocol.Secret;
import io.rdmakafka.protocol.ViolationException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The sender's end of one connection: it says what to send next, and reads the replies. */
public final class SenderSession {
  /**
   * Where a connection leads.
   *
   * @param isGiven whether the user named this very host and port, which the sender did not learn
   */
  public record Target(int port, boolean isGiven) {}

  /** Where the connector can READ a large record. */
  public record Remote(long address, int key) {}

  /**
   * A frame to send: the first bytes of the caller's buffer, and then records that lie in the log.
   * Those stay unchanged until they are settled, and would fit in the buffer behind the head.
   */
  public record Outgoing(int headBytes, Extent tail) {}

  /** Lets the connector READ large records. */
  public interface Exposer {
    /** Exposes a copy, unchanged until the record is settled. Returns null if that has to wait. */
    @Nullable Remote expose(long sequence, ByteBuffer record);
  }

  private final StreamState streamState;
  private final RecordLog log;
  private final int replyBuffers;
  private final int maxFrameBytes;
  private final Consumer<OutcomeRange> onSettled;
  private final Exposer exposer;
  private final Frame.Hello hello;

  private @Nullable Frame handshakeDue;
  private boolean challenged;
  private Frame.@Nullable Welcome welcome;
  private Frame.@Nullable Close close;
  private int frameBytes;
  private int maxRecordBytes;
  private long credits;
  private long framesSent;
  private long repliesTaken;
  private long repliesReported;

  /**
   * @param replyBuffers how many receives of {@link Frame#CONTROL_BYTES} the caller keeps posted
   * @param maxFrameBytes the room in the buffers that {@link #next} is given
   */
  public SenderSession(
      StreamState streamState,
      Target target,
      int replyBuffers,
      int maxFrameBytes,
      Consumer<OutcomeRange> onSettled,
      Exposer exposer) {
    this.streamState = streamState;
    this.log = streamState.log();
    this.replyBuffers = replyBuffers;
    this.maxFrameBytes = maxFrameBytes;
    this.onSettled = onSettled;
    this.exposer = exposer;
    this.hello = streamState.hello(replyBuffers, target);
    this.handshakeDue = hello;
  }

  public Frame.@Nullable Welcome welcome() {
    return welcome;
  }

  public Frame.@Nullable Close closedWith() {
    return close;
  }

  public boolean isOpen() {
    return welcome != null && close == null;
  }

  public boolean hasCredit() {
    return isOpen() && framesSent < credits;
  }

  /** The bytes of records that fill a frame. */
  public int frameRoom() {
    return frameBytes - FrameWriter.DATA_HEADER_BYTES;
  }

  /** Reads a reply. The caller posts its buffer again before it sends the next frame. */
  public void onReply(ByteBuffer message) throws ViolationException {
    Frame frame = FrameReader.read(message);
    repliesTaken++;
    if (frame instanceof Frame.Close last) {
      streamState.connector.onClose(hello, last);
      close = last;
    } else if (frame instanceof Frame.Ack ack && isOpen()) {
      require(ack.credits() >= credits, "an ack takes credits back");
      streamState.onAck(ack).forEach(onSettled);
      credits = ack.credits();
    } else if (frame instanceof Frame.Welcome first && welcome == null) {
      streamState.connector.onWelcome(hello, first);
      streamState.onWelcome(first);
      welcome = first;
      credits = first.credits();
      frameBytes = Math.min(maxFrameBytes, first.frameBytes());
      maxRecordBytes = first.maxRecordBytes();
    } else if (frame instanceof Frame.Challenge challenge && welcome == null && !challenged) {
      challenged = true;
      handshakeDue = secret().prove(challenge, FrameWriter.toBuffer(hello));
    } else {
      throw ViolationException.outOfPlace(frame);
    }
  }

  /**
   * Writes the head of the next frame to send. Returns null if there is none now.
   *
   * @param flush whether to send records that do not fill a frame
   */
  public @Nullable Outgoing next(ByteBuffer out, boolean flush) {
    if (handshakeDue != null) {
      int length = FrameWriter.write(handshakeDue, out);
      handshakeDue = null;
      return new Outgoing(length, Extent.EMPTY);
    }
    if (!hasCredit()) {
      return null;
    }
    // Only a frame of ours tells the connector that it may use the reply buffers again.
    boolean owesTaken = repliesTaken - repliesReported >= replyBuffers / 2;
    boolean due = log.unsentBytes() >= (flush || owesTaken ? 1 : frameRoom());
    Outgoing frame =
        !due ? null : log.peek().length() > frameRoom() ? writeLarge(out) : writeData(out);
    if (frame == null && owesTaken) {
      frame = writeData(out);
    }
    if (frame != null) {
      framesSent++;
      repliesReported = repliesTaken;
    }
    return frame;
  }

  private Outgoing writeData(ByteBuffer out) {
    long before = log.cursor();
    Extent tail = log.take(out.limit(frameBytes).position(FrameWriter.DATA_HEADER_BYTES));
    int count = (int) (log.cursor() - before);
    streamState.onSent(count);
    return new Outgoing(
        FrameWriter.writeData(repliesTaken, before + 1, count, out, tail.length()), tail);
  }

  private @Nullable Outgoing writeLarge(ByteBuffer out) {
    Extent record = log.peek();
    int length = record.length();
    long sequence = log.cursor() + 1;
    // The connector refuses one above its limit unread.
    Remote remote =
        length - Records.HEADER_BYTES > maxRecordBytes
            ? new Remote(0, 0)
            : exposer.expose(sequence, record.slice());
    if (remote == null) {
      return null;
    }
    log.skip();
    streamState.onSent(1);
    Frame large = new Frame.Large(repliesTaken, sequence, remote.address(), remote.key(), length);
    return new Outgoing(FrameWriter.write(large, out), Extent.EMPTY);
  }

  private Secret secret() throws ViolationException {
    Secret secret = streamState.identity.secret();
    if (secret == null) {
      throw new ViolationException(
          CloseCode.WRONG_SECRET,
          "The connector has rdma.secret set, but this sender was given no secret.");
    }
    return secret;
  }
}
