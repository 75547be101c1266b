package io.rdmakafka.transport;

import java.net.InetAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How to open an {@link Inlet}. */
public final class InletOptions {
  /** The first four are queue pairs, on verbs. */
  public enum Type {
    /** Reliable: a peer that finds no receive waits. */
    RC(0),
    /** Connected, but a message that finds no receive is lost. */
    UC(1),
    /** Datagrams from anyone. Each message begins with 40 bytes of routing header. */
    UD(2),
    /** Plain UDP. Each message is a whole Ethernet frame. */
    RAW(3),
    /**
     * A UDP socket of the kernel, on either transport. It reports {@link EventHandler#onDatagram}.
     */
    UDP(4),
    /** libfabric's reliable datagrams, on fabric. It reports those too, and its senders wait. */
    RDM(5);

    final int code;

    Type(int code) {
      this.code = code;
    }
  }

  final Type type;
  @Nullable Region ring;
  int qkey;
  @Nullable InetAddress address;
  int port;
  int socketBytes;
  @Nullable String provider;

  public InletOptions(Type type) {
    this.type = type;
  }

  /**
   * For RC and UC: the one region that the peer can WRITE. Receives must then be empty, and a
   * message's length is that of the WRITE_WITH_IMM that it reports.
   */
  public InletOptions ring(Region region) {
    ring = region;
    return this;
  }

  /** For UD: the key that datagrams must carry. */
  public InletOptions qkey(int key) {
    qkey = key;
    return this;
  }

  /** For UD: a multicast group. {@link EventHandler#onConnected} tells that it is joined. */
  public InletOptions group(InetAddress group) {
    return address(group);
  }

  /** For UDP: an address in place of the transport's, or a group to join on its interface. */
  public InletOptions address(InetAddress address) {
    this.address = address;
    return this;
  }

  /** For UDP: how much the kernel is asked to queue. It grants at most net.core.rmem_max. */
  public InletOptions socketBytes(int bytes) {
    socketBytes = Objects.checkIndex(bytes, Integer.MAX_VALUE);
    return this;
  }

  /** For RDM: libfabric's name of a provider, and the port to take. */
  public InletOptions rdm(String provider, int port) {
    this.provider = provider;
    this.port = Objects.checkIndex(port, 1 << 16);
    return this;
  }

  /** For UDP, and for raw packets to the transport's IPv4 address: the port. */
  public InletOptions udpPort(int port) {
    this.port = Objects.checkIndex(port, 1 << 16);
    return this;
  }
}
