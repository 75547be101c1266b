package io.rdmakafka.connect.device;

import io.rdmakafka.connect.buffer.BufferPool;
import io.rdmakafka.connect.delivery.DeliveryQueue;
import io.rdmakafka.connect.device.format.DropReason;
import io.rdmakafka.connect.device.format.OverrunDetector;
import io.rdmakafka.connect.device.format.RingLayout;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.TransportException;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;

/**
 * A ring on UC, whose device overwrites slots whatever we post. A frame is copied after one drain
 * of the completion queue, and passed on after the next if {@link OverrunDetector} then finds it
 * intact.
 */
final class UcRingEndpoint extends RingEndpoint {
  private record Completion(long position, int ringSlot, long immediate, int lastWrite) {}

  private record Unconfirmed(long position, Copy copy) {}

  private final List<Completion> completions = new ArrayList<>();
  private final List<Unconfirmed> copies = new ArrayList<>();
  private OverrunDetector overruns = newDetector();

  UcRingEndpoint(
      EndpointResources resources,
      BufferPool pool,
      DeliveryQueue deliveries,
      MetricRegistry metrics) {
    super(resources, pool, deliveries, metrics);
  }

  /** Enough that they run out only long after the ring has been lapped. */
  static int receivesFor(RingLayout layout) {
    return 2 * layout.slots() + 256;
  }

  @Override
  void postReceives(Endpoint endpoint) throws TransportException {
    postUpTo(receivesFor(layout), endpoint);
  }

  @Override
  public void onReceived(int tag, int lastWrite, long immediate) {
    receives--;
    int ringSlot = layout.ringSlotOf(immediate, 0);
    if (ringSlot == RingLayout.NO_RING_SLOT) {
      overruns.onStray();
      log.dropped(DropReason.SLOT);
    } else {
      completions.add(new Completion(overruns.onFrame(ringSlot), ringSlot, immediate, lastWrite));
    }
  }

  @Override
  boolean onDrained() throws TransportException {
    overruns.onDrained();
    confirmCopies();
    copyCompleted();
    return !copies.isEmpty();
  }

  /** Nothing can write the ring now, so the last frames are copied and confirmed at once. */
  @Override
  void rewind() throws TransportException {
    onDrained();
    confirmCopies();
    receives = 0;
    overruns = newDetector();
  }

  private void confirmCopies() {
    for (Unconfirmed next : copies) {
      if (overruns.isIntact(next.position())) {
        passOn(next.copy());
      } else {
        drop(DropReason.LAPPED, next.copy().slotHandle());
      }
    }
    copies.clear();
  }

  private void copyCompleted() throws TransportException {
    for (Completion next : completions) {
      if (!overruns.isIntact(next.position()) || !canBeChecked(next)) {
        log.dropped(DropReason.LAPPED);
      } else if (!hasRoom()) {
        log.dropped(DropReason.NO_ROOM);
      } else {
        copies.add(
            new Unconfirmed(
                next.position(), copy(next.ringSlot(), next.immediate(), next.lastWrite())));
      }
    }
    completions.clear();
    overruns.markPassedSlots(ringSlot -> mark(ringSlot, layout.room()));
    VarHandle.acquireFence(); // The copies are read before the drain that will vouch for them.
  }

  /** In a slot that was not marked in time, a lost WRITE leaves the last lap's bytes. */
  private boolean canBeChecked(Completion frame) {
    return layout.checksumField() != null || overruns.followsMarks(frame.position());
  }

  private boolean hasRoom() throws TransportException {
    if (spares.count() == 0) {
      pool.allocator().allocate();
    }
    return spares.count() > 0;
  }

  private OverrunDetector newDetector() {
    return new OverrunDetector(layout.slots(), receivesFor(layout));
  }
}
