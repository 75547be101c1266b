package io.rdmakafka.connect.device;

import io.rdmakafka.connect.device.format.RingLayout;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.InletOptions;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * One endpoint that a task keeps for senders that do not connect to its listener.
 *
 * @param address a multicast group, or where a UDP port is if not on the listen address
 * @param port for raw packets, UDP and RDM, and otherwise 0
 * @param provider libfabric's, for RDM
 * @param pull for a device that is READ, whose type is RC
 */
public record EndpointSpec(
    String name,
    InletOptions.Type type,
    @Nullable RingLayout ring,
    @Nullable InetAddress address,
    int port,
    @Nullable String provider,
    @Nullable PullOptions pull) {
  public static EndpointSpec ofQueuePair(
      String name, InletOptions.Type type, @Nullable RingLayout ring) {
    return new EndpointSpec(name, type, ring, null, 0, null, null);
  }

  public static EndpointSpec ofGroup(InetAddress group) {
    return new EndpointSpec(
        Addresses.format(group), InletOptions.Type.UD, null, group, 0, null, null);
  }

  public static EndpointSpec ofRawPort(int port) {
    return new EndpointSpec("udp-" + port, InletOptions.Type.RAW, null, null, port, null, null);
  }

  public static EndpointSpec ofUdpPort(@Nullable InetAddress address, int port) {
    String name = "udp-" + (address == null ? "" : Addresses.format(address) + "-") + port;
    return new EndpointSpec(name, InletOptions.Type.UDP, null, address, port, null, null);
  }

  public static EndpointSpec ofRdm(String provider, int port) {
    return new EndpointSpec("rdm-" + port, InletOptions.Type.RDM, null, null, port, provider, null);
  }

  public static EndpointSpec ofPull(PullOptions pull) {
    String host = pull.device().host().replaceAll("[^\\w.:-]", "");
    String name = "pull-%.64s-%d".formatted(host, pull.device().port());
    return new EndpointSpec(name, InletOptions.Type.RC, null, null, 0, null, pull);
  }

  /** The multicast group of a UD queue pair. */
  public @Nullable InetAddress group() {
    return type == InletOptions.Type.UD ? address : null;
  }

  /** Tells whether the task makes a queue pair for it, and waits for a device to send to that. */
  public boolean isQueuePair() {
    return pull == null && type != InletOptions.Type.UDP && type != InletOptions.Type.RDM;
  }

  /** Tells whether the control port connects it to its device. */
  public boolean hasOnePeer() {
    return isQueuePair() && (type == InletOptions.Type.RC || type == InletOptions.Type.UC);
  }

  /** Tells whether a lack of buffers makes the sender wait. Otherwise it loses messages. */
  public boolean isPaced() {
    return type == InletOptions.Type.RC || type == InletOptions.Type.RDM;
  }

  /** Tells whether senders must learn the queue pair's number. */
  public boolean isAddressedByNumber() {
    return isQueuePair() && address == null && type != InletOptions.Type.RAW;
  }

  /** Tells whether the listen address decides which network's UDP it gets. */
  public boolean isUdpOnListenInterface() {
    return type == InletOptions.Type.UDP && (address == null || address.isMulticastAddress());
  }

  public boolean hasImmediates() {
    return pull == null && type != InletOptions.Type.RAW && type != InletOptions.Type.UDP;
  }

  /** The setting that asks for it. */
  public String setting() {
    return switch (type) {
      case RAW -> "rdma.raw.udp.ports";
      case UDP -> "rdma.udp.ports";
      case RDM -> "rdma.rdm.port";
      case RC, UC, UD ->
          pull != null
              ? "rdma.pull.from"
              : address != null ? "rdma.multicast.group" : "rdma.endpoints";
    };
  }

  public InletOptions inletOptions() {
    InletOptions options = new InletOptions(type).udpPort(port);
    if (provider != null) {
      options.rdm(provider, port);
    }
    return address == null ? options : options.address(address);
  }
}
