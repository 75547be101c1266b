package io.rdmakafka.connect.receive;

import io.rdmakafka.connect.device.DevicePlan;
import io.rdmakafka.connect.device.RingLayout;
import io.rdmakafka.transport.InletOptions;
import io.rdmakafka.transport.Region;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import org.jspecify.annotations.Nullable;

/** What a transport keeps for one {@link DevicePlan}, from one queue pair to the next. */
record Berth(DevicePlan plan, InletOptions options, @Nullable Region ring) {
  /** Pins the ring, if the plan has one. */
  static Berth in(Transport transport, DevicePlan plan, int qkey) throws TransportException {
    InletOptions options = new InletOptions(plan.type()).qkey(qkey).udpPort(plan.udpPort());
    if (plan.group() != null) {
      options.group(plan.group());
    }
    RingLayout layout = plan.ring();
    if (layout == null) {
      return new Berth(plan, options, null);
    }
    Region ring = transport.addRegion((int) layout.bytes(), Region.Access.RING);
    return new Berth(plan, options.ring(ring), ring);
  }

  /** The receives that it posts with no slot of the pool behind them. */
  static int extraReceives(DevicePlan plan) {
    return plan.ring() == null || plan.isPaced() ? 0 : UnpacedRing.receivesFor(plan.ring());
  }

  Device newDevice(Dock dock) {
    if (ring != null) {
      return plan.isPaced() ? new PacedRing(dock, plan, ring) : new UnpacedRing(dock, plan, ring);
    }
    return plan.hasOnePeer() ? new MessageDevice(dock, plan) : new DatagramDevice(dock, plan);
  }
}
