package io.rdmakafka.protocol.sending;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.rdmakafka.protocol.Records;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive records of a {@link RecordLog}, in one piece of memory. An index lets a frame be cut
 * without reading each record's length, which by then has left the cache.
 */
final class Chunk {
  /** Where a record begins or would begin, and the number of the one before it. */
  record Position(int offset, long after) {}

  private static final int INDEX_STEP = 2048;

  final Extent space;
  final long first;
  int used;
  long last;
  @Nullable Chunk next;

  private final ByteBuffer bytes;

  // For each multiple of the step, the record that has the byte there.
  private final int[] indexedOffsets;
  private final int[] recordsBefore;
  private int indexed;

  Chunk(Extent space, long first) {
    this.space = space;
    this.first = first;
    last = first - 1;
    bytes = space.slice().order(LITTLE_ENDIAN);
    indexedOffsets = new int[space.length() / INDEX_STEP + 1];
    recordsBefore = new int[indexedOffsets.length];
  }

  int room() {
    return space.length() - used;
  }

  void append(byte[] fields, byte @Nullable [] value, int start, int length) {
    Records.write(fields, value, start, length, bytes, used);
    int end = used + Records.HEADER_BYTES + fields.length + length;
    for (; indexed * INDEX_STEP < end; indexed++) {
      indexedOffsets[indexed] = used;
      recordsBefore[indexed] = (int) (last + 1 - first);
    }
    used = end;
    last++;
  }

  int lengthAt(int offset) {
    return Records.lengthAt(bytes, offset);
  }

  /** Returns the end of the last record that lies wholly before the limit. */
  Position lastEndUpTo(int limit) {
    if (limit >= used) {
      return new Position(used, last);
    }
    int offset = indexedOffsets[limit / INDEX_STEP];
    long after = first - 1 + recordsBefore[limit / INDEX_STEP];
    for (int end; (end = offset + lengthAt(offset)) <= limit; offset = end) {
      after++;
    }
    return new Position(offset, after);
  }

  Extent extent(int from, int to) {
    return new Extent(space.memory(), space.offset() + from, to - from);
  }
}
