package io.rdmakafka.transport;

import io.rdmakafka.transport.Region.Access;
import io.rdmakafka.transport.ScriptedEndpoint.Work;
import io.rdmakafka.transport.TransportException.Reason;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Stands in for the C library under one transport of a {@link ScriptedNetwork}. */
final class ScriptedDriver implements Driver {
  /** An {@code rkt_event}. */
  record Event(
      int kind,
      ScriptedEndpoint endpoint,
      int tag,
      int length,
      int immediate,
      boolean hasImmediate) {}

  private record Memory(ByteBuffer bytes, int access) {}

  private static final int GREETING_BYTES = 56;
  private static final int REJECT_CHARACTERS = 148;

  private final ScriptedNetwork network;
  private final InetAddress localAddress;
  private final int completionDepth;
  private final Map<Integer, Integer> depthByEventKind;
  private final Map<Integer, Memory> regions = new HashMap<>();
  private final Map<Integer, ScriptedEndpoint> endpoints = new LinkedHashMap<>();
  private final Queue<Event> events = new ArrayDeque<>();
  private @Nullable InetSocketAddress listening;
  private @Nullable TransportException failure;
  private int nextId = 1;
  private int outstanding;
  private boolean woken;

  ScriptedDriver(ScriptedNetwork network, TransportOptions options) {
    this.network = network;
    localAddress = options.localAddress;
    completionDepth = options.completionDepth;
    depthByEventKind =
        Map.of(
            EventBatch.RECEIVED, options.receiveDepth,
            EventBatch.SENT, options.sendDepth,
            EventBatch.READ, options.readDepth);
  }

  @Override
  public void close(long transport) {
    synchronized (network) {
      closeEndpoints(closedHere(), closedByPeer());
      network.remove(this);
    }
  }

  @Override
  public ByteBuffer addRegion(long transport, int size, int access, long[] names)
      throws TransportException {
    synchronized (network) {
      ByteBuffer bytes = ByteBuffer.allocateDirect(size);
      int id = register(bytes, access);
      names[0] = id;
      names[1] = remoteAddressOf(id);
      names[2] = id;
      return bytes;
    }
  }

  @Override
  public int borrowRegion(long transport, ByteBuffer memory) throws TransportException {
    synchronized (network) {
      return register(memory, Access.SEND.code);
    }
  }

  @Override
  public void removeRegion(long transport, int region) {
    synchronized (network) {
      regions.remove(region);
    }
  }

  @Override
  public int listen(long transport, int port) throws TransportException {
    synchronized (network) {
      require(listening == null, "The transport is already listening.");
      var address = new InetSocketAddress(localAddress, port == 0 ? network.freePort() : port);
      if (network.listenerAt(address) != null) {
        throw new TransportException(
            Reason.PORT_TAKEN,
            "Port %d on %s is taken by another listener."
                .formatted(port, Addresses.format(localAddress)));
      }
      listening = address;
      return address.getPort();
    }
  }

  @Override
  public int connect(long transport, String ip, int port, byte[] greeting)
      throws TransportException {
    require(greeting.length <= GREETING_BYTES, "A greeting has up to 56 bytes.");
    synchronized (network) {
      InetSocketAddress address = new InetSocketAddress(ip, port);
      ScriptedEndpoint endpoint = addEndpoint(address, greeting);
      ScriptedDriver listener = network.listenerAt(address);
      TransportException scripted = network.takeConnectFailure();
      if (scripted != null) {
        endpoint.close(scripted, scripted);
      } else if (listener == null) {
        endpoint.close(refused(""), closedByPeer());
      } else {
        ScriptedEndpoint request =
            listener.addEndpoint(new InetSocketAddress(localAddress, network.freePort()), greeting);
        endpoint.peer = request;
        request.peer = endpoint;
        request.requested = true;
        request.emit(EventBatch.REQUESTED, 0, 0);
      }
      return endpoint.id;
    }
  }

  @Override
  public int connectReader(long transport, String ip, int port, int timeoutMillis, boolean repeats)
      throws TransportException {
    synchronized (network) {
      InetSocketAddress address = new InetSocketAddress(ip, port);
      ScriptedEndpoint reader = addEndpoint(address, new byte[0]);
      ScriptedDevice device = network.deviceAt(address);
      if (device == null || !device.accept(reader, repeats)) {
        reader.close(refused(""), closedByPeer());
      }
      return reader.id;
    }
  }

  @Override
  public void details(long transport, int endpoint, ByteBuffer details) throws TransportException {
    ScriptedDevice device = endpoint(endpoint).device;
    if (device != null) {
      details.putInt(Long.BYTES, network.largestRead());
      details.put(Long.BYTES + Integer.BYTES, device.reply());
    }
  }

  @Override
  public int addInlet(
      long transport,
      int type,
      int ring,
      int qkey,
      @Nullable String address,
      int port,
      int socketBytes,
      @Nullable String provider,
      ByteBuffer local)
      throws TransportException {
    throw noInlets();
  }

