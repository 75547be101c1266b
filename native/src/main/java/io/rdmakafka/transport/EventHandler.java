package io.rdmakafka.transport;

import java.net.InetAddress;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Hears of events inside {@link Transport#poll}, on its thread. It may post and disconnect. */
public interface EventHandler {
  /** The immediate of a message that had none. */
  long NO_IMMEDIATE = -1;

  /** A peer asks to connect. Post receives and then accept, or reject. */
  default void onRequest(Endpoint endpoint) throws TransportException {
    endpoint.reject("It takes no connections.");
  }

  /** The handshake is complete. On an accepted endpoint, messages can come before this. */
  default void onConnected(Endpoint endpoint) throws TransportException {}

  /**
   * The receive posted with this tag holds a message, and its buffer is the caller's again.
   *
   * @param immediate an unsigned 32-bit value, or {@link #NO_IMMEDIATE}
   */
  default void onReceived(Endpoint endpoint, int tag, int length, long immediate)
      throws TransportException {}

  /**
   * As {@link #onReceived}, for a UDP or RDM inlet, which uses its receives in no certain order.
   *
   * @param length above the receive's if the datagram was cut
   * @param immediate of up to 64 bits
   * @param source null if it is not known
   */
  default void onDatagram(
      Endpoint endpoint, int tag, int length, OptionalLong immediate, @Nullable InetAddress source)
      throws TransportException {}

  /** A UDP or RDM inlet has lost so many more messages. */
  default void onDropped(Endpoint endpoint, long count) {}

  /** The peer has the endpoint's oldest {@code count} sends or probes. Their buffers are free. */
  default void onSent(Endpoint endpoint, int count) throws TransportException {}

  /** The READ posted with this tag has filled its buffer. */
  default void onRead(Endpoint endpoint, int tag) throws TransportException {}

  /** The last event of every endpoint. All buffers still posted on it are the caller's again. */
  void onClosed(Endpoint endpoint, TransportException why) throws TransportException;

  /** Something happened that an operator should hear of, such as a port going down. */
  default void onNotice(String text) {}

  /**
   * A request's MTU or traffic class does not suit this host. It comes after {@link #onRequest}.
   */
  default void onPathMismatch(Endpoint endpoint, String text) {}
}
