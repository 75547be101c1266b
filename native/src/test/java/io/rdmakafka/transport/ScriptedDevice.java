package io.rdmakafka.transport;

import io.rdmakafka.transport.ScriptedEndpoint.Work;
import io.rdmakafka.transport.TransportException.Reason;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A passive device in a {@link ScriptedNetwork}, whose memory is a FIFO. It holds each READ until
 * it has the bytes for it, and serves one reader at a time. Any thread may call it.
 */
public final class ScriptedDevice {
  public static final long ADDRESS = 0xfedcba9876543210L;
  public static final int KEY = 0x89abcdef;

  private final ScriptedNetwork network;
  private final int exposedBytes;
  private final Queue<Byte> fifo = new ArrayDeque<>();
  private final Queue<Work> held = new ArrayDeque<>();
  private final List<String> reads = new ArrayList<>();
  private final List<Long> requestNanos = new ArrayList<>();
  private @Nullable ScriptedEndpoint reader;
  private boolean on = true;
  private boolean mayRepeat;

  ScriptedDevice(ScriptedNetwork network, int exposedBytes) {
    this.network = network;
    this.exposedBytes = exposedBytes;
  }

  public void produce(byte[] bytes) {
    synchronized (network) {
      for (byte each : bytes) {
        fifo.add(each);
      }
      answer();
    }
  }

  /** While it is off, it refuses readers. It keeps its FIFO. */
  public void setOn(boolean on) {
    synchronized (network) {
      this.on = on;
      if (!on && reader != null) {
        reader.close(ScriptedDriver.closedByPeer(), ScriptedDriver.closedByPeer());
      }
    }
  }

  public boolean hasReader() {
    synchronized (network) {
      return reader != null && reader.whyClosed == null;
    }
  }

  /** Tells whether the last reader let its card repeat READs. */
  public boolean mayRepeat() {
    synchronized (network) {
      return mayRepeat;
    }
  }

  public int heldReads() {
    synchronized (network) {
      return hasReader() ? held.size() : 0;
    }
  }

  /** Every READ that it has taken on, as {@code OFFSET+LENGTH}. */
  public List<String> reads() {
    synchronized (network) {
      return List.copyOf(reads);
    }
  }

  /** When each request to connect came, by {@link System#nanoTime}. */
  public List<Long> requestNanos() {
    synchronized (network) {
      return List.copyOf(requestNanos);
    }
  }

  /** The accept's private data: the address big-endian, and then the key little-endian. */
  byte[] reply() {
    return ByteBuffer.allocate(12)
        .putLong(ADDRESS)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(KEY)
        .array();
  }

  boolean accept(ScriptedEndpoint next, boolean repeats) {
    requestNanos.add(System.nanoTime());
    if (!on || hasReader()) {
      return false;
    }
    held.clear();
    reader = next;
    mayRepeat = repeats;
    next.device = this;
    next.markConnected();
    return true;
  }

  void request(ScriptedEndpoint from, Work read) {
    long offset = read.remoteAddress() - ADDRESS;
    int length = read.buffer().capacity();
    if (read.immediateOrKey() != KEY || offset < 0 || offset > exposedBytes - length) {
      var why = new TransportException(Reason.READ_REFUSED, "The READ was refused.");
      from.close(why, why);
    } else {
      reads.add(offset + "+" + length);
      held.add(read);
      answer();
    }
  }

  private void answer() {
    while (reader != null && heldReads() > 0 && held.element().buffer().capacity() <= fifo.size()) {
      Work read = held.remove();
      while (read.buffer().hasRemaining()) {
        read.buffer().put(fifo.remove());
      }
      reader.emit(EventBatch.READ, read.tag(), 0);
    }
  }
}