  @Override
  public void pair(long transport, int endpoint, ByteBuffer peer) throws TransportException {
    throw noInlets();
  }

  @Override
  public byte[] greeting(long transport, int endpoint) throws TransportException {
    return endpoint(endpoint).greeting;
  }

  @Override
  public String peer(long transport, int endpoint) throws TransportException {
    InetSocketAddress peer = endpoint(endpoint).peerAddress;
    return Addresses.format(peer.getAddress()) + " " + peer.getPort();
  }

  @Override
  public void accept(long transport, int endpoint) throws TransportException {
    synchronized (network) {
      request(endpoint).accept();
    }
  }

  @Override
  public void reject(long transport, int endpoint, String reason) throws TransportException {
    synchronized (network) {
      request(endpoint).close(closedHere(), refused(reason));
    }
  }

  @Override
  public void disconnect(long transport, int endpoint) throws TransportException {
    synchronized (network) {
      ScriptedEndpoint closing = endpoint(endpoint);
      closing.close(closedHere(), closing.requested ? refused("") : closedByPeer());
    }
  }

  @Override
  public TransportException release(long transport, int endpoint) throws TransportException {
    synchronized (network) {
      TransportException why = endpoint(endpoint).whyClosed;
      if (why == null) {
        throw misuse("An endpoint is released after its CLOSED event.");
      }
      outstanding -= Arrays.stream(endpoint(endpoint).outstanding).sum();
      endpoints.remove(endpoint);
      return why;
    }
  }

  @Override
  public void post(long transport, ByteBuffer work, int count) throws TransportException {
    ByteBuffer entries = work.duplicate().order(work.order());
    synchronized (network) {
      for (int i = 0; i < count; i++) {
        int op = entries.getInt();
        ScriptedEndpoint endpoint = endpoint(entries.getInt());
        int region = entries.getInt();
        int length = entries.getInt();
        ByteBuffer buffer = buffer(op, region, entries.getLong(), length);
        Work next = new Work(op, buffer, entries.getInt(), entries.getInt(), entries.getLong());
        if (endpoint.whyClosed == null) {
          reserveRoom(endpoint, op);
          endpoint.post(next);
        }
      }
    }
  }

  @Override
  public void sendGathered(long transport, int id, ByteBuffer messages, int count)
      throws TransportException {
    ByteBuffer entries = messages.duplicate().order(messages.order());
    synchronized (network) {
      ScriptedEndpoint endpoint = endpoint(id);
      for (int i = 0; i < count; i++) {
        ByteBuffer head = nextPiece(entries);
        ByteBuffer tail = nextPiece(entries);
        ByteBuffer whole = ByteBuffer.allocate(head.capacity() + tail.capacity());
        if (endpoint.whyClosed == null) {
          reserveRoom(endpoint, WorkBatch.SEND);
          endpoint.post(new Work(WorkBatch.SEND, whole.put(head).put(tail).flip(), 0, 0, 0));
        }
      }
    }
  }

  @Override
  public int poll(long transport, ByteBuffer target, int capacity) throws TransportException {
    ByteBuffer entries = target.duplicate().order(target.order());
    synchronized (network) {
      if (failure != null) {
        throw failure;
      }
      int count = Math.min(capacity, events.size());
      for (int i = 0; i < count; i++) {
        Event event = events.remove();
        if (depthByEventKind.containsKey(event.kind())) {
          event.endpoint().outstanding[event.kind()]--;
          outstanding--;
        }
        entries.putInt(event.kind()).putInt(event.endpoint().id).putInt(event.tag());
        entries.putInt(event.length()).putLong(Integer.toUnsignedLong(event.immediate()));
        entries.putInt(event.hasImmediate() ? 1 : 0).putInt(0).put(new byte[16]);
      }
      return count;
    }
  }

