package io.rdmakafka.transport;

import io.rdmakafka.transport.ScriptedDriver.Event;
import io.rdmakafka.transport.TransportException.Reason;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One end of a connection in a {@link ScriptedNetwork}, whose monitor guards it. */
final class ScriptedEndpoint {
  /** A posted receive, send or READ. */
  record Work(int op, ByteBuffer buffer, int tag, int immediateOrKey, long remoteAddress) {}

  final ScriptedDriver driver;
  final int id;
  final InetSocketAddress peerAddress;
  final byte[] greeting;

  /** Work that is posted and not yet polled, by the kind of event that completes it. */
  final int[] outstanding = new int[EventBatch.READ + 1];

  boolean requested;
  boolean connected;
  @Nullable ScriptedEndpoint peer;

  /** A reader has this in place of a peer. */
  @Nullable ScriptedDevice device;

  @Nullable TransportException whyClosed;

  private final Queue<Work> receives = new ArrayDeque<>();
  private final Queue<Work> sendQueue = new ArrayDeque<>();

  ScriptedEndpoint(ScriptedDriver driver, int id, InetSocketAddress peerAddress, byte[] greeting) {
    this.driver = driver;
    this.id = id;
    this.peerAddress = peerAddress;
    this.greeting = greeting;
  }

  void accept() {
    if (peer != null) {
      markConnected();
      peer.markConnected();
    }
  }

  void post(Work work) {
    if (device != null) {
      device.request(this, work);
      return;
    }
    (work.op() == WorkBatch.RECEIVE ? receives : sendQueue).add(work);
    transmit();
    if (peer != null) {
      peer.transmit();
    }
  }

  /** Closes both ends, unless they are closed already. */
  void close(TransportException here, TransportException atPeer) {
    if (whyClosed != null) {
      return;
    }
    whyClosed = here;
    emit(EventBatch.CLOSED, 0, 0);
    ScriptedEndpoint other = peer;
    peer = null;
    if (other != null) {
      other.close(atPeer, here);
    }
  }

  void emit(int kind, int tag, int length) {
    driver.emit(new Event(kind, this, tag, length, 0, false));
  }

  void markConnected() {
    requested = false;
    connected = true;
    emit(EventBatch.CONNECTED, 0, 0);
  }

  /** Works off the send queue in order, until a message finds no receive. */
  private void transmit() {
    while (peer != null && !sendQueue.isEmpty()) {
      Work work = sendQueue.element();
      if (work.op() == WorkBatch.READ) {
        read(work, peer);
      } else if (work.op() == WorkBatch.PROBE) {
        emit(EventBatch.SENT, 0, 1);
      } else if (peer.receives.isEmpty()) {
        return;
      } else {
        send(work, peer);
      }
      sendQueue.remove();
    }
  }

  private void send(Work send, ScriptedEndpoint to) {
    Work receive = to.receives.remove();
    int length = send.buffer().capacity();
    if (length > receive.buffer().capacity()) {
      TransportException why =
          new TransportException(
              Reason.MESSAGE_TOO_LARGE, "The peer sent a message larger than a receive buffer.");
      to.close(why, ScriptedDriver.closedByPeer());
      return;
    }
    receive.buffer().put(send.buffer());
    boolean hasImmediate = send.op() != WorkBatch.SEND;
    to.driver.emit(
        new Event(
            EventBatch.RECEIVED, to, receive.tag(), length, send.immediateOrKey(), hasImmediate));
    emit(EventBatch.SENT, 0, 1);
  }

  private void read(Work read, ScriptedEndpoint from) {
    int length = read.buffer().capacity();
    ByteBuffer source = from.driver.exposed(read.immediateOrKey(), read.remoteAddress(), length);
    if (source == null) {
      TransportException why =
          new TransportException(
              Reason.CONNECTION_BROKEN, "A READ named memory that is not exposed.");
      close(why, why);
      return;
    }
    read.buffer().put(source);
    emit(EventBatch.READ, read.tag(), 0);
  }
}
