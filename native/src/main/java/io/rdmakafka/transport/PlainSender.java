package io.rdmakafka.transport;

import io.rdmakafka.transport.TransportException.Reason;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends bare messages on one connection, and blocks while the peer has no buffer for them. "Sent"
 * means that the peer's buffer has the bytes. It says nothing of what the peer then did with them.
 *
 * <p>An iWARP card completes a send before the peer has it. So on verbs each batch ends with a
 * probe, and its messages count as sent only when the peer's card has answered that.
 *
 * <p>For one thread. An interrupt ends a blocked call with {@link InterruptedIOException}.
 */
public final class PlainSender implements AutoCloseable {

  private static final int BATCH_BYTES = 256 * 1024;

  /**
   * With its probe, a batch must be one chain of work. Only a chain's end asks for a completion,
   * and Soft-iWARP would report a send's ahead of an earlier probe's.
   */
  private static final int CHAIN_LENGTH = 128;

  private static final Duration INTERRUPT_CHECK = Duration.ofMillis(100);

  private final Transport transport;
  private final Region region;
  private final SendRing ring;
  private final int depth;
  private final int batchLimit;
  private final int probesPerBatch;
  private final Queue<Integer> batchSizes = new ArrayDeque<>();
  private final Endpoint endpoint;
  private final EventHandler handler = new Handler();
  private boolean connected;
  private @Nullable TransportException failure;
  private int usedDepth; // By messages and probes, until their whole batch is complete.
  private int completedOfOldestBatch;
  private int batchedMessages;
  private long batchedBytes;

  private PlainSender(
      Transport transport, TransportOptions options, InetSocketAddress peer, int bufferSize)
      throws TransportException {
    this.transport = transport;
    this.depth = Math.min(options.sendDepth, options.completionDepth);
    this.probesPerBatch = options.kind == TransportKind.VERBS ? 1 : 0;
    if (depth <= probesPerBatch) {
      throw new IllegalArgumentException(
          "On verbs, the send and completion depths must be 2 or more, for a message and a probe.");
    }
    // A fraction of the depth, so that one batch fills while the others travel.
    this.batchLimit = Math.min(depth / 4, CHAIN_LENGTH - probesPerBatch);
    this.region = transport.addRegion(bufferSize, Region.Access.SEND);
    this.ring = new SendRing(bufferSize, depth);
    this.endpoint = transport.connect(peer);
  }

  /**
   * Opens a transport and connects. The options' send depth is the most messages and probes on
   * their way.
   *
   * @param bufferSize the bytes that may be on their way at once, and so the largest message
   */
  public static PlainSender connect(
      TransportOptions options, InetSocketAddress peer, int bufferSize, Duration timeout)
      throws IOException {
    return connect(Transport::open, options, peer, bufferSize, timeout);
  }

  static PlainSender connect(
      TransportFactory transports,
      TransportOptions options,
      InetSocketAddress peer,
      int bufferSize,
      Duration timeout)
      throws IOException {
    Transport transport = transports.open(options);
    try {
      PlainSender sender = new PlainSender(transport, options, peer, bufferSize);
      long start = System.nanoTime();
      sender.pollUntil(() -> sender.connected || System.nanoTime() - start > timeout.toNanos());
      if (!sender.connected) {
        throw new TransportException(
            Reason.UNREACHABLE,
            "The peer did not answer within %d ms. Check the address and port, and that it uses the %s transport too."
                .formatted(timeout.toMillis(), options.kind));
      }
      return sender;
    } catch (IOException | RuntimeException | Error e) {
      transport.close();
      throw e;
    }
  }

  /** Copies a message into the batch. It leaves when the batch is full, or at a flush. */
  public void send(byte[] source, int start, int length) throws IOException {
    endpoint.send(region, copyIn(source, start, length), length);
    afterSend(length);
  }

  /** As {@link #send(byte[], int, int)}, with an immediate. */
  public void send(byte[] source, int start, int length, int immediate) throws IOException {
    endpoint.send(region, copyIn(source, start, length), length, immediate);
    afterSend(length);
  }

  /** Sends what is batched, without waiting for it to arrive. */
  public void push() throws TransportException {
    if (batchedMessages > 0) {
      if (probesPerBatch > 0) {
        endpoint.probe();
      }
      usedDepth += probesPerBatch;
      batchSizes.add(batchedMessages);
    }
    batchedMessages = 0;
    batchedBytes = 0;
    transport.poll(handler, depth);
  }

  /** Waits, however long the peer takes, until it has every message. */
  public void flush() throws IOException {
    pollUntil(() -> ring.outstanding() == 0);
  }

  /** Returns how many messages the peer is known to have; it may have more. Any thread may ask. */
  public long sent() {
    return ring.freed();
  }

  /** Disconnects at once. Flush first, or the latest messages may not arrive. */
  @Override
  public void close() {
    transport.close();
  }

  private int copyIn(byte[] source, int start, int length) throws IOException {
    Objects.checkFromIndexSize(start, length, source.length);
    if (length > region.size()) {
      throw new TransportException(
          Reason.MESSAGE_TOO_LARGE,
          "A message of %d bytes does not fit the send buffer of %d."
              .formatted(length, region.size()));
    }
    throwFailure();
    int offset;
    while (usedDepth + probesPerBatch >= depth
        || (offset = ring.place(length)) == SendRing.NO_ROOM) {
      long before = sent();
      pollUntil(() -> sent() > before);
      throwFailure();
    }
    region.write(offset, source, start, length);
    return offset;
  }

  private void afterSend(int length) throws TransportException {
    batchedBytes += length;
    usedDepth++;
    if (++batchedMessages >= batchLimit || batchedBytes >= BATCH_BYTES) {
      push();
    }
  }

  private void pollUntil(BooleanSupplier done) throws IOException {
    push();
    while (!done.getAsBoolean()) {
      throwFailure();
      if (Thread.currentThread().isInterrupted()) {
        throw new InterruptedIOException("Interrupted while waiting for the peer.");
      }
      transport.await(INTERRUPT_CHECK);
      push();
    }
  }

  private void throwFailure() throws TransportException {
    if (failure != null) {
      throw failure;
    }
  }

  private final class Handler implements EventHandler {
    @Override
    public void onConnected(Endpoint endpoint) {
      connected = true;
    }

    @Override
    public void onSent(Endpoint endpoint, int count) {
      completedOfOldestBatch += count;
      while (!batchSizes.isEmpty()
          && completedOfOldestBatch >= batchSizes.element() + probesPerBatch) {
        int messages = batchSizes.remove();
        completedOfOldestBatch -= messages + probesPerBatch;
        usedDepth -= messages + probesPerBatch;
        ring.free(messages);
      }
    }

    @Override
    public void onClosed(Endpoint endpoint, TransportException why) {
      failure = why;
    }
  }
}
