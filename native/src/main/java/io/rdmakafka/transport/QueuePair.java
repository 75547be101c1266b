package io.rdmakafka.transport;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * What one end of an {@link Inlet} tells the other, out of band.
 *
 * @param gid on RoCE, the IP address
 * @param psn the sequence number of the peer's first packet
 * @param lid for InfiniBand only
 * @param mtu in bytes
 * @param dscp of our card's acknowledgements
 */
public record QueuePair(InetAddress gid, int number, int psn, int lid, int mtu, int dscp) {
  private static final int NATIVE_BYTES = 36;
  private static final int GID_AT = 20;
  private static final int GID_BYTES = 16;

  /** Room for an {@code rkt_queue_pair}. */
  static ByteBuffer allocateNative() {
    return ByteBuffer.allocateDirect(NATIVE_BYTES).order(ByteOrder.nativeOrder());
  }

  static QueuePair fromNative(ByteBuffer bytes) {
    return new QueuePair(
        Addresses.read(bytes, GID_AT, GID_BYTES),
        bytes.getInt(),
        bytes.getInt(),
        bytes.getInt(),
        bytes.getInt(),
        bytes.getInt());
  }

  ByteBuffer toNative() {
    byte[] address = gid.getAddress();
    return allocateNative()
        .putInt(number)
        .putInt(psn)
        .putInt(lid)
        .putInt(mtu)
        .putInt(dscp)
        .putShort(GID_AT + 10, (short) 0xffff) // Maps IPv4. A longer address overwrites it.
        .put(NATIVE_BYTES - address.length, address);
  }
}
