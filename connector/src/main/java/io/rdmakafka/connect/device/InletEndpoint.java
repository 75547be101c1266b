package io.rdmakafka.connect.device;

import io.rdmakafka.connect.buffer.BufferPool;
import io.rdmakafka.connect.delivery.DeliveryQueue;
import io.rdmakafka.connect.device.EndpointStatus.State;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.Inlet;
import io.rdmakafka.transport.QueuePair;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import java.net.InetAddress;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An endpoint that only receives: a queue pair, a UDP socket or an RDM endpoint. */
public abstract class InletEndpoint extends DeviceEndpoint {
  private static final long REOPEN_MILLIS = 5000;

  private @Nullable Inlet inlet;
  private @Nullable QueuePair peer;
  private @Nullable DeviceSender peerSender;
  private long lastOpenMillis = System.nanoTime() / 1_000_000;

  InletEndpoint(
      EndpointResources resources,
      BufferPool pool,
      DeliveryQueue deliveries,
      MetricRegistry metrics) {
    super(resources, pool, deliveries, metrics);
  }

  /** Posts the receives that its spare slots allow. */
  abstract void postReceives(Endpoint endpoint) throws TransportException;

  /** The transport has let go of the inlet. Takes its receives back, to begin anew on the next. */
  abstract void rewind() throws TransportException;

  /** A new inlet is about to be shown. No device can reach it yet. */
  void prepare(Inlet opened) throws TransportException {}

  /** What the log says of an inlet that has opened. */
  String describe() {
    return "is open as %s queue pair %d".formatted(spec.type(), local().number());
  }

  @Override
  final Endpoint openIn(Transport transport) throws TransportException {
    inlet = transport.addInlet(resources.options());
    prepare(inlet);
    peer = null;
    peerSender = null;
    if (spec.hasOnePeer() || spec.group() != null) {
      log.changed(describe());
    } else {
      ready(describe());
    }
    return inlet().endpoint();
  }

  public final void connect(QueuePair device) throws TransportException {
    inlet().pair(device);
    peer = device;
    peerSender = senderAt(Addresses.format(device.gid()));
    ready(
        "is connected to queue pair %d of %s"
            .formatted(device.number(), Addresses.format(device.gid())));
  }

  @Override
  public final void onConnected() {
    ready("has joined its group");
  }

  /** Stopping a peer that cannot notice would only lose its good messages too. */
  @Override
  final void postWork(Endpoint endpoint) throws TransportException {
    postReceives(endpoint);
    String reason = spec.isPaced() && peerSender != null ? peerSender.origin().rejection() : null;
    if (reason != null) {
      stop(reason + " To keep such a device, change payload.on.error.");
    }
  }

  @Override
  final String onEnded(TransportException why) throws TransportException {
    rewind();
    String size = "";
    if (why.reason() == TransportException.Reason.MESSAGE_TOO_LARGE) {
      size =
          spec.ring() != null
              ? " An endpoint with a ring takes WRITEs, and no SENDs."
              : " Buffers hold %d bytes: raise rdma.buffer.size.".formatted(pool.slotSize());
    }
    return size
        + (spec.isAddressedByNumber()
            ? " Reset the endpoint, and arm the device again."
            : " It is opened again in a few seconds.");
  }

  /** No sender has to learn the new number of a group's or a port's inlet. */
  @Override
  final boolean isDueToOpen(long nowMillis) {
    if (spec.isAddressedByNumber() || nowMillis - lastOpenMillis < REOPEN_MILLIS) {
      return false;
    }
    lastOpenMillis = nowMillis;
    return true;
  }

  @Override
  boolean allowOnly(Predicate<InetAddress> allowed) {
    return peer == null || allowed.test(peer.gid());
  }

  /**
   * A port's senders may begin at any moment, and are not told if it has gone. Nothing would count
   * what they lose then.
   */
  @Override
  final boolean hasSender() {
    return state() == State.READY
        && (spec.isAddressedByNumber() || !spec.isQueuePair() || log.hasDelivered());
  }

  @Override
  final boolean hasPeer() {
    return peer != null;
  }

  @Override
  EndpointStatus.Details details() {
    int key = resources.ring() != null ? resources.ring().remoteKey() : resources.shared().qkey();
    return new EndpointStatus.OfQueuePair(local(), key, peer);
  }

  final QueuePair local() {
    return inlet().local();
  }

  /** For RC and UC, which receive nothing before they are connected. */
  final DeviceSender peerSender() {
    return Objects.requireNonNull(peerSender);
  }

  private Inlet inlet() {
    return Objects.requireNonNull(inlet);
  }
}
