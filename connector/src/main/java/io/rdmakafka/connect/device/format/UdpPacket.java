package io.rdmakafka.connect.device.format;

import io.rdmakafka.transport.Addresses;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Finds the payload in an Ethernet frame of UDP over IPv4, under up to two VLAN tags. */
public final class UdpPacket {
  /** Room for a jumbo frame. A card stops a queue pair at a packet that does not fit. */
  public static final int LARGEST_PACKET = 9216;

  private static final int ADDRESSES = 12;
  private static final int VLAN_TAG = 4;
  private static final int MOST_TAGS = 2;
  private static final int CUSTOMER_VLAN = 0x8100;
  private static final int SERVICE_VLAN = 0x88a8;
  private static final int IPV4 = 0x0800;
  private static final int LEAST_IP_HEADER = 20;
  private static final int FRAGMENT_BITS = 0x3fff;
  private static final int UDP = 17;
  private static final int UDP_HEADER = 8;

  private UdpPacket() {}

  /**
   * Returns null for any other frame, or a damaged one. Lengths come from the headers, since
   * Ethernet pads.
   */
  public static @Nullable Datagram open(ByteBuffer frame, int port) {
    int ip = ipOffset(frame);
    if (ip < 0 || frame.limit() - ip < LEAST_IP_HEADER) {
      return null;
    }
    int versionAndWords = Byte.toUnsignedInt(frame.get(ip));
    int udp = ip + 4 * (versionAndWords & 0xf);
    int end = ip + frame.getChar(ip + 2);
    if (versionAndWords >> 4 != 4
        || udp < ip + LEAST_IP_HEADER
        || end < udp + UDP_HEADER
        || end > frame.limit()
        || (frame.getChar(ip + 6) & FRAGMENT_BITS) != 0
        || frame.get(ip + 9) != UDP
        || !isZero(sum(frame, ip, udp))) {
      return null;
    }
    int length = frame.getChar(udp + 4);
    return frame.getChar(udp + 2) == port
            && length >= UDP_HEADER
            && udp + length <= end
            && hasRightChecksum(frame, ip, udp, length)
        ? new Datagram(Addresses.read(frame, ip + 12, 4), udp + UDP_HEADER, length - UDP_HEADER)
        : null;
  }

  private static int ipOffset(ByteBuffer frame) {
    int last = Math.min(ADDRESSES + MOST_TAGS * VLAN_TAG, frame.limit() - Short.BYTES);
    for (int at = ADDRESSES; at <= last; at += VLAN_TAG) {
      int type = frame.getChar(at);
      if (type != CUSTOMER_VLAN && type != SERVICE_VLAN) {
        return type == IPV4 ? at + Short.BYTES : -1;
      }
    }
    return -1;
  }

  /** It also covers the addresses, the protocol and the length. A sender may leave it at 0. */
  private static boolean hasRightChecksum(ByteBuffer frame, int ip, int udp, int length) {
    return frame.getChar(udp + 6) == 0
        || isZero(sum(frame, ip + 12, ip + 20) + UDP + length + sum(frame, udp, udp + length));
  }

  /** In ones' complement, bytes and their checksum add up to zero. */
  private static boolean isZero(long sum) {
    return sum % 0xffff == 0;
  }

  /** Adds two 16-bit words at a time, which {@link #isZero} cannot tell from adding each. */
  private static long sum(ByteBuffer frame, int start, int end) {
    long sum = 0;
    int at = start;
    for (; at <= end - Integer.BYTES; at += Integer.BYTES) {
      sum += Integer.toUnsignedLong(frame.getInt(at));
    }
    for (int shift = 24; at < end; at++, shift -= Byte.SIZE) {
      sum += Byte.toUnsignedLong(frame.get(at)) << shift;
    }
    return sum;
  }
}
