package io.rdmakafka.connect.journal;

import io.rdmakafka.connect.journal.JournalFolder.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The journal that a receiver writes. Its file is made when the first plain sender or device comes,
 * and in full, so that a full disk is a refusal then and not a fault in a later write. Only the
 * receiver's thread calls it.
 */
public final class LiveJournal {
  /** The handle of a message that is not in the journal. */
  public static final long NO_ENTRY = -1;

  private static final Logger log = LoggerFactory.getLogger(LiveJournal.class);

  /** So that a large file holds no stream up for long. */
  private static final int BYTES_PER_STEP = 8 << 20;

  private static final int BYTES_PER_WRITE = 256 << 10;

  private final JournalOptions options;
  private final int chunks;
  private final long chunkBytes;
  private @Nullable LockableFile file;
  private long firstChunk;
  private @Nullable ChunkWriter writer;
  private volatile @Nullable Path path;

  public LiveJournal(JournalOptions options, int slots, int slotSize) {
    this.options = options;
    chunks = slots;
    chunkBytes = ChunkWriter.chunkBytesFor(slotSize);
  }

  /** About the size of the file for such a pool. */
  public static long bytesFor(int slots, int slotSize) {
    return slots * ChunkWriter.chunkBytesFor(slotSize);
  }

  /** Tells whether messages may be received: it has its file, or is off. */
  public boolean isReady() {
    return writer != null || options.folder() == null;
  }

  /** Takes one step towards being ready. After a failure, the next call begins again. */
  public void allocateMore() throws JournalException {
    JournalFolder folder = Objects.requireNonNull(options.folder());
    try {
      LockableFile partial = file != null ? file : create(folder);
      long end = firstChunk + chunks * chunkBytes;
      long stepEnd = Math.min(end, partial.data.getFilePointer() + BYTES_PER_STEP);
      byte[] zeros = new byte[BYTES_PER_WRITE];
      for (long at; (at = partial.data.getFilePointer()) < stepEnd; ) {
        partial.data.write(zeros, 0, (int) Math.min(zeros.length, stepEnd - at));
      }
      if (stepEnd == end) {
        ChunkStorage storage =
            new MappedChunks(partial.data.getChannel(), firstChunk, chunks, (int) chunkBytes);
        partial.renameTo(Kind.JOURNAL.beside(partial.path()));
        writer = new ChunkWriter(storage, chunks, (int) chunkBytes);
        path = partial.path();
        log.info("Keeping plain messages in {} until Kafka has them.", partial.path());
      }
    } catch (IOException e) {
      close();
      throw e instanceof JournalException explained
          ? explained
          : new JournalException(
              "Cannot make a journal in %s. %s Mend that, or change rdma.journal.dir."
                  .formatted(folder.path(), JournalException.describe(e)));
    }
  }

  /** Null until it is on. */
  public @Nullable Path path() {
    return path;
  }

  public boolean isOn() {
    return writer != null;
  }

  /** Takes a message that is in this slot, and returns its handle. The journal must be on. */
  public long append(int slot, JournalEntry entry) {
    return Objects.requireNonNull(writer).append(slot, entry);
  }

  /** Has the next replay try this message alone. */
  public void suspect(long handle) {
    if (writer != null && handle != NO_ENTRY) {
      writer.suspect(handle);
    }
  }

  public void settle(long handle) {
    if (writer != null && handle != NO_ENTRY) {
      writer.settle(handle);
    }
  }

  /** Returns the file, unless that had no unsettled message and is deleted. */
  public @Nullable Path close() {
    LockableFile closing = file;
    boolean keep = writer != null && writer.unsettledEntries() > 0;
    file = null;
    writer = null;
    if (closing == null) {
      return null;
    }
    try {
      if (keep) {
        closing.close();
      } else {
        closing.delete();
      }
    } catch (IOException e) {
      log.warn("Cannot close the journal {}.", closing.path(), e);
    }
    if (!keep) {
      return null;
    }
    JournalMonitor.watch(Objects.requireNonNull(options.folder()));
    return closing.path();
  }

  private LockableFile create(JournalFolder folder) throws IOException {
    if (chunkBytes > Integer.MAX_VALUE) {
      throw new JournalException("A journal cannot hold buffers so large. Lower rdma.buffer.size.");
    }
    byte[] header = JournalHeader.of(options, chunks, (int) chunkBytes).encode();
    folder.prepareFor(header.length + chunks * chunkBytes);
    LockableFile partial =
        LockableFile.create(folder.newFile(options.owner().filePrefix(), Kind.PARTIAL));
    file = partial;
    firstChunk = header.length;
    partial.data.write(header);
    return partial;
  }
}
