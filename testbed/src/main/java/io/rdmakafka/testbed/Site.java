package io.rdmakafka.testbed;

import io.rdmakafka.transport.TransportKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A machine for senders, and the transport and addresses that they and the connectors use.
 *
 * @param receiverIp what tasks listen on
 * @param workers the hosts that senders try
 */
public record Site(
    Machine machine,
    TransportKind transport,
    String receiverIp,
    List<String> workers,
    String senderIp) {
  public Site(Machine machine, TransportKind transport, String receiverIp, String senderIp) {
    this(machine, transport, receiverIp, List.of(receiverIp), senderIp);
  }

  public static Site fabric(Host host) {
    return new Site(host, TransportKind.FABRIC, "127.0.0.1", "127.0.0.1");
  }

  public static Site softRoce(Guest guest) {
    return new Site(guest, TransportKind.VERBS, Guest.RECEIVER_IP, Guest.SENDER_IP);
  }

  /** Reads a connector's JSON file, and points it at this site. */
  public Map<String, String> connectorConfig(Path file, String topic, int port) throws IOException {
    Map<String, String> config = Project.connectorConfig(file);
    config.put("topic", topic);
    config.put("rdma.transport", transport.toString());
    config.put("rdma.listen.address", receiverIp);
    config.put("rdma.listen.port", Integer.toString(port));
    return config;
  }

  /** The options with which a sender here reaches a port. */
  public List<String> senderOptions(int port) {
    String to = workers.stream().map(host -> host + ":" + port).collect(Collectors.joining(","));
    return List.of("--transport", transport.toString(), "--to", to, "--from", senderIp);
  }
}
