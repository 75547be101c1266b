package io.rdmakafka.transport;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** What a {@link Transport} drives: the functions of rkt.h, which documents them. */
interface Driver {
  void close(long transport);

  /** Fills {@code names} with the region's id, remote address and remote key. */
  ByteBuffer addRegion(long transport, int size, int access, long[] names)
      throws TransportException;

  /** Registers a direct buffer for sends, and returns the region's id. */
  int borrowRegion(long transport, ByteBuffer memory) throws TransportException;

  void removeRegion(long transport, int region) throws TransportException;

  int listen(long transport, int port) throws TransportException;

  int connect(long transport, String ip, int port, byte[] greeting) throws TransportException;

  int connectReader(long transport, String ip, int port, int timeoutMillis, boolean repeats)
      throws TransportException;

  void details(long transport, int endpoint, ByteBuffer details) throws TransportException;

  int addInlet(
      long transport,
      int type,
      int ring,
      int qkey,
      @Nullable String address,
      int port,
      int socketBytes,
      @Nullable String provider,
      ByteBuffer local)
      throws TransportException;

  void pair(long transport, int endpoint, ByteBuffer peer) throws TransportException;

  byte[] greeting(long transport, int endpoint) throws TransportException;

  /** Returns the IP address, a space and the port. */
  String peer(long transport, int endpoint) throws TransportException;

  void accept(long transport, int endpoint) throws TransportException;

  void reject(long transport, int endpoint, String reason) throws TransportException;

  void disconnect(long transport, int endpoint) throws TransportException;

  /** Returns why the endpoint closed. */
  TransportException release(long transport, int endpoint) throws TransportException;

  void post(long transport, ByteBuffer work, int count) throws TransportException;

  void sendGathered(long transport, int endpoint, ByteBuffer messages, int count)
      throws TransportException;

  int poll(long transport, ByteBuffer events, int capacity) throws TransportException;

  void await(long transport, int timeoutMillis) throws TransportException;

  void wakeUp(long transport);

  String noticeText(int notice);
}
