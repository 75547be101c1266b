package io.rdmakafka.connect.device;

import io.rdmakafka.connect.buffer.BufferPool;
import io.rdmakafka.connect.delivery.DeliveryQueue;
import io.rdmakafka.connect.device.format.DropReason;
import io.rdmakafka.connect.device.format.RingLayout;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.TransportException;
import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A ring on RC. A frame's data lands before its receive is needed, so the device can fill one slot
 * more than there are receives. With one receive fewer than slots, each replaced only after its
 * frame is copied, nothing is overwritten too soon.
 *
 * <p>A device whose ring differs from ours can overwrite a frame, and only a later frame shows it.
 * So a copy without a checksum is passed on once the frames that had ended by then have all been
 * checked.
 */
final class RcRingEndpoint extends RingEndpoint {
  /** Oldest first. */
  private final Queue<Copy> unconfirmed = new ArrayDeque<>();

  /** How many of those were made before the current drain began. */
  private int copiedEarlier;

  private int next;

  /** False until a frame has named its slot: a device may begin anywhere. */
  private boolean begun;

  /** Set once the device has left its slot. No later frame can be trusted. */
  private @Nullable DropReason breach;

  RcRingEndpoint(
      EndpointResources resources,
      BufferPool pool,
      DeliveryQueue deliveries,
      MetricRegistry metrics) {
    super(resources, pool, deliveries, metrics);
  }

  /** Each receive has a slot of the pool waiting for its frame. */
  @Override
  void postReceives(Endpoint endpoint) throws TransportException {
    postUpTo(Math.min(spares.count(), layout.slots() - 1), endpoint);
  }

  @Override
  public void onReceived(int tag, int lastWrite, long immediate) throws TransportException {
    receives--;
    int ringSlot = layout.ringSlotOf(immediate, next);
    if (breach == null && (ringSlot == RingLayout.NO_RING_SLOT || (begun && ringSlot != next))) {
      stopFor(DropReason.SLOT);
    }
    if (breach != null) {
      log.dropped(breach);
      return;
    }
    begun = true;
    next = (ringSlot + 1) % layout.slots();
    Copy copy = copy(ringSlot, immediate, lastWrite);
    DropReason drop = copy.frame().drop();
    if (drop == DropReason.LENGTH || drop == DropReason.INCOMPLETE) {
      drop(drop, copy.slotHandle());
      stopFor(drop);
    } else {
      mark(ringSlot, copy.frame().length());
      if (layout.checksumField() != null) {
        passOn(copy);
      } else {
        unconfirmed.add(copy);
      }
    }
  }

  @Override
  boolean onDrained() {
    confirm(copiedEarlier);
    VarHandle.acquireFence(); // The copies are read before the drain that will vouch for them.
    return !unconfirmed.isEmpty();
  }

  @Override
  void rewind() {
    confirm(unconfirmed.size());
    receives = 0;
    next = 0;
    begun = false;
    breach = null;
  }

  private void confirm(int count) {
    for (int i = 0; i < count; i++) {
      passOn(unconfirmed.remove());
    }
    copiedEarlier = unconfirmed.size();
  }

  private void stopFor(DropReason why) throws TransportException {
    breach = why;
    unconfirmed.forEach(copy -> drop(DropReason.SUSPECT, copy.slotHandle()));
    unconfirmed.clear();
    copiedEarlier = 0;
    stop("A frame broke the ring's rules. " + why.explanation);
  }
}
