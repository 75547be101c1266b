package io.rdmakafka.connect.device;

import io.rdmakafka.connect.device.format.FrameReads;
import io.rdmakafka.connect.device.format.RingLayout;
import io.rdmakafka.transport.InletOptions;
import io.rdmakafka.transport.Region;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a transport keeps for one {@link EndpointSpec}, from one opening to the next. */
public record EndpointResources(
    EndpointSpec spec, DeviceOptions shared, InletOptions options, @Nullable Region ring) {
  /** Pins the ring, if the endpoint has one. */
  public static EndpointResources in(Transport transport, EndpointSpec spec, DeviceOptions shared)
      throws TransportException {
    InletOptions options =
        spec.inletOptions().qkey(shared.qkey()).socketBytes(shared.socketBytes());
    RingLayout layout = spec.ring();
    if (layout == null) {
      return new EndpointResources(spec, shared, options, null);
    }
    Region ring = transport.addRegion((int) layout.bytes(), Region.Access.RING);
    return new EndpointResources(spec, shared, options.ring(ring), ring);
  }

  /** Tells whether other settings describe this same endpoint. */
  boolean isWantedBy(DeviceOptions other) {
    return other.endpoints().contains(spec)
        && Objects.equals(other.sequenceField(), shared.sequenceField())
        && (spec.type() != InletOptions.Type.UD || other.qkey() == shared.qkey());
  }

  /** The work that it can have outstanding beyond one for each slot of the pool. */
  public static int extraReceives(EndpointSpec spec) {
    if (spec.pull() != null) {
      return FrameReads.DEPTH;
    }
    return spec.ring() == null || spec.isPaced() ? 0 : UcRingEndpoint.receivesFor(spec.ring());
  }
}