  /** As in C, an interrupt does not end the sleep, and stays set. */
  @Override
  public void await(long transport, int timeoutMillis) {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
    boolean interrupted = false;
    synchronized (network) {
      while (!woken && events.isEmpty() && failure == null && deadline - System.nanoTime() > 0) {
        try {
          TimeUnit.NANOSECONDS.timedWait(network, deadline - System.nanoTime());
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
      woken = false;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void wakeUp(long transport) {
    synchronized (network) {
      woken = true;
      network.notifyAll();
    }
  }

  @Override
  public String noticeText(int notice) {
    throw new AssertionError("A scripted transport has no notices");
  }

  boolean listensOn(InetSocketAddress address) {
    return address.equals(listening);
  }

  void emit(Event event) {
    synchronized (network) {
      events.add(event);
      network.notifyAll();
    }
  }

  void fail(TransportException why) {
    synchronized (network) {
      failure = why;
      network.notifyAll();
    }
  }

  void closeEndpoints(TransportException here, TransportException atPeers) {
    endpoints.values().forEach(endpoint -> endpoint.close(here, atPeers));
  }

  /** Returns the range that a peer's READ names, or null if it may not read all of that. */
  @Nullable ByteBuffer exposed(int key, long address, int length) {
    Memory memory = regions.get(key);
    return memory == null || memory.access() != Access.EXPOSED.code
        ? null
        : slice(memory, address - remoteAddressOf(key), length);
  }

  static TransportException closedByPeer() {
    return new TransportException(Reason.CLOSED_BY_PEER, "The peer closed the connection.");
  }

  long pinnedBytes() {
    return regions.values().stream().mapToLong(memory -> memory.bytes().capacity()).sum();
  }

  private int register(ByteBuffer bytes, int access) throws TransportException {
    network.onRegistration(bytes.capacity());
    regions.put(nextId, new Memory(bytes, access));
    return nextId++;
  }

  private ByteBuffer nextPiece(ByteBuffer entries) throws TransportException {
    int region = entries.getInt();
    int length = entries.getInt();
    return buffer(WorkBatch.SEND, region, entries.getLong(), length);
  }

  private ScriptedEndpoint addEndpoint(InetSocketAddress peer, byte[] greeting) {
    var endpoint =
        new ScriptedEndpoint(this, nextId++, peer, Arrays.copyOf(greeting, GREETING_BYTES));
    endpoints.put(endpoint.id, endpoint);
    return endpoint;
  }

  private ScriptedEndpoint endpoint(int id) throws TransportException {
    synchronized (network) {
      ScriptedEndpoint endpoint = endpoints.get(id);
      if (endpoint == null) {
        throw misuse("Endpoint " + id + " does not exist, or was released.");
      }
      return endpoint;
    }
  }

  private ScriptedEndpoint request(int id) throws TransportException {
    ScriptedEndpoint endpoint = endpoint(id);
    require(
        endpoint.requested || endpoint.whyClosed != null,
        "Only a connection request can be accepted or rejected.");
    return endpoint;
  }

  private ByteBuffer buffer(int op, int region, long offset, int length) throws TransportException {
    if (op == WorkBatch.WRITE_IMMEDIATE || op == WorkBatch.PROBE) {
      return ByteBuffer.allocate(0);
    }
    Memory memory = regions.get(region);
    ByteBuffer buffer = memory == null ? null : slice(memory, offset, length);
    if (memory == null || buffer == null) {
      throw misuse(length + " bytes at offset " + offset + " lie outside a region.");
    }
    require(
        op != WorkBatch.RECEIVE
            || memory.access() == Access.RECEIVE.code
            || memory.access() == Access.READ_INTO.code,
        "The region cannot take a receive.");
    require(
        op != WorkBatch.READ || memory.access() == Access.READ_INTO.code,
        "The region cannot take a READ.");
    return buffer;
  }

  private void reserveRoom(ScriptedEndpoint endpoint, int op) throws TransportException {
    require(
        endpoint.connected || (endpoint.requested && op == WorkBatch.RECEIVE),
        "The endpoint is not connected yet.");
    int kind =
        switch (op) {
          case WorkBatch.RECEIVE -> EventBatch.RECEIVED;
          case WorkBatch.READ -> EventBatch.READ;
          default -> EventBatch.SENT;
        };
    int depth = depthByEventKind.getOrDefault(kind, 0);
    if (endpoint.outstanding[kind] == depth) {
      throw misuse("The work would overfill a queue of " + depth + ".");
    }
    if (outstanding == completionDepth) {
      throw misuse("The work would overfill a completion queue of " + completionDepth + ".");
    }
    endpoint.outstanding[kind]++;
    outstanding++;
  }

  private static @Nullable ByteBuffer slice(Memory memory, long offset, int length) {
    boolean inside = offset >= 0 && length >= 0 && offset <= memory.bytes().capacity() - length;
    return inside ? memory.bytes().slice((int) offset, length) : null;
  }

  private static long remoteAddressOf(int region) {
    return (long) region << 32;
  }

  private static TransportException closedHere() {
    return new TransportException(Reason.CLOSED_HERE, "This side closed the connection.");
  }

  private static TransportException refused(String reason) {
    String shown = reason.substring(0, Math.min(reason.length(), REJECT_CHARACTERS));
    return new TransportException(
        Reason.REFUSED,
        shown.isEmpty()
            ? "The connection was refused. Check that the receiver is running."
            : "The peer refused the connection: " + shown.replaceAll("[^ -~]", "?"));
  }

  private static TransportException noInlets() {
    return misuse("A scripted transport has no inlets.");
  }

  private static void require(boolean condition, String text) throws TransportException {
    if (!condition) {
      throw misuse(text);
    }
  }

  private static TransportException misuse(String text) {
    return new TransportException(Reason.MISUSE, text);
  }
}
