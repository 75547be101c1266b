package io.rdmakafka.connect.device;

import io.rdmakafka.connect.buffer.BufferPool;
import io.rdmakafka.connect.delivery.DeliveryQueue;
import io.rdmakafka.connect.device.format.Datagram;
import io.rdmakafka.connect.device.format.DropReason;
import io.rdmakafka.connect.device.format.RoutingHeader;
import io.rdmakafka.connect.device.format.UdpPacket;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.InletOptions;
import io.rdmakafka.transport.TransportException;
import java.net.Inet4Address;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** An endpoint for UD or raw packets, whose headers come before each payload. */
final class PacketEndpoint extends DatagramEndpoint {
  private static final byte[] NO_HEADER = new byte[RoutingHeader.BYTES];

  PacketEndpoint(
      EndpointResources resources,
      BufferPool pool,
      DeliveryQueue deliveries,
      MetricRegistry metrics) {
    super(resources, pool, deliveries, metrics);
  }

  @Override
  void receive(Endpoint endpoint, int slot) throws TransportException {
    if (!isOnIpv4()) {
      // A packet without a header must not pass for the slot's last sender.
      pool.region().write(pool.offsetOf(slot), NO_HEADER, 0, NO_HEADER.length);
    }
    super.receive(endpoint, slot);
  }

  @Override
  void take(int offset, int length, OptionalLong immediate, long slotHandle) {
    Datagram datagram =
        pool.region()
            .lend(offset, length, packet -> Optional.ofNullable(parse(packet)))
            .orElse(null);
    DeviceSender sender = datagram == null ? null : senderOf(datagram.source());
    if (datagram == null || sender == null) {
      drop(datagram == null ? DropReason.MALFORMED : DropReason.DENIED, slotHandle);
    } else {
      deliverPayload(sender, offset + datagram.offset(), datagram.length(), immediate, slotHandle);
    }
  }

  private @Nullable Datagram parse(ByteBuffer packet) {
    if (spec.type() == InletOptions.Type.RAW) {
      return UdpPacket.open(packet, spec.port());
    }
    return isOnIpv4() ? RoutingHeader.openIpv4(packet) : RoutingHeader.openGlobal(packet);
  }

  private boolean isOnIpv4() {
    return local().gid() instanceof Inet4Address;
  }
}
