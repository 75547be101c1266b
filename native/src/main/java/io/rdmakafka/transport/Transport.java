package io.rdmakafka.transport;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One card, with one completion queue for all of its connections.
 *
 * <pre>{@code
 * try (Transport transport = Transport.open(new TransportOptions(VERBS, address))) {
 *   Region buffers = transport.addRegion(1 << 20, Region.Access.RECEIVE);
 *   transport.listen(7471);
 *   while (running) {
 *     if (transport.poll(handler, 64) == 0) {
 *       transport.await(Duration.ofSeconds(1));
 *     }
 *   }
 * }
 * }</pre>
 *
 * <p>One thread at a time drives a transport and its endpoints. Any thread may call {@link #wakeUp}
 * and {@link #close}. After the close, the other methods throw {@link IllegalStateException}.
 */
public final class Transport implements AutoCloseable {
  /** A call into C, made while the transport cannot close. */
  interface Call {
    void run(Driver driver, long handle) throws TransportException;
  }

  // The monitor of this object is held across every call into C but the wake-up, which has to get
  // past a thread that sleeps in await(). So the wake-up has a lock of its own against close().
  private final Object wakeLock = new Object();
  private final Driver driver;
  private final long handle;
  private volatile boolean closing;
  private boolean freed;

  private final WorkBatch work = new WorkBatch();

  /** Its sends come after all of {@link #work}. */
  private final GatherBatch gathered = new GatherBatch();

  private final EventBatch events = new EventBatch();
  private final List<Region> regions = new ArrayList<>();
  private final Map<Integer, Endpoint> endpoints = new HashMap<>();
  private @Nullable Endpoint latest;

  Transport(Driver driver, long handle) {
    this.driver = driver;
    this.handle = handle;
  }

  /** Opens the card that owns the local address, loading its libraries on first use. */
  public static Transport open(TransportOptions options) throws TransportException {
    NativeLibrary.load();
    Native driver = new Native();
    String localIp = Addresses.format(options.localAddress);
    long handle = driver.open(options.kind.code, localIp, options);
    try {
      return new Transport(driver, handle);
    } catch (OutOfMemoryError noDirectMemory) {
      driver.close(handle);
      throw noDirectMemory;
    }
  }

  /** Maps memory and registers it with the card. On verbs, that pins it. */
  public synchronized Region addRegion(int size, Region.Access access) throws TransportException {
    if (size < 1) {
      throw new IllegalArgumentException("A region needs 1 byte or more, not " + size + ".");
    }
    long[] names = new long[3];
    ByteBuffer memory = driver.addRegion(handle(), size, access.code, names);
    Region region = new Region(this, (int) names[0], memory, names[1], (int) names[2]);
    regions.add(region);
    return region;
  }

  /**
   * Registers all of a direct buffer, only to be sent from. On verbs, that pins it. The memory
   * stays the caller's, and outlives the region.
   */
  public synchronized Region borrowRegion(ByteBuffer memory) throws TransportException {
    if (!memory.isDirect()) {
      throw new IllegalArgumentException("A card can only reach a direct buffer.");
    }
    ByteBuffer whole = memory.duplicate().clear();
    Region region = new Region(this, driver.borrowRegion(handle(), whole), whole, 0, 0);
    regions.add(region);
    return region;
  }

  /** Unmaps a region, none of which may be posted or still being read. Safe to call twice. */
  public synchronized void removeRegion(Region region) throws TransportException {
    flush();
    if (regions.remove(region)) {
      region.markUnmapped();
      driver.removeRegion(handle, region.id);
    }
  }

  /** Starts to take requests, and returns the port; 0 asks for a free one. */
  public synchronized int listen(int port) throws TransportException {
    return driver.listen(handle(), Objects.checkIndex(port, 1 << 16));
  }

  /** Starts to connect. Use the endpoint after {@link EventHandler#onConnected}. */
  public Endpoint connect(InetSocketAddress peer) throws TransportException {
    return connect(peer, new byte[0]);
  }

  /** As {@link #connect(InetSocketAddress)}, with up to 56 bytes for the peer to judge us by. */
  public synchronized Endpoint connect(InetSocketAddress peer, byte[] greeting)
      throws TransportException {
    Addresses.requireResolved(peer);
    String ip = Addresses.format(peer.getAddress());
    return add(
        driver.connect(handle(), ip, peer.getPort(), Objects.requireNonNull(greeting)), peer);
  }

  /**
   * As {@link #connect(InetSocketAddress)}, to a peer that is only READ. Verbs only.
   *
   * @param timeout how long the card waits before it repeats a READ
   * @param repeats whether it may. If not, a gap in the packets ends the connection, and the card
   *     has no timeout at all, so the caller needs a deadline.
   */
  public synchronized Endpoint connectReader(
      InetSocketAddress peer, Duration timeout, boolean repeats) throws TransportException {
    Addresses.requireResolved(peer);
    String ip = Addresses.format(peer.getAddress());
    int millis = TransportOptions.clamp(timeout.toMillis());
    return add(driver.connectReader(handle(), ip, peer.getPort(), millis, repeats), peer);
  }

  /** Opens an endpoint that only receives. */
  public synchronized Inlet addInlet(InletOptions options) throws TransportException {
    ByteBuffer local = QueuePair.allocateNative();
    int id =
        driver.addInlet(
            handle(),
            options.type.code,
            options.ring == null ? -1 : options.ring.idIn(this),
            options.qkey,
            options.address == null ? null : Addresses.format(options.address),
            options.port,
            options.socketBytes,
            options.provider,
            local);
    return new Inlet(add(id, new InetSocketAddress(0)), QueuePair.fromNative(local));
  }

  /** Hands the endpoints' batched receives and sends to the card, in one call. */
  public synchronized void flush() throws TransportException {
    work.post(driver, handle());
    gathered.post(driver, handle);
  }

  /**
   * Flushes, passes up to {@code limit} events to the handler, and returns how many. Never blocks.
   *
   * @throws TransportException if the card has failed for good; only {@link #close} is left
   */
  public synchronized int poll(EventHandler handler, int limit) throws TransportException {
    flush();
    events.refill(driver, handle, limit);
    int count = 0;
    for (; count < limit && events.hasNext() && !closing; count++) {
      events.advance();
      dispatch(handler);
    }
    return count;
  }

  /** Flushes, and sleeps until a poll may find events, {@link #wakeUp} or the timeout. */
  public synchronized void await(Duration timeout) throws TransportException {
    flush();
    if (!events.hasNext()) {
      driver.await(handle, TransportOptions.clamp(timeout.plusNanos(999_999).toMillis()));
    }
  }

  /** Ends the current or next {@link #await}. Does nothing after the close. */
  public void wakeUp() {
    synchronized (wakeLock) {
      if (!freed) {
        driver.wakeUp(handle);
      }
    }
  }

  /** Drops every connection, and frees the port and all regions. Safe to call twice. */
  @Override
  public void close() {
    closing = true;
    wakeUp();
    synchronized (this) {
      synchronized (wakeLock) {
        if (freed) {
          return;
        }
        freed = true;
      }
      regions.forEach(Region::markUnmapped);
      driver.close(handle);
    }
  }

  WorkBatch batchWithRoom() throws TransportException {
    requireOpen();
    if (work.isFull() || !gathered.isEmpty()) {
      flush();
    }
    return work;
  }

  GatherBatch gatherBatchFor(int endpoint) throws TransportException {
    requireOpen();
    if (!gathered.hasRoomFor(endpoint)) {
      flush();
    }
    return gathered;
  }

  synchronized void flushThen(Call call) throws TransportException {
    flush();
    call.run(driver, handle);
  }

  private void dispatch(EventHandler handler) throws TransportException {
    switch (events.kind()) {
      case EventBatch.RECEIVED ->
          handler.onReceived(endpoint(), events.tag(), events.length(), events.immediate());
      case EventBatch.DATAGRAM ->
          handler.onDatagram(
              endpoint(), events.tag(), events.length(), events.wideImmediate(), events.source());
      case EventBatch.DROPPED ->
          handler.onDropped(endpoint(), Integer.toUnsignedLong(events.length()));
      case EventBatch.SENT -> handler.onSent(endpoint(), events.length());
      case EventBatch.READ -> handler.onRead(endpoint(), events.tag());
      case EventBatch.REQUESTED -> {
        int id = events.endpoint();
        handler.onRequest(add(id, Addresses.parse(driver.peer(handle, id))));
      }
      case EventBatch.CONNECTED -> handler.onConnected(endpoint());
      case EventBatch.CLOSED -> {
        Endpoint endpoint = endpoint();
        handler.onClosed(endpoint, release(endpoint));
      }
      case EventBatch.NOTICE -> {
        String text = events.fill(driver.noticeText(events.tag()));
        if (events.endpoint() == 0) {
          handler.onNotice(text);
        } else {
          handler.onPathMismatch(endpoint(), text);
        }
      }
      default -> throw new AssertionError("Event kind " + events.kind());
    }
  }

  private Endpoint add(int id, InetSocketAddress peer) throws TransportException {
    Endpoint endpoint = new Endpoint(this, id, peer, driver.greeting(handle, id));
    endpoints.put(id, endpoint);
    return endpoint;
  }

  /** Completions come in runs of one endpoint, so the map is seldom asked. */
  private Endpoint endpoint() {
    int id = events.endpoint();
    if (latest == null || latest.id != id) {
      latest = Objects.requireNonNull(endpoints.get(id));
    }
    return latest;
  }

  private TransportException release(Endpoint endpoint) throws TransportException {
    flush(); // The batch may name the endpoint.
    endpoint.markClosed();
    endpoints.remove(endpoint.id);
    latest = null;
    return driver.release(handle, endpoint.id);
  }

  private long handle() {
    requireOpen();
    return handle;
  }

  private void requireOpen() {
    if (closing) {
      throw new IllegalStateException("The transport is closed.");
    }
  }
}
