package io.rdmakafka.cli.selftest;

import io.rdmakafka.cli.doctor.Finding;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.EventHandler;
import io.rdmakafka.transport.Region;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One end of a check's connection, on a transport of its own, with buffers of one size. */
final class Connection implements EventHandler {
  /** A message that has arrived in a slot. */
  record Message(int slot, int length, long immediate) {}

  static final int MOST_SLOTS = 256;
  static final int READ_DEPTH = 4;

  private static final Duration PAUSE = Duration.ofMillis(5);

  final Transport transport;
  private final End end;
  private final Region buffers;
  private final int slotBytes;
  private final Queue<Message> messages = new ArrayDeque<>();
  private @Nullable Endpoint endpoint;
  private @Nullable TransportException closed;
  private boolean connected;
  private long sent;
  private int reads;

  private Connection(End end, int slots, int slotBytes) throws TransportException {
    this.end = end;
    this.slotBytes = slotBytes;
    transport =
        Transport.open(
            new TransportOptions(end.transport, end.address())
                .receiveDepth(MOST_SLOTS)
                .sendDepth(MOST_SLOTS)
                .readDepth(READ_DEPTH)
                .trafficClass(end.trafficClass));
    end.closeLast(transport::close);
    buffers = transport.addRegion(slots * slotBytes, Region.Access.RECEIVE);
    end.whileIdle(this::poll);
  }

  /** At the receiving end: returns when the sender has asked to connect. */
  static Connection listen(End end, int slots, int slotBytes)
      throws IOException, InterruptedException {
    Connection connection = new Connection(end, slots, slotBytes);
    end.tell(connection.transport.listen(0));
    connection.await("a connection request", () -> connection.endpoint != null);
    return connection;
  }

  /** At the sending end: asks to connect, and does not wait for the answer. */
  static Connection request(End end, int slots, int slotBytes)
      throws IOException, InterruptedException {
    Connection connection = new Connection(end, slots, slotBytes);
    int port = (int) end.hear("the receiver to listen");
    connection.endpoint =
        connection.transport.connect(new InetSocketAddress(end.peerAddress(), port));
    return connection;
  }

  static Connection connect(End end, int slots, int slotBytes)
      throws IOException, InterruptedException {
    Connection connection = request(end, slots, slotBytes);
    connection.awaitConnected();
    return connection;
  }

  /** Posts receives for the first so many slots, and accepts. */
  void accept(int receives) throws IOException, InterruptedException {
    for (int slot = 0; slot < receives; slot++) {
      receive(slot);
    }
    endpoint().accept();
    awaitConnected();
  }

  /** Throws why the connection has ended, if it has. */
  Endpoint endpoint() throws TransportException {
    if (closed != null) {
      throw closed;
    }
    return Objects.requireNonNull(endpoint);
  }

  void receive(int slot) throws TransportException {
    endpoint().receive(buffers, slot * slotBytes, slotBytes, slot);
  }

  /** Sends the message of this number from a slot. */
  void send(int slot, long number, int length) throws TransportException {
    Payloads.write(number, length, buffers, slot * slotBytes);
    endpoint().send(buffers, slot * slotBytes, length);
  }

  void sendWithImmediate(int slot, long number, int length, int immediate)
      throws TransportException {
    Payloads.write(number, length, buffers, slot * slotBytes);
    endpoint().send(buffers, slot * slotBytes, length, immediate);
  }

  /** Waits for the next message, which must be the one of this number. */
  Message expect(long number, int length) throws IOException, InterruptedException {
    if (!hasMessage()) {
      await("message " + number + ", of " + length + " bytes", this::hasMessage);
    }
    Message message = messages.remove();
    return buffers.lend(
        message.slot() * slotBytes,
        message.length(),
        arrived -> {
          Payloads.verify(number, length, arrived);
          return message;
        });
  }

  boolean hasMessage() {
    return !messages.isEmpty();
  }

  void awaitSent(long count) throws IOException, InterruptedException {
    await("its sends to complete", () -> sent >= count);
  }

  void awaitReads(int count) throws IOException, InterruptedException {
    await("its READs to complete", () -> reads >= count);
  }

  /** Polls for a while, during which the connection must last. */
  void hold(Duration time) throws IOException, InterruptedException {
    long start = System.nanoTime();
    await("a pause to end", () -> System.nanoTime() - start >= time.toNanos());
  }

  /** Returns why it ended. */
  TransportException awaitClose() throws IOException, InterruptedException {
    await("the connection to end", () -> closed != null);
    return Objects.requireNonNull(closed);
  }

  /** Polls until the condition holds. Throws if the connection ends first. */
  void await(String what, BooleanSupplier condition) throws IOException, InterruptedException {
    end.await(
        what,
        () -> {
          if (condition.getAsBoolean()) {
            return true;
          }
          if (closed != null) {
            throw new IOException(
                "The connection ended while it waited for %s. %s"
                    .formatted(what, closed.getMessage()));
          }
          poll();
          return condition.getAsBoolean();
        });
  }

  private void awaitConnected() throws IOException, InterruptedException {
    await("the handshake", () -> connected);
  }

  private void poll() throws TransportException {
    if (transport.poll(this, MOST_SLOTS) == 0) {
      transport.await(PAUSE);
    }
  }

  @Override
  public void onRequest(Endpoint requested) throws TransportException {
    if (endpoint == null) {
      endpoint = requested;
    } else {
      requested.reject("This self-test has its sender.");
    }
  }

  @Override
  public void onConnected(Endpoint at) {
    connected = true;
  }

  @Override
  public void onReceived(Endpoint at, int tag, int length, long immediate) {
    messages.add(new Message(tag, length, immediate));
  }

  @Override
  public void onSent(Endpoint at, int count) {
    sent += count;
  }

  @Override
  public void onRead(Endpoint at, int tag) {
    reads++;
  }

  @Override
  public void onClosed(Endpoint at, TransportException why) {
    if (at.equals(endpoint)) {
      closed = why;
    }
  }

  @Override
  public void onNotice(String text) {
    end.note(Finding.warning(Finding.Check.DEVICE, Addresses.format(end.address()), text));
  }
}
