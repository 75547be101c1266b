package io.rdmakafka.connect.receive.stream;

import io.rdmakafka.connect.buffer.BufferPool;
import io.rdmakafka.connect.buffer.ReadBufferAllocator;
import io.rdmakafka.connect.delivery.DeliveryQueue;
import io.rdmakafka.connect.receive.connection.Connection;
import io.rdmakafka.protocol.Frame;
import io.rdmakafka.protocol.ViolationException;
import io.rdmakafka.protocol.receiving.ReceiverSession;
import io.rdmakafka.protocol.receiving.StreamBatch;
import io.rdmakafka.transport.Region;
import io.rdmakafka.transport.TransportException;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Passes one stream connection's frames on in order. Those behind a large record wait until it has
 * been read.
 */
final class FrameQueue {
  private record Received(Frame.RecordFrame recordFrame, int offset, int length, long slotHandle) {}

  private final StreamConnections streams;
  private final Connection connection;
  private final BufferPool pool;
  private final DeliveryQueue deliveries;
  private final ReceiverSession session;
  private final Queue<Received> waiting = new ArrayDeque<>();
  private @Nullable LargeRecordRead read;
  private long readsDone;

  FrameQueue(
      StreamConnections streams,
      Connection connection,
      BufferPool pool,
      DeliveryQueue deliveries,
      ReceiverSession session) {
    this.pool = pool;
    this.deliveries = deliveries;
    this.streams = streams;
    this.connection = connection;
    this.session = session;
  }

  void onFrame(int offset, int length, long slotHandle) {
    Frame.RecordFrame recordFrame =
        pool.region()
            .lend(offset, length, bytes -> Optional.ofNullable(session.onFrame(bytes)))
            .orElse(null);
    if (recordFrame == null || recordFrame.count() == 0) {
      pool.allocator().release(slotHandle);
    } else {
      waiting.add(new Received(recordFrame, offset, length, slotHandle));
      if (waiting.size() == 1) {
        passOn();
      }
    }
  }

  /**
   * Starts on the large record that is next. Returns false if the read buffer has no room for it.
   */
  boolean tryRead() throws TransportException {
    if (isOpen()
        && !waiting.isEmpty()
        && waiting.element().recordFrame() instanceof Frame.Large large) {
      int offset = streams.readBuffers.reserve(large.length());
      if (offset == ReadBufferAllocator.NO_ROOM) {
        return false;
      }
      read = new LargeRecordRead(large, streams.readMemory, offset);
      read.postReads(connection.endpoint);
    }
    return true;
  }

  void onRead() throws TransportException {
    LargeRecordRead current = Objects.requireNonNull(read);
    readsDone++;
    if (!isOpen()) {
      return;
    }
    if (!current.onRead()) {
      current.postReads(connection.endpoint);
      return;
    }
    try {
      current.checkRecord();
      read = null;
      deliver(streams.readMemory, current.offset, current.length());
      passOn();
    } catch (ViolationException e) {
      session.close(e.code(), e.getMessage());
    }
  }

  boolean isReading() {
    return read != null;
  }

  long readsDone() {
    return readsDone;
  }

  /** Call once the card has let go of the connection. The sender sends all of this again. */
  void discard() {
    waiting.forEach(received -> pool.allocator().release(received.slotHandle()));
    waiting.clear();
    if (read != null) {
      streams.readBuffers.free(read.offset, read.length());
      read = null;
    }
  }

  private void passOn() {
    for (Received next; (next = waiting.peek()) != null; ) {
      if (next.recordFrame() instanceof Frame.Data data) {
        deliver(
            pool.region(), next.offset() + data.bodyOffset(), next.length() - data.bodyOffset());
      } else if (next.recordFrame() instanceof Frame.Large large && streams.isTooLarge(large)) {
        deliver(pool.region(), 0, 0);
      } else {
        streams.awaitReadBuffer(this);
        return;
      }
    }
  }

  private void deliver(Region region, int offset, int length) {
    Received received = waiting.remove();
    StreamBatch batch = session.take(received.recordFrame());
    deliveries.addFrame(region, offset, length, connection.origin, received.slotHandle(), batch);
  }

  private boolean isOpen() {
    return session.state() == ReceiverSession.State.OPEN;
  }
}
