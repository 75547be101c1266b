package io.rdmakafka.connect.device;

import io.rdmakafka.connect.buffer.BufferPool;
import io.rdmakafka.connect.delivery.DeliveryQueue;
import io.rdmakafka.connect.device.EndpointStatus.State;
import io.rdmakafka.connect.metrics.Metric;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** A task's endpoints for devices, and when each is opened. For the receiver thread. */
public final class DeviceEndpoints {
  /** Long enough for a stopped task's receiver to give up a port that it was asked for. */
  private static final Duration PORT_WAIT = Duration.ofSeconds(5);

  private final BufferPool pool;
  private final DeliveryQueue deliveries;
  private final MetricRegistry metrics;
  private final Transport transport;
  private final List<DeviceEndpoint> all = new ArrayList<>();
  private final IdentityHashMap<Endpoint, DeviceEndpoint> open = new IdentityHashMap<>();
  private final IdentityHashMap<DeviceEndpoint, CompletableFuture<EndpointStatus>> resets =
      new IdentityHashMap<>();
  private boolean needFullDrains;
  private final List<PullEndpoint> pulls = new ArrayList<>();
  private boolean stopping;

  public DeviceEndpoints(
      Transport transport,
      List<EndpointResources> deviceResources,
      BufferPool pool,
      DeliveryQueue deliveries,
      MetricRegistry metrics)
      throws TransportException {
    this.pool = pool;
    this.deliveries = deliveries;
    this.metrics = metrics;
    this.transport = transport;
    for (EndpointResources resources : deviceResources) {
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
        pulls.removeIf(pull -> !all.contains(pull));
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
      add(EndpointResources.in(transport, spec, options));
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
    deviceEndpoint.onClosed(why);
    CompletableFuture<EndpointStatus> reset = resets.remove(deviceEndpoint);
    if (reset != null && !stopping) {
      reopen(deviceEndpoint);
      reset.complete(deviceEndpoint.status());
    }
  }

  /** Lets the endpoints that READ connect, or has them finish their frames and disconnect. */
  public void setPulling(boolean pulling) throws TransportException {
    for (PullEndpoint pull : pulls) {
      resets.remove(pull);
      pull.setWanted(pulling && !stopping);
    }
  }

  public boolean isPulling() {
    return pulls.stream().anyMatch(PullEndpoint::isOpen);
  }

  /** Gives up on the READs that are overdue. Tells whether others are outstanding. */
  public boolean checkReads(long nowMillis) throws TransportException {
    for (PullEndpoint pull : pulls) {
      pull.checkDeadline(nowMillis);
    }
    return pulls.stream().anyMatch(PullEndpoint::awaitsReads);
  }

  /** Returns how much of a sleep may pass before a frame is due. */
  public Duration shorten(Duration sleep) {
    for (int i = 0; i < pulls.size(); i++) {
      sleep = pulls.get(i).shorten(sleep);
    }
    return sleep;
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

  public void tick(long nowMillis) throws TransportException {
    checkReads(nowMillis);
    all.stream()
        .filter(each -> !stopping && !each.isOpen() && each.isDueToOpen(nowMillis))
        .forEach(this::reopen);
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

  private void add(EndpointResources resources) throws TransportException {
    DeviceEndpoint deviceEndpoint = create(resources);
    if (!pool.allocator().admit(deviceEndpoint)) {
      throw new IllegalStateException("There are more devices than connections.");
    }
    all.add(deviceEndpoint);
    needFullDrains |= deviceEndpoint instanceof RingEndpoint;
    if (deviceEndpoint instanceof PullEndpoint pull) {
      pulls.add(pull);
    } else {
      openAtStart(deviceEndpoint);
    }
  }

  private void openAtStart(DeviceEndpoint deviceEndpoint) throws TransportException {
    long start = System.nanoTime();
    while (!deviceEndpoint.isOpen()) {
      try {
        open(deviceEndpoint);
      } catch (TransportException e) {
        if (deviceEndpoint.spec.isQueuePair()) {
          throw e;
        } else if (e.reason() != TransportException.Reason.PORT_TAKEN
            || System.nanoTime() - start > PORT_WAIT.toNanos()
            || Thread.currentThread().isInterrupted()) {
          // With its own reason, it would get the advice for the listener.
          throw new TransportException(
              TransportException.Reason.SYSTEM_ERROR,
              "Cannot open the endpoint %s of %s. %s"
                  .formatted(
                      deviceEndpoint.spec.name(), deviceEndpoint.spec.setting(), e.getMessage()));
        }
        LockSupport.parkNanos(PORT_WAIT.toNanos() / 100);
      }
    }
  }

  private DeviceEndpoint create(EndpointResources resources) throws TransportException {
    if (resources.spec().pull() != null) {
      return new PullEndpoint(resources, pool, deliveries, metrics);
    } else if (!resources.spec().isQueuePair()) {
      return new PortEndpoint(resources, pool, deliveries, metrics);
    }
    if (resources.ring() != null) {
      return resources.spec().isPaced()
          ? new RcRingEndpoint(resources, pool, deliveries, metrics)
          : new UcRingEndpoint(resources, pool, deliveries, metrics);
    }
    return resources.spec().hasOnePeer()
        ? new MessageEndpoint(resources, pool, deliveries, metrics)
        : new PacketEndpoint(resources, pool, deliveries, metrics);
  }

  private void open(DeviceEndpoint deviceEndpoint) throws TransportException {
    open.put(deviceEndpoint.open(transport), deviceEndpoint);
  }

  private void reopen(DeviceEndpoint deviceEndpoint) {
    try {
      open(deviceEndpoint);
    } catch (TransportException e) {
      deviceEndpoint.fail(e.getMessage());
    }
  }

  private void gauge(Metric metric, State state) {
    metrics.set(
        metric, all.stream().filter(deviceEndpoint -> deviceEndpoint.state() == state).count());
  }
}
