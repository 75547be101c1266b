package io.rdmakafka.connect.device;

import io.rdmakafka.connect.buffer.BufferPool;
import io.rdmakafka.connect.delivery.DeliveryQueue;
import io.rdmakafka.connect.device.EndpointStatus.State;
import io.rdmakafka.connect.metrics.Metric;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.Inlet;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/**
 * A task's endpoints for devices, and the opening of their queue pairs. For the receiver thread.
 */
public final class DeviceEndpoints {
  private static final long REOPEN_MILLIS = 5000;

  private final BufferPool pool;
  private final DeliveryQueue deliveries;
  private final MetricRegistry metrics;
  private final Transport transport;
  private final List<DeviceEndpoint> all = new ArrayList<>();
  private final IdentityHashMap<Endpoint, DeviceEndpoint> open = new IdentityHashMap<>();
  private final IdentityHashMap<DeviceEndpoint, CompletableFuture<EndpointStatus>> resets =
      new IdentityHashMap<>();
  private boolean needFullDrains;
  private long lastReopenMillis = System.nanoTime() / 1_000_000;
  private boolean stopping;

  public DeviceEndpoints(
      Transport transport,
      List<QueuePairResources> queuePairs,
      BufferPool pool,
      DeliveryQueue deliveries,
      MetricRegistry metrics)
      throws TransportException {
    this.pool = pool;
    this.deliveries = deliveries;
    this.metrics = metrics;
    this.transport = transport;
    for (QueuePairResources resources : queuePairs) {
      add(resources);
    }
  }

  /** Starts to close the endpoints that a new task does not want, and those of shut-out devices. */
  public void closeUnwanted(DeviceOptions options, boolean secretIsNew) throws TransportException {
    for (DeviceEndpoint deviceEndpoint : all) {
      boolean wanted = deviceEndpoint.resources.isWantedBy(options);
      if (!wanted && deviceEndpoint.isOpen()) {
        resets.remove(deviceEndpoint);
        deviceEndpoint.close();
      } else if (wanted
          && !deviceEndpoint.allowOnly(options.allowed())
          && deviceEndpoint.isOpen()) {
        deviceEndpoint.stop("Its device is no longer in rdma.allowed.senders.");
      } else if (secretIsNew && deviceEndpoint.isOpen() && deviceEndpoint.hasPeer()) {
        deviceEndpoint.stop("Its device was connected before rdma.secret was changed.");
      }
    }
  }

  public boolean hasUnwantedOpen(DeviceOptions options) {
    return open.values().stream().anyMatch(each -> !each.resources.isWantedBy(options));
  }

  /** Once the unwanted endpoints have closed, frees what they had and opens the new ones. */
  public void replaceUnwanted(DeviceOptions options, int maxConnections) throws TransportException {
    for (DeviceEndpoint old : List.copyOf(all)) {
      if (!old.resources.isWantedBy(options)) {
        all.remove(old);
        pool.allocator().leave(old);
        if (old.resources.ring() != null) {
          transport.removeRegion(old.resources.ring());
        }
        old.log.changed("is closed, since its settings have changed");
      }
    }
    List<EndpointSpec> added = new ArrayList<>(options.endpoints());
    all.forEach(kept -> added.remove(kept.spec));
    // Senders that stay over a lower limit must not keep an endpoint out.
    int needed =
        Math.min(pool.allocator().connections() + added.size(), pool.allocator().layout().slots());
    pool.allocator().setMaxConnections(Math.max(maxConnections, needed));
    for (EndpointSpec spec : added) {
      add(QueuePairResources.in(transport, spec, options));
    }
    pool.allocator().setMaxConnections(maxConnections);
    all.sort(Comparator.comparingInt(each -> options.endpoints().indexOf(each.spec)));
  }

  public boolean hasSenders() {
    return all.stream().anyMatch(DeviceEndpoint::hasSender);
  }

  /** Tells whether some device loses messages when it has no buffer. */
  public boolean hasUnpaced() {
    return all.stream().anyMatch(each -> !each.spec.isPaced());
  }

  public List<DeviceEndpoint> all() {
    return all;
  }

  public boolean owns(Endpoint endpoint) {
    return open.containsKey(endpoint);
  }

  public DeviceEndpoint at(Endpoint endpoint) {
    return Objects.requireNonNull(open.get(endpoint));
  }

  public boolean hasOpen() {
    return !open.isEmpty();
  }

