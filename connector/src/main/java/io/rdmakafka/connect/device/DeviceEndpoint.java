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
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import java.net.InetAddress;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint for senders that do not connect to the listener, of any kind. It keeps its share of
 * the pool for the receiver's whole life, while what the transport has for it fails and is
 * replaced. Only the receiver thread uses it.
 */
public abstract class DeviceEndpoint extends SlotClient {
  private static final OptionalLong NO_NUMBER = OptionalLong.of(0);

  final EndpointResources resources;
  final BufferPool pool;
  public final EndpointSpec spec;
  final EndpointLog log;
  final SpareSlots spares;
  final @Nullable NumberField sequenceField;
  private final DeliveryQueue deliveries;

  /** Null while it is closed. */
  private @Nullable Endpoint endpoint;

  private boolean closing;
  private State state = State.WAITING;
  private String epoch = "";
  private @Nullable String error;

  DeviceEndpoint(
      EndpointResources resources,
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

  /** Opens its end in the transport. It is then waiting, unless this calls {@link #ready}. */
  abstract Endpoint openIn(Transport transport) throws TransportException;

  /** Posts the work that its spare slots allow. */
  abstract void postWork(Endpoint endpoint) throws TransportException;

  /**
   * The transport has let go of its work. Takes the slots back, to begin anew. Returns advice for a
   * failure.
   */
  abstract String onEnded(TransportException why) throws TransportException;

  /** Tells whether it should now be opened again by itself. It is closed. */
  abstract boolean isDueToOpen(long nowMillis);

  /** Applies a new allow-list. Returns false if it shuts out the connected peer. */
  abstract boolean allowOnly(Predicate<InetAddress> allowed);

  /** Tells whether a sender would notice if the endpoint went. */
  abstract boolean hasSender();

  abstract EndpointStatus.Details details();

  /** Each kind hears only the events of its own work. */
  public void onConnected() throws TransportException {}

  public void onReceived(int tag, int length, long immediate) throws TransportException {}

  public void onDatagram(
      int tag, int length, OptionalLong immediate, @Nullable InetAddress source) {}

  public void onDropped(long count) {}

  public void onRead() throws TransportException {}

  /** The completion queue was found empty. Returns true to have it looked at again soon. */
  boolean onDrained() throws TransportException {
    return false;
  }

  /** Tells whether the control port has connected a device to it. */
  boolean hasPeer() {
    return false;
  }

  final Endpoint open(Transport transport) throws TransportException {
    state = State.WAITING;
    endpoint = openIn(transport);
    closing = false;
    epoch = UUID.randomUUID().toString();
    error = null;
    return endpoint;
  }

  final void ready(String how) {
    state = State.READY;
    log.changed(how);
  }

  final void serve() throws TransportException {
    if (endpoint != null && !closing) {
      postWork(endpoint);
    }
  }

  /** Messages that have arrived still come, and then {@link #onClosed}. */
  void close() throws TransportException {
    closing = true;
    endpoint().disconnect();
  }

  final void onClosed(TransportException why) throws TransportException {
    endpoint = null;
    String advice = onEnded(why);
    if (why.reason() != TransportException.Reason.CLOSED_HERE) {
      fail(why.getMessage() + advice);
    } else if (state == State.READY) {
      state = State.WAITING;
    }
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

  final boolean isOpen() {
    return endpoint != null;
  }

  final Endpoint endpoint() {
    return Objects.requireNonNull(endpoint);
  }

  final State state() {
    return state;
  }

  public final EndpointStatus status() {
    return new EndpointStatus(spec, state, epoch, details(), error, log.counts());
  }

  final DeviceSender senderAt(String ip) {
    return new DeviceSender(
        new Origin(ip, spec.name() + "@" + ip, spec.name()),
        sequenceField == null ? null : new SequenceTracker(sequenceField, log));
  }

  /**
   * Delivers the payload at this place in the pool's memory, or drops it if it lacks its number.
   */
  final void deliverPayload(
      DeviceSender sender, int offset, int length, OptionalLong immediate, long slotHandle) {
    NumberField field = sequenceField;
    OptionalLong number =
        field == null
            ? NO_NUMBER
            : pool.region().lend(offset, length, payload -> field.find(immediate, payload));
    if (number.isPresent()) {
      deliver(sender, number.getAsLong(), offset, length, immediate, slotHandle);
    } else {
      drop(DropReason.MALFORMED, slotHandle);
    }
  }

  /** Takes a place in the pool's memory. Only what gets this far counts in the sequence. */
  final void deliver(
      DeviceSender sender,
      long number,
      int offset,
      int length,
      OptionalLong immediate,
      long slotHandle) {
    if (sender.sequence() != null) {
      sender.sequence().see(number);
    }
    log.delivered();
    deliveries.addPlain(offset, length, immediate, sender.origin(), slotHandle);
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
}
