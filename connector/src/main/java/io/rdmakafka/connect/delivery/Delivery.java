package io.rdmakafka.connect.delivery;

import io.rdmakafka.connect.journal.JournalEntry;
import io.rdmakafka.protocol.receiving.StreamBatch;
import io.rdmakafka.transport.EventHandler;
import io.rdmakafka.transport.Region;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One received message. Its bytes stay in place until it is passed to {@link
 * DeliverySource#release}.
 *
 * @param region null for one that is replayed
 * @param replayed the journal's entry, which then has the bytes
 * @param immediate unsigned, and of up to 64 bits
 * @param receivedMicros when its batch was drained, since 1970
 * @param slotHandle what frees its slot, or for one that is replayed, its place in the journal
 * @param indexInSlot how many messages were put into that slot before it
 * @param batch for a stream, which records the bytes encode. No bytes means one that was too large
 *     to read.
 * @param sequence a plain message's number, which a replay keeps
 * @param isSuspect whether it was in flight when some record made a task fail
 */
public record Delivery(
    @Nullable Region region,
    @Nullable JournalEntry replayed,
    int offset,
    int length,
    OptionalLong immediate,
    Origin origin,
    long receivedMicros,
    long slotHandle,
    int indexInSlot,
    @Nullable StreamBatch batch,
    long sequence,
    boolean isSuspect) {

  /** Takes an immediate as a connection or a queue pair reports it. */
  public static OptionalLong immediateOf(long reported) {
    return reported == EventHandler.NO_IMMEDIATE ? OptionalLong.empty() : OptionalLong.of(reported);
  }

  /** Lends its bytes from some point on, in place. */
  public <R, E extends Exception> R lend(int from, Region.Borrower<R, E> borrower) throws E {
    return region != null
        ? region.lend(offset + from, length - from, borrower)
        : borrower.use(Objects.requireNonNull(replayed).payload().slice(from, length - from));
  }

  /** Copies all of its bytes. */
  public byte[] read() {
    if (region != null) {
      return region.read(offset, length);
    }
    byte[] bytes = new byte[length];
    Objects.requireNonNull(replayed).payload().get(0, bytes);
    return bytes;
  }

  /** Names the payload that begins at this byte, alike in every replay. */
  public String idOf(int byteInMessage) {
    return JournalEntry.idOf(receivedMicros, sequence, firstByte() + byteInMessage);
  }

  /** Describes some of its bytes, which begin at {@code from}, for a journal. */
  public JournalEntry entryOf(ByteBuffer bytes, int from, String reason) {
    return new JournalEntry(
        sequence, firstByte() + from, immediate, receivedMicros, origin.ipAndPort(), reason, bytes);
  }

  /** The same message for the next task, whose release alone counts. */
  Delivery again(boolean suspect) {
    return new Delivery(
        region,
        replayed,
        offset,
        length,
        immediate,
        origin,
        receivedMicros,
        slotHandle,
        indexInSlot,
        batch,
        sequence,
        suspect);
  }

  private int firstByte() {
    return replayed == null ? 0 : replayed.firstByte();
  }
}