  /** Completes once the old queue pair is drained and the new one is tried. */
  public CompletableFuture<EndpointStatus> reset(DeviceEndpoint deviceEndpoint)
      throws TransportException {
    if (!deviceEndpoint.isOpen()) {
      reopen(deviceEndpoint);
      return CompletableFuture.completedFuture(deviceEndpoint.status());
    }
    deviceEndpoint.close();
    return resets.computeIfAbsent(deviceEndpoint, unused -> new CompletableFuture<>());
  }

  public boolean isResetting(DeviceEndpoint deviceEndpoint) {
    return resets.containsKey(deviceEndpoint);
  }

  public void onClosed(Endpoint endpoint, TransportException why) throws TransportException {
    DeviceEndpoint deviceEndpoint = at(endpoint);
    open.remove(endpoint);
    deviceEndpoint.onClosed();
    if (why.reason() != TransportException.Reason.CLOSED_HERE) {
      deviceEndpoint.fail(why.getMessage() + advice(deviceEndpoint, why));
    }
    CompletableFuture<EndpointStatus> reset = resets.remove(deviceEndpoint);
    if (reset != null && !stopping) {
      reopen(deviceEndpoint);
      reset.complete(deviceEndpoint.status());
    }
  }

  /** Tells whether each turn must drain the completion queue to its end. */
  public boolean needFullDrains() {
    return needFullDrains;
  }

  /** Returns how many need the completion queue looked at again soon. */
  public int onDrained() throws TransportException {
    int eager = 0;
    for (int i = 0; i < all.size(); i++) {
      eager += all.get(i).onDrained() ? 1 : 0;
    }
    return eager;
  }

  public void serve() throws TransportException {
    for (int i = 0; i < all.size(); i++) {
      all.get(i).serve();
    }
  }

  public void tick(long nowMillis) {
    // No sender has to learn the new number of a group's or a UDP port's queue pair.
    if (nowMillis - lastReopenMillis >= REOPEN_MILLIS) {
      lastReopenMillis = nowMillis;
      all.stream().filter(d -> !d.isOpen() && !d.spec.isAddressedByNumber()).forEach(this::reopen);
    }
    gauge(Metric.ENDPOINTS_READY, State.READY);
    gauge(Metric.ENDPOINTS_WAITING, State.WAITING);
    gauge(Metric.ENDPOINTS_FAILED, State.FAILED);
  }

  public void stop() throws TransportException {
    stopping = true;
    for (DeviceEndpoint deviceEndpoint : open.values()) {
      deviceEndpoint.close();
    }
  }

  private void add(QueuePairResources resources) throws TransportException {
    DeviceEndpoint deviceEndpoint = create(resources);
    if (!pool.allocator().admit(deviceEndpoint)) {
      throw new IllegalStateException("There are more devices than connections.");
    }
    all.add(deviceEndpoint);
    needFullDrains |= deviceEndpoint instanceof RingEndpoint;
    open(deviceEndpoint);
  }

  private DeviceEndpoint create(QueuePairResources resources) {
    if (resources.ring() != null) {
      return resources.spec().isPaced()
          ? new RcRingEndpoint(resources, pool, deliveries, metrics)
          : new UcRingEndpoint(resources, pool, deliveries, metrics);
    }
    return resources.spec().hasOnePeer()
        ? new MessageEndpoint(resources, pool, deliveries, metrics)
        : new DatagramEndpoint(resources, pool, deliveries, metrics);
  }

  private void open(DeviceEndpoint deviceEndpoint) throws TransportException {
    Inlet inlet = transport.addInlet(deviceEndpoint.resources.options());
    open.put(inlet.endpoint(), deviceEndpoint);
    deviceEndpoint.onOpened(inlet);
  }

  private void reopen(DeviceEndpoint deviceEndpoint) {
    try {
      open(deviceEndpoint);
    } catch (TransportException e) {
      deviceEndpoint.fail(e.getMessage());
    }
  }

  private String advice(DeviceEndpoint deviceEndpoint, TransportException why) {
    String size = "";
    if (why.reason() == TransportException.Reason.MESSAGE_TOO_LARGE) {
      size =
          deviceEndpoint.spec.ring() != null
              ? " An endpoint with a ring takes WRITEs, and no SENDs."
              : " Buffers hold %d bytes: raise rdma.buffer.size.".formatted(pool.slotSize());
    }
    return size
        + (deviceEndpoint.spec.isAddressedByNumber()
            ? " Reset the endpoint, and arm the device again."
            : " It is opened again in a few seconds.");
  }

  private void gauge(Metric metric, State state) {
    metrics.set(
        metric, all.stream().filter(deviceEndpoint -> deviceEndpoint.state() == state).count());
  }
}
