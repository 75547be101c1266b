package io.rdmakafka.transport;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The C library, through JNI. Call {@link NativeLibrary#load} first. */
final class Native implements Driver {
  native long open(int kind, String localIp, TransportOptions options) throws TransportException;

  native @Nullable ByteBuffer map(int size);

  native void unmap(ByteBuffer memory);

  @Override
  public native void close(long transport);

  @Override
  public native ByteBuffer addRegion(long transport, int size, int access, long[] names)
      throws TransportException;

  @Override
  public native int borrowRegion(long transport, ByteBuffer memory) throws TransportException;

  @Override
  public native void removeRegion(long transport, int region) throws TransportException;

  @Override
  public native int listen(long transport, int port) throws TransportException;

  @Override
  public native int connect(long transport, String ip, int port, byte[] greeting)
      throws TransportException;

  @Override
  public native int connectReader(
      long transport, String ip, int port, int timeoutMillis, boolean repeats)
      throws TransportException;

  @Override
  public native void details(long transport, int endpoint, ByteBuffer details)
      throws TransportException;

  @Override
  public native int addInlet(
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

  @Override
  public native void pair(long transport, int endpoint, ByteBuffer peer) throws TransportException;

  @Override
  public native byte[] greeting(long transport, int endpoint) throws TransportException;

  @Override
  public native String peer(long transport, int endpoint) throws TransportException;

  @Override
  public native void accept(long transport, int endpoint) throws TransportException;

  @Override
  public native void reject(long transport, int endpoint, String reason) throws TransportException;

  @Override
  public native void disconnect(long transport, int endpoint) throws TransportException;

  @Override
  public native TransportException release(long transport, int endpoint) throws TransportException;

  @Override
  public native void post(long transport, ByteBuffer work, int count) throws TransportException;

  @Override
  public native void sendGathered(long transport, int endpoint, ByteBuffer messages, int count)
      throws TransportException;

  @Override
  public native int poll(long transport, ByteBuffer events, int capacity) throws TransportException;

  @Override
  public native void await(long transport, int timeoutMillis) throws TransportException;

  @Override
  public native void wakeUp(long transport);

  @Override
  public native String noticeText(int notice);

  /** Called from C. */
  @SuppressWarnings("EnumOrdinal") // The contract tests hold both enums to one order.
  static TransportException exception(int cause, String text) {
    return new TransportException(TransportException.Reason.values()[cause], text);
  }
}
