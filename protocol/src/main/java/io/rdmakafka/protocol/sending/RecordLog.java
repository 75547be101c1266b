package io.rdmakafka.protocol.sending;

import io.rdmakafka.protocol.Records;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The encoded records that are not yet acknowledged, in order, with a cursor for sending. Frames
 * are cut from it only as they leave, since a new connection may have other buffers, and may begin
 * at any record.
 */
public final class RecordLog {
  private static final int MAX_CHUNK_BYTES = 256 * 1024;

  private final long memory;
  private final int chunkBytes;
  private final ChunkPool pool;
  private Chunk head = new Chunk(Extent.EMPTY, 1);
  private Chunk tail = head;
  private long held;
  private long appended;
  private long released;

  private Chunk cursor = head;
  private int cursorOffset;
  private long cursorSequence;
  private long unsentBytes;

  /**
   * Memory is taken as needed, up to this many bytes or one record, whichever is more.
   *
   * @param directMemory how much of it may be off the heap, where a card can send from
   * @param allocateDirect gives that memory, or null. Its owner frees it when the log is done with.
   */
  public RecordLog(
      long memory, int directMemory, IntFunction<@Nullable ByteBuffer> allocateDirect) {
    this.memory = memory;
    this.chunkBytes = (int) Math.min(MAX_CHUNK_BYTES, memory / 8);
    this.pool = new ChunkPool(chunkBytes, directMemory, allocateDirect);
  }

  /** Tells whether a record of this whole length can be appended now. */
  public boolean hasRoom(int length) {
    return fitsTail(length)
        || held + Math.max(length, chunkBytes) <= memory
        || appended == released;
  }

  /** Returns the record's sequence number. A null value has a length of 0. */
  public long append(byte[] fields, byte @Nullable [] value, int start, int length) {
    int whole = Records.HEADER_BYTES + fields.length + length;
    if (!fitsTail(whole)) {
      addChunk(whole);
    }
    tail.append(fields, value, start, length);
    unsentBytes += whole;
    return ++appended;
  }

  /** The number of the latest record. */
  public long appended() {
    return appended;
  }

  /** The number of the latest record that was acknowledged. */
  public long released() {
    return released;
  }

  public long heldBytes() {
    return appended == released ? 0 : held;
  }

  public long unsentBytes() {
    return unsentBytes;
  }

  /** The number of the last record before the cursor. */
  public long cursor() {
    return cursorSequence;
  }

  /** Numbers an unused log's first record one above this. */
  void startAfter(long sequence) {
    appended = sequence;
    released = sequence;
    cursorSequence = sequence;
  }

  /** Puts the cursor after a record, from {@link #released} to {@link #appended}. */
  void seek(long sequence) {
    cursor = head;
    while (cursor.last <= sequence && cursor.next != null) {
      cursor = cursor.next;
    }
    cursorOffset = 0;
    for (long at = cursor.first; at <= sequence && cursorOffset < cursor.used; at++) {
      cursorOffset += cursor.lengthAt(cursorOffset);
    }
    cursorSequence = sequence;
    unsentBytes = -cursorOffset;
    for (Chunk chunk = cursor; chunk != null; chunk = chunk.next) {
      unsentBytes += chunk.used;
    }
  }

  /** The record after the cursor, which must exist. Its bytes stay until it is released. */
  Extent peek() {
    skipEndOfChunk();
    return cursor.extent(cursorOffset, cursorOffset + cursor.lengthAt(cursorOffset));
  }

  void skip() {
    int length = peek().length();
    cursorOffset += length;
    unsentBytes -= length;
    cursorSequence++;
  }

  /**
   * Moves the cursor over whole records that fit the buffer's room, and returns the last of them
   * that lie together. Only those before are copied to the buffer. There are none unless a chunk's
   * end would leave the frame less than half full.
   */
  Extent take(ByteBuffer out) {
    int half = out.remaining() / 2;
    Extent last = takeFromChunk(out.remaining());
    while (cursorOffset == cursor.used
        && unsentBytes > 0
        && out.remaining() - last.length() > half) {
      out.put(last.slice());
      last = takeFromChunk(out.remaining());
    }
    return last;
  }

  /** Forgets the records up to one at or before the cursor. */
  void release(long sequence) {
    released = sequence;
    // An idle sender keeps no large record.
    if (released == appended && tail.space.length() > chunkBytes) {
      addTail(Extent.EMPTY);
    }
    dropReleasedChunks();
    if (released == appended) {
      pool.dropLarge();
    }
  }

  private Extent takeFromChunk(int room) {
    if (unsentBytes == 0) {
      return Extent.EMPTY;
    }
    skipEndOfChunk();
    Chunk.Position end = cursor.lastEndUpTo(cursorOffset + room);
    Extent records = cursor.extent(cursorOffset, end.offset());
    cursorOffset = end.offset();
    cursorSequence = end.after();
    unsentBytes -= records.length();
    return records;
  }

  private void dropReleasedChunks() {
    skipEndOfChunk();
    while (head.last <= released && head.next != null) {
      held -= head.space.length();
      pool.give(head.space);
      head = head.next;
    }
  }

  private boolean fitsTail(int length) {
    return length <= tail.room();
  }

  private void skipEndOfChunk() {
    while (cursorOffset == cursor.used && cursor.next != null) {
      cursor = cursor.next;
      cursorOffset = 0;
    }
  }

  private void addChunk(int length) {
    addTail(pool.take(length));
    dropReleasedChunks(); // The old tail may hold nothing any more.
    pool.keepAtMost(memory - held);
  }

  private void addTail(Extent space) {
    Chunk chunk = new Chunk(space, appended + 1);
    held += space.length();
    tail.next = chunk;
    tail = chunk;
  }
}
