package io.rdmakafka.sender;

import io.rdmakafka.protocol.sending.SenderSession;
import io.rdmakafka.transport.Region;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Copies of large records, in a ring that the connector can only read. The ring holds nothing but
 * records that this connection has announced.
 *
 * <p>To register memory is slow on a card. So a ring that is too small is replaced by one of twice
 * the size, up to room for 32 records within the sender's memory, and it is given back only after a
 * pause in large records.
 */
final class ReadRegions implements SenderSession.Exposer {
  static final Duration IDLE_TIME = Duration.ofSeconds(2);

  private static final int MAX_GROWN_BYTES = 1 << 30;

  /** So that one sender leaves locked memory to the others of its process. */
  private static final long MAX_RECORDS = 32;

  private static final int NO_ROOM = -1;

  private record Exposure(long sequence, int offset, int end) {}

  private record Request(long sequence, ByteBuffer record) {}

  private record Replaced(Region ring, long lastSequence) {}

  private final Transport transport;
  private final long memory;
  private final Deque<Replaced> replaced = new ArrayDeque<>();

  /** The unsettled records in the present ring. */
  private final Deque<Exposure> exposed = new ArrayDeque<>();

  private @Nullable Region ring;
  private @Nullable Request request;
  private boolean atLockLimit;
  private long lastUsed;

  ReadRegions(Transport transport, long memory) {
    this.transport = transport;
    this.memory = Math.min(memory, MAX_GROWN_BYTES);
  }

  /**
   * The first call only notes the request: the copy is slow, and the caller holds the accumulator.
   */
  @Override
  public SenderSession.@Nullable Remote expose(long sequence, ByteBuffer record) {
    Exposure latest = exposed.peekLast();
    if (ring != null && latest != null && latest.sequence() == sequence) {
      return new SenderSession.Remote(ring.remoteAddress() + latest.offset(), ring.remoteKey());
    }
    request = new Request(sequence, record);
    return null;
  }

  boolean hasRequest() {
    return request != null;
  }

  /** Frees the settled records' room, and tells whether it has exposed the requested one. */
  boolean prepare(long settled, long now) throws TransportException {
    if (request != null || !exposed.isEmpty()) {
      lastUsed = now;
    } else if (ring != null && now - lastUsed >= IDLE_TIME.toNanos()) {
      removeRing();
      atLockLimit = false;
    }
    while (!exposed.isEmpty() && exposed.getFirst().sequence() <= settled) {
      exposed.removeFirst();
    }
    while (!replaced.isEmpty() && replaced.getFirst().lastSequence() <= settled) {
      transport.removeRegion(replaced.removeFirst().ring());
      atLockLimit = false;
    }
    return request != null && copyIn(request.sequence(), request.record());
  }

  private boolean copyIn(long sequence, ByteBuffer record) throws TransportException {
    int length = record.remaining();
    int offset = findRoom(length);
    if (offset == NO_ROOM && grow(length)) {
      offset = 0;
    }
    if (ring == null || offset == NO_ROOM) {
      return false;
    }
    ring.lend(offset, length, copy -> copy.put(record));
    exposed.add(new Exposure(sequence, offset, offset + length));
    request = null;
    return true;
  }

  private int findRoom(int length) {
    if (exposed.isEmpty()) {
      return length <= size() ? 0 : NO_ROOM;
    }
    int oldest = exposed.getFirst().offset();
    int end = exposed.getLast().end();
    boolean wrapped = end <= oldest;
    if (length <= (wrapped ? oldest : size()) - end) {
      return end;
    }
    return !wrapped && length <= oldest ? 0 : NO_ROOM;
  }

  /** Returns false if the record has to wait for earlier ones to settle. */
  private boolean grow(int length) throws TransportException {
    // Beyond the memory only one record waits at a time, and the next may be a little longer.
    long most = length > memory ? length + length / 4L : Math.min(memory, MAX_RECORDS * length);
    int wanted = atLockLimit ? length : (int) Math.max(length, Math.min(2L * size(), most));
    if (wanted <= size() || (atLockLimit && !isUnused())) {
      return false;
    }
    if (exposed.isEmpty()) {
      removeRing();
    }
    try {
      Region larger = transport.addRegion(wanted, Region.Access.EXPOSED);
      if (ring != null) {
        replaced.add(new Replaced(ring, exposed.getLast().sequence()));
        exposed.clear();
      }
      ring = larger;
      return true;
    } catch (TransportException e) {
      if (e.reason() != TransportException.Reason.MEMORY_LOCK_LIMIT
          || (wanted == length && isUnused())) {
        throw e;
      }
      atLockLimit = true;
      return grow(length);
    }
  }

  private boolean isUnused() {
    return exposed.isEmpty() && replaced.isEmpty();
  }

  private int size() {
    return ring == null ? 0 : ring.size();
  }

  private void removeRing() throws TransportException {
    if (ring != null) {
      transport.removeRegion(ring);
      ring = null;
    }
  }
}
