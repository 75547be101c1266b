package io.rdmakafka.connect.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmakafka.protocol.Text;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.OptionalLong;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * How an entry is laid out: a state, fixed fields, two texts, the payload, and padding. The state
 * is written last and changed alone, so the checksum leaves it out. An instance is for one thread.
 */
final class EntryFormat {
  // The states. Any other value means damage.
  static final int END = 0;
  static final int PENDING = 0x444e4550;
  static final int SUSPECT = 0x50535553;
  static final int SETTLED = 0x454e4f44;

  static final ByteOrder ORDER = ByteOrder.LITTLE_ENDIAN;
  static final int STATE_BYTES = 4;
  static final int FIXED_BYTES = 48;
  static final int MAX_CONNECTION_BYTES = 128;

  private static final int MAX_REASON_BYTES = 1024;
  private static final int CHECKSUM = 4;
  private static final int PAYLOAD_LENGTH = 8;
  private static final int CONNECTION_LENGTH = 12;
  private static final int REASON_LENGTH = 14;
  private static final int SEQUENCE = 16;
  private static final int IMMEDIATE = 24;
  private static final int RECEIVED_MICROS = 32;
  private static final int FIRST_BYTE = 40;
  private static final int FLAGS = 44;

  /** An immediate of -1 means none, unless this flag is set. */
  private static final int IMMEDIATE_IS_ALL_ONES = 1;

  private final CRC32C checksum = new CRC32C();
  private final ByteBuffer head =
      ByteBuffer.allocate(FIXED_BYTES + MAX_CONNECTION_BYTES + MAX_REASON_BYTES).order(ORDER);

  // Messages come in runs of one connection.
  private String connection = "";
  private byte[] connectionBytes = {};

  /** Entries begin at multiples of 8, so that one store writes a state. */
  static long padded(long bytes) {
    return (bytes + 7) & ~7L;
  }

  /** The bytes of the entry that begins with these fixed fields, without its padding. */
  static long lengthOf(ByteBuffer fixed) {
    return FIXED_BYTES
        + fixed.getChar(CONNECTION_LENGTH)
        + fixed.getChar(REASON_LENGTH)
        + Integer.toUnsignedLong(fixed.getInt(PAYLOAD_LENGTH));
  }

  /** Returns all that comes before the payload, as pending. It is valid until the next call. */
  ByteBuffer headOf(JournalEntry entry) {
    if (!entry.connection().equals(connection)) {
      connection = entry.connection();
      connectionBytes = Text.clip(connection, MAX_CONNECTION_BYTES).getBytes(UTF_8);
    }
    head.clear().position(FIXED_BYTES).put(connectionBytes);
    if (!entry.reason().isEmpty()) {
      head.put(Text.clip(entry.reason(), MAX_REASON_BYTES).getBytes(UTF_8));
    }
    head.flip()
        .putInt(0, PENDING)
        .putInt(PAYLOAD_LENGTH, entry.payload().limit())
        .putChar(CONNECTION_LENGTH, (char) connectionBytes.length)
        .putChar(REASON_LENGTH, (char) (head.limit() - FIXED_BYTES - connectionBytes.length))
        .putLong(SEQUENCE, entry.sequence())
        .putLong(IMMEDIATE, entry.immediate().orElse(-1))
        .putInt(FLAGS, entry.immediate().orElse(0) == -1 ? IMMEDIATE_IS_ALL_ONES : 0)
        .putLong(RECEIVED_MICROS, entry.receivedMicros())
        .putInt(FIRST_BYTE, entry.firstByte());
    checksum.reset();
    checksum.update(head.array(), PAYLOAD_LENGTH, head.limit() - PAYLOAD_LENGTH);
    checksum.update(entry.payload().rewind());
    entry.payload().rewind();
    return head.putInt(CHECKSUM, (int) checksum.getValue());
  }

  /** Takes exactly one entry, and keeps its payload in place. Returns null if it is torn. */
  @Nullable JournalEntry decode(ByteBuffer bytes) {
    checksum.reset();
    checksum.update(bytes.slice(PAYLOAD_LENGTH, bytes.limit() - PAYLOAD_LENGTH));
    if (bytes.getInt(CHECKSUM) != (int) checksum.getValue()) {
      return null;
    }
    int reasonAt = FIXED_BYTES + bytes.getChar(CONNECTION_LENGTH);
    int payloadAt = reasonAt + bytes.getChar(REASON_LENGTH);
    long immediate = bytes.getLong(IMMEDIATE);
    boolean hasImmediate = immediate != -1 || (bytes.getInt(FLAGS) & IMMEDIATE_IS_ALL_ONES) != 0;
    return new JournalEntry(
        bytes.getLong(SEQUENCE),
        bytes.getInt(FIRST_BYTE),
        hasImmediate ? OptionalLong.of(immediate) : OptionalLong.empty(),
        bytes.getLong(RECEIVED_MICROS),
        UTF_8.decode(bytes.slice(FIXED_BYTES, reasonAt - FIXED_BYTES)).toString(),
        UTF_8.decode(bytes.slice(reasonAt, payloadAt - reasonAt)).toString(),
        bytes.slice(payloadAt, bytes.limit() - payloadAt));
  }
}
