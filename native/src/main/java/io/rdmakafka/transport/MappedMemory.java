package io.rdmakafka.transport;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Memory for {@link Transport#borrowRegion}, which outlives transports. Unlike the JVM's direct
 * buffers, it counts against no limit of the JVM, and is freed at a known time.
 *
 * <p>To touch one of its buffers after the close crashes the JVM. Prefer a {@link Region}.
 */
public final class MappedMemory implements AutoCloseable {
  private final List<ByteBuffer> mapped = new ArrayList<>();

  /** Returns so many zeroed bytes, or null if this host cannot give them. */
  public synchronized @Nullable ByteBuffer map(int size) {
    try {
      NativeLibrary.load();
    } catch (TransportException noLibrary) {
      return null; // To open a transport then fails too, and says why.
    }
    ByteBuffer memory = new Native().map(size);
    if (memory != null) {
      mapped.add(memory);
    }
    return memory;
  }

  /** The bytes that are mapped now. */
  public synchronized long size() {
    return mapped.stream().mapToLong(ByteBuffer::capacity).sum();
  }

  /** Frees every buffer. No transport may still have one as a region. */
  @Override
  public synchronized void close() {
    mapped.forEach(new Native()::unmap);
    mapped.clear();
  }
}
