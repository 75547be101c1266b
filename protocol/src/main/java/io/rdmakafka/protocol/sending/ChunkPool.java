package io.rdmakafka.protocol.sending;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The memory that a {@link RecordLog} is done with. New memory has to be zeroed and collected, and
 * the latest to come back is the most likely to be in a cache.
 */
final class ChunkPool {
  private final int usualSize;
  private final IntFunction<@Nullable ByteBuffer> allocateDirect;

  /** Of the usual size. They are cut from a few buffers, each as large as all before it. */
  private final Deque<Extent> direct = new ArrayDeque<>();

  private final Deque<Extent> usual = new ArrayDeque<>();

  /** Each was made for one record. Those of a stream mostly have one size, such as an image's. */
  private final Deque<Extent> large = new ArrayDeque<>();

  private int directChunks;
  private int maxDirectChunks;
  private long heapBytes;

  ChunkPool(int usualSize, int maxDirectBytes, IntFunction<@Nullable ByteBuffer> allocateDirect) {
    this.allocateDirect = allocateDirect;
    this.usualSize = usualSize;
    this.maxDirectChunks = maxDirectBytes / usualSize;
  }

  /** Returns memory of the usual size, or of exactly this one if that is more. */
  Extent take(int length) {
    int size = Math.max(length, usualSize);
    if (size == usualSize && (!direct.isEmpty() || addDirect())) {
      return direct.pop();
    }
    Deque<Extent> kind = size == usualSize ? usual : large;
    while (!kind.isEmpty()) {
      Extent latest = pop(kind);
      if (latest.length() == size) {
        return latest;
      }
    }
    return new Extent(ByteBuffer.allocate(size), 0, size);
  }

  void give(Extent chunk) {
    if (chunk.memory().isDirect()) {
      direct.push(chunk);
    } else if (chunk.length() >= usualSize) {
      (chunk.length() == usualSize ? usual : large).push(chunk);
      heapBytes += chunk.length();
    }
  }

  /** Counts only the heap: a card may still know the direct memory. */
  void keepAtMost(long maxBytes) {
    while (heapBytes > Math.max(0, maxBytes)) {
      pop(large.isEmpty() ? usual : large);
    }
  }

  void dropLarge() {
    while (!large.isEmpty()) {
      pop(large);
    }
  }

  private boolean addDirect() {
    int count = Math.min(Math.max(1, directChunks), maxDirectChunks - directChunks);
    if (count == 0) {
      return false;
    }
    ByteBuffer memory = allocateDirect.apply(count * usualSize);
    if (memory == null) {
      maxDirectChunks = directChunks;
      return false;
    }
    for (int i = 0; i < count; i++) {
      direct.add(new Extent(memory, i * usualSize, usualSize));
    }
    directChunks += count;
    return true;
  }

  private Extent pop(Deque<Extent> kind) {
    heapBytes -= kind.getFirst().length();
    return kind.pop();
  }
}
