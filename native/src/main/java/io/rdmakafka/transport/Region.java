package io.rdmakafka.transport;

import java.nio.ByteBuffer;

/**
 * Memory that the device can reach, which lives until its transport closes. Any thread may copy in
 * or out, except to a range that is posted. The memory itself is never handed out, so a use after
 * the close is an exception and not a crash.
 */
public final class Region {
  /** What the device may do with a region. */
  public enum Access {
    /** Read it. */
    SEND(0),
    /** Read and write it. */
    RECEIVE(1);

    final int code;

    Access(int code) {
      this.code = code;
    }
  }

  final Transport transport;
  final int id;
  private final ByteBuffer memory;
  private boolean unmapped;

  Region(Transport transport, int id, ByteBuffer memory) {
    this.transport = transport;
    this.id = id;
    this.memory = memory;
  }

  public int size() {
    return memory.capacity();
  }

  /** Copies a range into a new array. */
  public synchronized byte[] read(int offset, int length) {
    requireMapped();
    byte[] bytes = new byte[length];
    memory.get(offset, bytes);
    return bytes;
  }

  /** Copies {@code length} bytes from {@code source[start]} to {@code offset}. */
  public synchronized void write(int offset, byte[] source, int start, int length) {
    requireMapped();
    memory.put(offset, source, start, length);
  }

  synchronized void markUnmapped() {
    unmapped = true;
  }

  private void requireMapped() {
    if (unmapped) {
      throw new IllegalStateException("The region's transport is closed.");
    }
  }
}
