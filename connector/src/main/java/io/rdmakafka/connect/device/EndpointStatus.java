package io.rdmakafka.connect.device;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmakafka.connect.device.format.RingLayout;
import io.rdmakafka.connect.metrics.Metric;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.InletOptions;
import io.rdmakafka.transport.QueuePair;
import java.math.BigInteger;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One endpoint at one moment. Its JSON is public, and docs/devices.md explains it.
 *
 * @param epoch new each time that it is opened, since a queue pair's number alone can come again
 */
public record EndpointStatus(
    EndpointSpec spec,
    State state,
    String epoch,
    Details details,
    @Nullable String error,
    Map<Metric, Long> counts) {
  /** What its senders must know. */
  public sealed interface Details {}

  /**
   * Those of a queue pair.
   *
   * @param key the Q_Key of datagrams, or the key of a ring
   */
  public record OfQueuePair(QueuePair local, int key, @Nullable QueuePair peer)
      implements Details {}

  /**
   * Where a UDP or RDM port is, or a device that is pulled.
   *
   * @param key for RDM's writes
   */
  public record OfAddress(String address, OptionalLong key) implements Details {}

  /** Whether an endpoint takes messages. */
  public enum State {
    /** For its peer, or to join its group. */
    WAITING,
    READY,
    FAILED
  }

  /** Only for an endpoint whose spec is that of a queue pair. */
  public OfQueuePair queuePair() {
    return (OfQueuePair) details;
  }

  public ObjectNode toJson() {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("name", spec.name())
            .put("type", spec.pull() != null ? "pull" : word(spec.type()))
            .put("state", word(state))
            .put("epoch", epoch);
    if (error != null) {
      json.put("error", error);
    }
    if (details instanceof OfAddress place) {
      ObjectNode end =
          json.putObject(spec.pull() != null ? "peer" : "local").put("address", place.address());
      place
          .key()
          .ifPresent(
              key ->
                  end.put("provider", spec.provider())
                      .put("key", new BigInteger(Long.toUnsignedString(key))));
    } else {
      addQueuePair(json, queuePair());
    }
    ObjectNode counters = json.putObject("counts");
    counts.forEach((metric, count) -> counters.put(metric.attribute(), count));
    return json;
  }

  private void addQueuePair(ObjectNode json, OfQueuePair numbers) {
    ObjectNode ours = describe(json.putObject("local"), numbers.local());
    if (spec.type() == InletOptions.Type.UD) {
      ours.put("qkey", numbers.key());
    }
    RingLayout ring = spec.ring();
    if (ring != null) {
      json.putObject("ring")
          .put("rkey", Integer.toUnsignedLong(numbers.key()))
          .put("address", 0)
          .put("slots", ring.slots())
          .put("slot_bytes", ring.slotBytes())
          .put("trailer_bytes", ring.trailerBytes());
    }
    QueuePair peer = numbers.peer();
    if (peer != null) {
      describe(json.putObject("peer"), peer).put("dscp", peer.dscp());
    }
  }

  private static ObjectNode describe(ObjectNode json, QueuePair end) {
    return json.put("gid", Addresses.format(end.gid()))
        .put("qpn", end.number())
        .put("psn", end.psn())
        .put("lid", end.lid())
        .put("mtu", end.mtu());
  }

  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
