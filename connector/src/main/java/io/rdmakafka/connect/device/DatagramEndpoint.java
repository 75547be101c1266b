package io.rdmakafka.connect.device;

import io.rdmakafka.connect.buffer.BufferPool;
import io.rdmakafka.connect.delivery.DeliveryQueue;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.transport.Addresses;
import java.net.InetAddress;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An endpoint to which anyone can send. It tells senders apart by their address. */
abstract class DatagramEndpoint extends MessageEndpoint {
  private static final int MOST_SENDERS = 1024;

  /** The one that has been silent for longest is first. */
  private final Map<InetAddress, DeviceSender> senders = new LinkedHashMap<>(16, 0.75f, true);

  private Predicate<InetAddress> allowed;

  DatagramEndpoint(
      EndpointResources resources,
      BufferPool pool,
      DeliveryQueue deliveries,
      MetricRegistry metrics) {
    super(resources, pool, deliveries, metrics);
    allowed = resources.shared().allowed();
  }

  @Override
  final boolean allowOnly(Predicate<InetAddress> allowed) {
    this.allowed = allowed;
    senders.keySet().removeIf(allowed.negate());
    return true;
  }

  /** Null for one that is not allowed. */
  final @Nullable DeviceSender senderOf(InetAddress source) {
    DeviceSender sender = senders.get(source);
    if (sender == null && allowed.test(source)) {
      if (senders.size() == MOST_SENDERS) {
        senders.remove(senders.keySet().iterator().next());
      }
      sender = senderAt(Addresses.format(source));
      senders.put(source, sender);
    }
    return sender;
  }
}
