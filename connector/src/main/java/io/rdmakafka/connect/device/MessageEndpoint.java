package io.rdmakafka.connect.device;

import io.rdmakafka.connect.buffer.BufferPool;
import io.rdmakafka.connect.delivery.Delivery;
import io.rdmakafka.connect.delivery.DeliveryQueue;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.TransportException;
import java.util.BitSet;
import java.util.OptionalLong;

/** An endpoint whose messages land in the pool's slots. As it is, it takes one peer's SENDs. */
class MessageEndpoint extends InletEndpoint {
  private final BitSet receiving = new BitSet();

  MessageEndpoint(
      EndpointResources resources,
      BufferPool pool,
      DeliveryQueue deliveries,
      MetricRegistry metrics) {
    super(resources, pool, deliveries, metrics);
  }

  /** Delivers or drops the message at this place in the pool's memory. */
  void take(int offset, int length, OptionalLong immediate, long slotHandle) {
    deliverPayload(peerSender(), offset, length, immediate, slotHandle);
  }

  void receive(Endpoint endpoint, int slot) throws TransportException {
    pool.post(slot, endpoint);
  }

  /** Notes that a posted slot is used, and returns its handle. */
  final long fill(int slot) {
    receiving.clear(slot);
    return pool.allocator().fill(this, slot);
  }

  @Override
  final void postReceives(Endpoint endpoint) throws TransportException {
    while (spares.count() > 0) {
      int slot = spares.take();
      receiving.set(slot);
      receive(endpoint, slot);
    }
  }

  @Override
  public final void onReceived(int slot, int length, long immediate) {
    take(pool.offsetOf(slot), length, Delivery.immediateOf(immediate), fill(slot));
  }

  @Override
  void rewind() {
    receiving.stream().forEach(spares::add);
    receiving.clear();
  }
}
