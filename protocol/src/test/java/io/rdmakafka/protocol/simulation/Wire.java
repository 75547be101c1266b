package io.rdmakafka.protocol.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.protocol.Frame;
import io.rdmakafka.protocol.FrameWriter;
import io.rdmakafka.protocol.RecordReader;
import io.rdmakafka.protocol.Secret;
import io.rdmakafka.protocol.ViolationException;
import io.rdmakafka.protocol.receiving.ReceiverSession;
import io.rdmakafka.protocol.receiving.ReceiverSession.State;
import io.rdmakafka.protocol.sending.SenderSession;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;

/** One connection between the two real sessions. A send that would find no receive fails it. */
final class Wire {
  private record Arrival(Frame.RecordFrame recordFrame, List<byte[]> values) {}

  final Task task;
  boolean senderGone;
  boolean taskGone;

  private final Sender sender;
  private final SenderSession sending;
  private final ReceiverSession receiving;
  private final int replyBuffers;
  private final Queue<ByteBuffer> frames = new ArrayDeque<>();
  private final Queue<ByteBuffer> replies = new ArrayDeque<>();
  private final Queue<Arrival> arrivals = new ArrayDeque<>();
  private final Map<Long, ByteBuffer> exposed = new HashMap<>();
  private int freeSlots;
  private int posted;

  Wire(Sender sender, Task task, Random random) {
    this.sender = sender;
    this.task = task;
    freeSlots = task.slots;
    replyBuffers = Frame.MIN_REPLY_BUFFERS + random.nextInt(2) * random.nextInt(12);
    sending =
        new SenderSession(
            sender.streamState,
            new SenderSession.Target(7471, true),
            replyBuffers,
            Frame.CONTROL_BYTES,
            sender::onSettled,
            (sequence, record) -> random.nextBoolean() ? null : expose(sequence, record));
    receiving =
        new ReceiverSession(
            task.table, port -> null, ByteBuffer.allocate(Secret.NONCE_BYTES), () -> {});
  }

  void step(Random random) throws ViolationException {
    switch (random.nextInt(6)) {
      case 0 -> send(random.nextBoolean());
      case 1 -> receive();
      case 2 -> passOn();
      case 3 -> lend();
      case 4 -> reply();
      default -> takeReply();
    }
  }

  /** What is on its way is lost, acks included. */
  void dropAtTask() {
    taskGone = true;
    receiving.onDisconnected("");
    frames.clear();
  }

  private SenderSession.Remote expose(long sequence, ByteBuffer record) {
    exposed.put(sequence, ByteBuffer.wrap(RecordReader.copy(record)));
    return new SenderSession.Remote(sequence, 1);
  }

  private void send(boolean flush) {
    ByteBuffer out = ByteBuffer.allocate(Frame.CONTROL_BYTES);
    SenderSession.Outgoing frame = senderGone ? null : sending.next(out, flush);
    if (frame != null && !taskGone) {
      frames.add(out.position(frame.headBytes()).put(frame.tail().slice()).flip());
      assertThat(frames.size())
          .as("receives for frames")
          .isLessThanOrEqualTo(sending.isOpen() ? posted : 1);
    }
  }

  private void receive() throws ViolationException {
    ByteBuffer frame = frames.poll();
    State state = receiving.state();
    if (frame != null && (state == State.AWAITING_HELLO || state == State.AWAITING_PROOF)) {
      receiving.onHandshake(frame);
    } else if (frame != null) {
      posted--;
      Frame.RecordFrame recordFrame = receiving.onFrame(frame);
      if (recordFrame == null || recordFrame.count() == 0) {
        freeSlots++;
      } else {
        ByteBuffer records =
            recordFrame instanceof Frame.Data data
                ? frame.position(data.bodyOffset())
                : exposed.get(((Frame.Large) recordFrame).address());
        arrivals.add(new Arrival(recordFrame, valuesOf(records, recordFrame.count())));
      }
    }
  }

  private static List<byte[]> valuesOf(ByteBuffer records, int count) throws ViolationException {
    List<byte[]> values = new ArrayList<>();
    if (records == null) {
      values.add(null);
      return values;
    }
    for (RecordReader reader = new RecordReader(records); values.size() < count; ) {
      reader.advance();
      values.add(reader.copyValue());
    }
    return values;
  }

  private void passOn() {
    if (receiving.state() == State.OPEN && !arrivals.isEmpty()) {
      Arrival arrival = arrivals.remove();
      task.take(receiving.take(arrival.recordFrame()), arrival.values(), () -> freeSlots++);
    }
  }

  private void lend() {
    State state = receiving.state();
    if (freeSlots > 0 && (state == State.ACCEPTED || state == State.OPEN)) {
      freeSlots--;
      posted++;
      receiving.grant();
    }
    if (state == State.ACCEPTED) {
      receiving.open();
    }
  }

  private void reply() {
    Frame reply = receiving.nextReply();
    if (reply != null) {
      replies.add(FrameWriter.toBuffer(reply));
      assertThat(replies.size()).as("receives for replies").isLessThanOrEqualTo(replyBuffers);
    } else if (senderGone && frames.isEmpty()) {
      dropAtTask();
    }
  }

  private void takeReply() throws ViolationException {
    if (!senderGone && !replies.isEmpty()) {
      sending.onReply(replies.remove());
      if (sending.closedWith() != null) {
        sender.onClose(sending.closedWith());
      } else if (sending.isOpen()) {
        sender.onWelcome();
      }
    } else if (!senderGone && taskGone) {
      sender.disconnect();
    }
  }
}
