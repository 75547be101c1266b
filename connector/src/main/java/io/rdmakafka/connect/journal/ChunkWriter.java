package io.rdmakafka.connect.journal;

import java.nio.ByteBuffer;

/**
 * Writes the messages of each slot of the pool into the chunk of the same number, one behind the
 * other, and begins a chunk anew when all of its entries are settled. A chunk holds whatever a slot
 * can, so there is always room, in whatever order messages settle.
 *
 * <p>After a crash at any write, a reader finds every appended entry whole. For one thread.
 */
final class ChunkWriter {
  private final ChunkStorage storage;
  private final int chunkBytes;
  private final EntryFormat format = new EntryFormat();
  private final int[] unsettled;

  private final int[] ends;
  private int entries;

  /** Takes chunks that are all zero. */
  ChunkWriter(ChunkStorage storage, int chunks, int chunkBytes) {
    this.storage = storage;
    this.chunkBytes = chunkBytes;
    unsettled = new int[chunks];
    ends = new int[chunks];
  }

  static long chunkBytesFor(int largestMessage) {
    return EntryFormat.padded(
        (long) EntryFormat.FIXED_BYTES + EntryFormat.MAX_CONNECTION_BYTES + largestMessage);
  }

  /** Returns the handle of the entry. */
  long append(int chunk, JournalEntry entry) {
    ByteBuffer head = format.headOf(entry);
    int at = unsettled[chunk] == 0 ? 0 : ends[chunk];
    long end = at + EntryFormat.padded((long) head.limit() + entry.payload().limit());
    if (end > chunkBytes) {
      throw new IllegalStateException("A slot holds more than its chunk of the journal can.");
    }
    ends[chunk] = (int) end;
    // A reader stops at END, so it sees neither half of this entry nor old bytes behind it.
    if (at == 0) {
      storage.writeState(chunk, at, EntryFormat.END);
    }
    storage.write(chunk, at + EntryFormat.STATE_BYTES, head.position(EntryFormat.STATE_BYTES));
    storage.write(chunk, at + head.limit(), entry.payload());
    if (end < chunkBytes) {
      storage.writeState(chunk, (int) end, EntryFormat.END);
    }
    storage.writeState(chunk, at, EntryFormat.PENDING);
    unsettled[chunk]++;
    entries++;
    return (long) chunk << 32 | at;
  }

  void suspect(long handle) {
    storage.writeState((int) (handle >>> 32), (int) handle, EntryFormat.SUSPECT);
  }

  /** Call it once for each handle. */
  void settle(long handle) {
    int chunk = (int) (handle >>> 32);
    storage.writeState(chunk, (int) handle, EntryFormat.SETTLED);
    entries--;
    unsettled[chunk]--;
  }

  int unsettledEntries() {
    return entries;
  }
}
