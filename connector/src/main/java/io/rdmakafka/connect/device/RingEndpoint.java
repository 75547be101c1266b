package io.rdmakafka.connect.device;

import io.rdmakafka.connect.buffer.BufferPool;
import io.rdmakafka.connect.delivery.Delivery;
import io.rdmakafka.connect.delivery.DeliveryQueue;
import io.rdmakafka.connect.device.format.RingLayout;
import io.rdmakafka.connect.device.format.RingMarks;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.Inlet;
import io.rdmakafka.transport.Region;
import io.rdmakafka.transport.TransportException;
import java.security.SecureRandom;
import java.util.Objects;

/**
 * An endpoint whose peer WRITEs frames into a ring. Each is copied into a slot of the pool, so that
 * a short ring need not last for a round trip to Kafka.
 */
abstract class RingEndpoint extends InletEndpoint {
  /** A frame in the pool, not yet passed on. */
  record Copy(RingLayout.RingFrame frame, int offset, long immediate, long slotHandle) {}

  final RingLayout layout;

  /** Posted, and not yet seen to complete. */
  int receives;

  private final Region ring;
  private final RingMarks marks;

  RingEndpoint(
      EndpointResources resources,
      BufferPool pool,
      DeliveryQueue deliveries,
      MetricRegistry metrics) {
    super(resources, pool, deliveries, metrics);
    this.layout = Objects.requireNonNull(spec.ring());
    this.ring = Objects.requireNonNull(resources.ring());
    this.marks = new RingMarks(layout, new SecureRandom().nextLong());
  }

  @Override
  final void prepare(Inlet opened) {
    for (int ringSlot = 0; ringSlot < layout.slots(); ringSlot++) {
      mark(ringSlot, layout.room());
    }
  }

  /** Readies a slot for its next frame. The device has written about so many bytes into it. */
  final void mark(int ringSlot, int written) {
    ring.lend(
        ringSlot * layout.slotBytes(),
        layout.slotBytes(),
        bytes -> {
          marks.mark(bytes, written);
          return bytes.limit();
        });
  }

  /** These receives have no buffer: each only lets one WRITE_WITH_IMM be reported. */
  final void postUpTo(int wanted, Endpoint endpoint) throws TransportException {
    for (; receives < wanted; receives++) {
      endpoint.receive(pool.region(), 0, 0, 0);
    }
  }

  /** Uses up one of the spares. */
  final Copy copy(int ringSlot, long immediate, int lastWrite) {
    int slot = spares.take();
    RingLayout.RingFrame frame =
        ring.lend(
            ringSlot * layout.slotBytes(),
            layout.slotBytes(),
            source ->
                pool.region()
                    .lend(
                        pool.offsetOf(slot),
                        pool.slotSize(),
                        target -> layout.copy(source, immediate, lastWrite, marks, target)));
    return new Copy(frame, pool.offsetOf(slot), immediate, pool.allocator().fill(this, slot));
  }

  final void passOn(Copy copy) {
    RingLayout.RingFrame frame = copy.frame();
    if (frame.drop() == null) {
      deliver(
          peerSender(),
          frame.sequence(),
          copy.offset(),
          frame.length(),
          Delivery.immediateOf(copy.immediate()),
          copy.slotHandle());
    } else {
      drop(frame.drop(), copy.slotHandle());
    }
  }
}
