package io.rdmakafka.transport;

import java.net.InetAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How to open an {@link Inlet}. */
public final class InletOptions {
  /** The type of queue pair. */
  public enum Type {
    /** Reliable: a peer that finds no receive waits. */
    RC(0),
    /** Connected, but a message that finds no receive is lost. */
    UC(1),
    /** Datagrams from anyone. Each message begins with 40 bytes of routing header. */
    UD(2),
    /** Plain UDP. Each message is a whole Ethernet frame. */
    RAW(3);

    final int code;

    Type(int code) {
      this.code = code;
    }
  }

  final Type type;
  @Nullable Region ring;
  int qkey;
  @Nullable InetAddress group;
  int udpPort;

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
  public InletOptions group(InetAddress address) {
    group = address;
    return this;
  }

  /** For raw packets: the port of the transport's IPv4 address that they are sent to. */
  public InletOptions udpPort(int port) {
    udpPort = Objects.checkIndex(port, 1 << 16);
    return this;
  }
}
