package io.rdmakafka.connect.device;

import io.rdmakafka.connect.buffer.BufferPool;
import io.rdmakafka.connect.buffer.SlotClient;
import io.rdmakafka.connect.delivery.DeliveryQueue;
import io.rdmakafka.connect.delivery.Origin;
import io.rdmakafka.connect.device.EndpointStatus.State;
import io.rdmakafka.connect.device.format.DropReason;
import io.rdmakafka.connect.device.format.NumberField;
import io.rdmakafka.connect.device.format.SequenceTracker;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.Inlet;
import io.rdmakafka.transport.QueuePair;
import io.rdmakafka.transport.TransportException;
import java.net.InetAddress;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint for devices, of any kind. It keeps its share of the pool for the receiver's whole
 * life, while its queue pairs fail and are replaced. Only the receiver thread uses it.
 */
public abstract class DeviceEndpoint extends SlotClient {
  final QueuePairResources resources;
  final BufferPool pool;
  public final EndpointSpec spec;
  final EndpointLog log;
  final SpareSlots spares;
  final @Nullable NumberField sequenceField;

  private final DeliveryQueue deliveries;
  private @Nullable Inlet inlet;
  private boolean open;
  private boolean closing;
  private State state = State.WAITING;
  private String queuePairId = "";
  private @Nullable QueuePair peer;
  private @Nullable DeviceSender peerSender;
  private @Nullable String error;

  DeviceEndpoint(
      QueuePairResources resources,
      BufferPool pool,
      DeliveryQueue deliveries,
      MetricRegistry metrics) {
    this.resources = resources;
    this.pool = pool;
    this.deliveries = deliveries;
    spec = resources.spec();
    log = new EndpointLog(spec.name(), metrics);
    spares = new SpareSlots(pool.allocator().maxPosted());
    sequenceField = resources.shared().sequenceField();
  }

  /** Posts the receives that its spare slots allow. */
  abstract void postReceives(Endpoint endpoint) throws TransportException;

  public abstract void onReceived(int tag, int length, long immediate) throws TransportException;

  /** The card has let go of the queue pair. Takes its receives back, to begin anew on the next. */
  abstract void rewind() throws TransportException;

  /** A new queue pair is about to be shown. No device can reach it yet. */
  void prepare() {}

  /** The completion queue was found empty. Returns true to have it looked at again soon. */
  boolean onDrained() throws TransportException {
    return false;
  }

  final void onOpened(Inlet opened) {
    prepare();
    inlet = opened;
    open = true;
    closing = false;
    queuePairId = UUID.randomUUID().toString();
    peer = null;
    peerSender = null;
    error = null;
    state = spec.hasOnePeer() || spec.group() != null ? State.WAITING : State.READY;
    log.changed("is open as %s queue pair %d".formatted(spec.type(), opened.local().number()));
  }

  public final void connect(QueuePair device) throws TransportException {
    inlet().pair(device);
    peer = device;
    peerSender = senderAt(device.gid());
    state = State.READY;
    log.changed(
        "is connected to queue pair %d of %s"
            .formatted(device.number(), Addresses.format(device.gid())));
  }

  public final void onJoined() {
    state = State.READY;
    log.changed("has joined its group");
  }

  final void serve() throws TransportException {
    if (open && !closing) {
      postReceives(inlet().endpoint());
      applyRejection();
    }
  }

  /** Messages that have arrived still come, and then {@link #onClosed}. */
  final void close() throws TransportException {
    closing = true;
    inlet().endpoint().disconnect();
  }

  final void onClosed() throws TransportException {
    open = false;
    rewind();
  }

  final void fail(String reason) {
    state = State.FAILED;
    error = reason;
    log.failed(reason);
  }

  /** Fails the endpoint for what its peer sent. On RC the peer notices, and loses no more. */
  final void stop(String reason) throws TransportException {
    fail(reason + " Then reset the endpoint.");
    close();
  }

  /** Applies a new allow-list. Returns false if it shuts out the connected peer. */
  boolean allowOnly(Predicate<InetAddress> allowed) {
    return peer == null || allowed.test(peer.gid());
  }

  /** Tells whether a device would notice if the queue pair went. */
  final boolean hasSender() {
    return state == State.READY && (spec.isAddressedByNumber() || log.hasDelivered());
  }

  final boolean hasPeer() {
    return peer != null;
  }

  final boolean isOpen() {
    return open;
  }

  final State state() {
    return state;
  }

  public final EndpointStatus status() {
    int key = resources.ring() != null ? resources.ring().remoteKey() : resources.shared().qkey();
    return new EndpointStatus(spec, state, queuePairId, local(), key, peer, error, log.counts());
  }

  final QueuePair local() {
    return inlet().local();
  }

  /** For RC and UC, which receive nothing before they are connected. */
  final DeviceSender peerSender() {
    return Objects.requireNonNull(peerSender);
  }

  final DeviceSender senderAt(InetAddress address) {
    String ip = Addresses.format(address);
    return new DeviceSender(
        new Origin(ip, spec.name() + "@" + ip, spec.name()),
        sequenceField == null ? null : new SequenceTracker(sequenceField, log));
  }

  /** Takes a place in the pool's memory. Only what gets this far counts in the sequence. */
  final void deliver(
      DeviceSender sender, long number, int offset, int length, long immediate, long slotHandle) {
    if (sender.sequence() != null) {
      sender.sequence().see(number);
    }
    log.delivered();
    deliveries.add(pool.region(), offset, length, immediate, sender.origin(), slotHandle, null);
  }

  /** Counts a message that has filled a slot but is not delivered, and frees the slot. */
  final void drop(DropReason why, long slotHandle) {
    log.dropped(why);
    pool.allocator().release(slotHandle);
  }

  @Override
  protected final boolean isPaced() {
    return spec.isPaced();
  }

  @Override
  protected final void post(int slot) {
    spares.add(slot);
  }

  /** Stopping a peer that cannot notice would only lose its good messages too. */
  private void applyRejection() throws TransportException {
    String reason = spec.isPaced() && peerSender != null ? peerSender.origin().rejection() : null;
    if (reason != null) {
      stop(reason + " To keep such a device, change payload.on.error.");
    }
  }

  private Inlet inlet() {
    return Objects.requireNonNull(inlet);
  }
}
