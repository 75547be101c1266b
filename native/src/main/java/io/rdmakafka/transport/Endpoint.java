package io.rdmakafka.transport;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * One end of a reliable, ordered connection, or of an {@link Inlet}. Only its transport's thread
 * may use it, and only until {@link EventHandler#onClosed}.
 *
 * <p>Receives and sends wait in a batch until the transport next flushes, polls or waits. Trouble
 * with the connection is never thrown from here: it ends in {@code onClosed}.
 */
public final class Endpoint {
  final int id;
  private final Transport transport;
  private final InetSocketAddress peer;
  private final byte[] greeting;
  private boolean closed;

  Endpoint(Transport transport, int id, InetSocketAddress peer, byte[] greeting) {
    this.transport = transport;
    this.id = id;
    this.peer = peer;
    this.greeting = greeting;
  }

  public InetSocketAddress peer() {
    return peer;
  }

  /** What the request carried, padded with zeros to 56 bytes: cards do not tell its length. */
  public byte[] greeting() {
    return greeting.clone();
  }

  /** A reader has them once it is connected. */
  public EndpointDetails details() throws TransportException {
    ByteBuffer details = EndpointDetails.allocateNative();
    transport.flushThen((driver, handle) -> driver.details(handle, id, details));
    return EndpointDetails.fromNative(details);
  }

  /** The buffer is the card's until {@link EventHandler#onReceived} repeats the tag. */
  public void receive(Region region, int offset, int length, int tag) throws TransportException {
    queue(WorkBatch.RECEIVE, idOf(region), offset, length, tag, 0);
  }

  /** Posts a SEND. The buffer is the card's until {@link EventHandler#onSent} counts it. */
  public void send(Region region, int offset, int length) throws TransportException {
    queue(WorkBatch.SEND, idOf(region), offset, length, 0, 0);
  }

  /** Posts a SEND_WITH_IMM. */
  public void send(Region region, int offset, int length, int immediate) throws TransportException {
    queue(WorkBatch.SEND_IMMEDIATE, idOf(region), offset, length, 0, immediate);
  }

  /** Posts one SEND, which the card gathers from two buffers. Both are its until {@code onSent}. */
  public void sendGathered(
      Region head, int headOffset, int headLength, Region tail, int tailOffset, int tailLength)
      throws TransportException {
    requireOpen();
    transport
        .gatherBatchFor(id)
        .add(id, idOf(head), headOffset, headLength, idOf(tail), tailOffset, tailLength);
  }

  /** Posts a WRITE_WITH_IMM of no bytes. It reaches the peer as an empty message. */
  public void writeImmediate(int immediate) throws TransportException {
    queue(WorkBatch.WRITE_IMMEDIATE, 0, 0, 0, 0, immediate);
  }

  /**
   * Posts a WRITE of no bytes, which the peer's card acknowledges unseen by its program. On iWARP
   * it is a READ, if the peer allows one. It counts as a send. Verbs only.
   */
  public void probe() throws TransportException {
    queue(WorkBatch.PROBE, 0, 0, 0, 0, 0);
  }

  /**
   * Posts a WRITE with no key, to learn whether packets of that length reach the peer's card. If
   * they do not, the connection ends as {@code UNREACHABLE}. If they do, the card refuses them, and
   * it ends for another reason. Verbs only.
   */
  public void testPath(Region region, int offset, int length) throws TransportException {
    queue(WorkBatch.TEST_PATH, idOf(region), offset, length, 0, 0);
  }

  /** Posts an RDMA READ. The buffer is the card's until {@link EventHandler#onRead}. */
  public void read(
      Region region, int offset, int length, long remoteAddress, int remoteKey, int tag)
      throws TransportException {
    batch().add(WorkBatch.READ, id, idOf(region), offset, length, tag, remoteKey, remoteAddress);
  }

  /** Accepts a request. Receives posted so far are in place before the peer can send. */
  public void accept() throws TransportException {
    transport.flushThen((driver, handle) -> driver.accept(handle, id));
  }

  /** Refuses a request. The peer can show the first 148 characters of an ASCII reason. */
  public void reject(String reason) throws TransportException {
    Objects.requireNonNull(reason);
    transport.flushThen((driver, handle) -> driver.reject(handle, id, reason));
  }

  /** Starts to close. Messages that have arrived are still reported, before {@code onClosed}. */
  public void disconnect() throws TransportException {
    if (!closed) {
      transport.flushThen((driver, handle) -> driver.disconnect(handle, id));
    }
  }

  void pair(QueuePair peer) throws TransportException {
    transport.flushThen((driver, handle) -> driver.pair(handle, id, peer.toNative()));
  }

  void markClosed() {
    closed = true;
  }

  private int idOf(Region region) {
    return region.idIn(transport);
  }

  private void queue(int op, int region, int offset, int length, int tag, int immediate)
      throws TransportException {
    batch().add(op, id, region, offset, length, tag, immediate, 0);
  }

  private WorkBatch batch() throws TransportException {
    requireOpen();
    return transport.batchWithRoom();
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("The endpoint is closed.");
    }
  }

  @Override
  public String toString() {
    return Addresses.format(peer);
  }
}
