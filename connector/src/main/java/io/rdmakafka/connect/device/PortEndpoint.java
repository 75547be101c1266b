package io.rdmakafka.connect.device;

import io.rdmakafka.connect.buffer.BufferPool;
import io.rdmakafka.connect.delivery.DeliveryQueue;
import io.rdmakafka.connect.device.format.DropReason;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.transport.EndpointDetails;
import io.rdmakafka.transport.Inlet;
import io.rdmakafka.transport.InletOptions;
import io.rdmakafka.transport.TransportException;
import java.net.InetAddress;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** An endpoint on a UDP or RDM port, whose payloads the transport puts straight into slots. */
final class PortEndpoint extends DatagramEndpoint {
  /** Stands for all senders that an RDM provider does not name. */
  private final DeviceSender unnamed = senderAt("unknown");

  private String address = "";
  private long key;

  PortEndpoint(
      EndpointResources resources,
      BufferPool pool,
      DeliveryQueue deliveries,
      MetricRegistry metrics) {
    super(resources, pool, deliveries, metrics);
  }

  @Override
  void prepare(Inlet opened) throws TransportException {
    EndpointDetails details = opened.endpoint().details();
    address = details.address();
    key = details.key();
  }

  @Override
  String describe() {
    return isRdm()
        ? "takes RDM messages of the provider %s at %s, and writes with the key %s"
            .formatted(spec.provider(), address, Long.toUnsignedString(key))
        : "takes UDP on " + address;
  }

  @Override
  public void onDatagram(
      int slot, int length, OptionalLong immediate, @Nullable InetAddress source) {
    long slotHandle = fill(slot);
    DeviceSender sender = source == null ? unnamed : senderOf(source);
    if (sender == null) {
      drop(DropReason.DENIED, slotHandle);
    } else if (Integer.compareUnsigned(length, pool.slotSize()) > 0) {
      drop(DropReason.OVERSIZED, slotHandle);
    } else {
      deliverPayload(sender, pool.offsetOf(slot), length, immediate, slotHandle);
    }
  }

  @Override
  public void onDropped(long count) {
    log.dropped(isRdm() ? DropReason.CLOSED : DropReason.QUEUE_FULL, count);
  }

  @Override
  EndpointStatus.Details details() {
    return new EndpointStatus.OfAddress(
        address, isRdm() ? OptionalLong.of(key) : OptionalLong.empty());
  }

  private boolean isRdm() {
    return spec.type() == InletOptions.Type.RDM;
  }
}
