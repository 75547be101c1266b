package io.rdmakafka.connect.journal;

import java.nio.ByteBuffer;
import java.util.OptionalLong;

/**
 * One message, with all that its records are made from.
 *
 * @param sequence its number among its receiver's messages, which begin at a random one
 * @param firstByte where the payload began in the message, if only a part was set aside
 * @param connection {@code IP:PORT} of a sender, or {@code ENDPOINT@IP} of a device
 * @param reason why it was set aside, or empty
 * @param payload its bytes, from 0 to the limit
 */
public record JournalEntry(
    long sequence,
    int firstByte,
    OptionalLong immediate,
    long receivedMicros,
    String connection,
    String reason,
    ByteBuffer payload) {

  /** Names one payload of one message, alike in every replay. */
  public static String idOf(long receivedMicros, long sequence, int firstByte) {
    return receivedMicros + "-" + Long.toHexString(sequence) + "-" + firstByte;
  }
}
