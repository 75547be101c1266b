package io.rdmakafka.transport;

import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.locks.StampedLock;

/**
 * Memory that the card can reach, which lives until it is removed or its transport closes. Any
 * thread may use it, except a range that is posted. The memory is only ever lent for one call, so a
 * later use is an exception and not a crash.
 */
public final class Region {
  /** What a region is for. Any can be sent from. */
  public enum Access {
    /** Only that. */
    SEND(0),
    /** Receives. */
    RECEIVE(1),
    /** Our READs. */
    READ_INTO(2),
    /** The READs of a peer that is told its remote address and key. */
    EXPOSED(3),
    /** The WRITEs of one {@link Inlet}'s peer. Verbs only. */
    RING(4);

    final int code;

    Access(int code) {
      this.code = code;
    }
  }

  /** Works on lent bytes. It must not keep the buffer, or close the transport. */
  public interface Borrower<R, E extends Exception> {
    R use(ByteBuffer bytes) throws E;
  }

  private static final String UNMAPPED = "The region is removed, or its transport is closed.";

  final int id;
  private final Transport transport;
  private final ByteBuffer memory;
  private final long remoteAddress;
  private final int remoteKey;
  private final StampedLock unmapping = new StampedLock();
  private volatile boolean unmapped;

  Region(Transport transport, int id, ByteBuffer memory, long remoteAddress, int remoteKey) {
    this.transport = transport;
    this.id = id;
    this.memory = memory;
    this.remoteAddress = remoteAddress;
    this.remoteKey = remoteKey;
  }

  public int size() {
    return memory.capacity();
  }

  /** What a peer calls the first byte of an exposed region or a ring. */
  public long remoteAddress() {
    return remoteAddress;
  }

  public int remoteKey() {
    return remoteKey;
  }

  // These three run for each message, so they make no view of the memory, as a loan does.

  /** Copies a range into a new array. */
  public byte[] read(int offset, int length) {
    Objects.checkFromIndexSize(offset, length, size());
    byte[] bytes = new byte[length];
    long stamp = keepMapped();
    try {
      memory.get(offset, bytes);
      return bytes;
    } finally {
      unmapping.unlockRead(stamp);
    }
  }

  /** Copies {@code length} bytes from {@code source[start]} to {@code offset}. */
  public void write(int offset, byte[] source, int start, int length) {
    long stamp = keepMapped();
    try {
      memory.put(offset, source, start, length);
    } finally {
      unmapping.unlockRead(stamp);
    }
  }

  /** Copies {@code length} bytes from one offset to another. */
  public void copy(int from, int to, int length) {
    long stamp = keepMapped();
    try {
      memory.put(to, memory, from, length);
    } finally {
      unmapping.unlockRead(stamp);
    }
  }

  /** Lends a range in place, without a copy. It stays mapped until the borrower returns. */
  public <R, E extends Exception> R lend(int offset, int length, Borrower<R, E> borrower) throws E {
    long stamp = keepMapped();
    try {
      return borrower.use(memory.slice(offset, length));
    } finally {
      unmapping.unlockRead(stamp);
    }
  }

  void markUnmapped() {
    long stamp = unmapping.writeLock();
    unmapped = true;
    unmapping.unlockWrite(stamp);
  }

  int idIn(Transport user) {
    if (user != transport) {
      throw new IllegalArgumentException("The region belongs to another transport.");
    }
    if (unmapped) {
      throw new IllegalStateException(UNMAPPED);
    }
    return id;
  }

  /** Returns the stamp that the caller must unlock. */
  private long keepMapped() {
    long stamp = unmapping.readLock();
    if (unmapped) {
      unmapping.unlockRead(stamp);
      throw new IllegalStateException(UNMAPPED);
    }
    return stamp;
  }
}
