package io.rdmakafka.transport;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * What only some endpoints have. The rest is zero or empty.
 *
 * @param address of a UDP or RDM inlet: where senders reach it
 * @param key of an RDM inlet: the one that a write of no bytes must name
 * @param largestRead of a reader: in bytes
 * @param reply of a reader: the private data of the peer's accept, padded with zeros
 */
public record EndpointDetails(String address, long key, int largestRead, ByteBuffer reply) {
  /** The most private data that an accept can carry on InfiniBand and RoCE. */
  public static final int REPLY_BYTES = 196;

  private static final int REPLY_AT = 12;
  private static final int ADDRESS_BYTES = 256;

  /** Room for an {@code rkt_details}. */
  static ByteBuffer allocateNative() {
    return ByteBuffer.allocateDirect(REPLY_AT + REPLY_BYTES + ADDRESS_BYTES)
        .order(ByteOrder.nativeOrder());
  }

  static EndpointDetails fromNative(ByteBuffer bytes) {
    String padded = US_ASCII.decode(bytes.slice(REPLY_AT + REPLY_BYTES, ADDRESS_BYTES)).toString();
    return new EndpointDetails(
        padded.substring(0, padded.indexOf(0)),
        bytes.getLong(0),
        bytes.getInt(Long.BYTES),
        bytes.slice(REPLY_AT, REPLY_BYTES).asReadOnlyBuffer());
  }
}
