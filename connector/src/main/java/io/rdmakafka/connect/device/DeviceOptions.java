package io.rdmakafka.connect.device;

import io.rdmakafka.connect.device.format.NumberField;
import java.net.InetAddress;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One task's device endpoints, and the settings that they share.
 *
 * @param socketBytes how much the kernel is asked to queue for each UDP port
 */
public record DeviceOptions(
    List<EndpointSpec> endpoints,
    int qkey,
    int socketBytes,
    @Nullable NumberField sequenceField,
    Predicate<InetAddress> allowed) {
  /** Tells whether the pool must take READs. */
  public boolean pulls() {
    return endpoints.stream().anyMatch(spec -> spec.pull() != null);
  }
}
