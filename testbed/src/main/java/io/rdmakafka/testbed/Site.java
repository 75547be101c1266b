package io.rdmakafka.testbed;

import io.rdmakafka.transport.TransportKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A machine, and the transport and addresses that its connectors and senders use. */
public record Site(Machine machine, TransportKind transport, String receiverIp, String senderIp) {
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
    config.replace("offsets.storage.topic", topic + "-offsets");
    config.put("rdma.transport", transport.toString());
    config.put("rdma.listen.address", receiverIp);
    config.put("rdma.listen.port", Integer.toString(port));
    return config;
  }

  /** The options with which a sender here reaches a port. */
  public List<String> senderOptions(int port) {
    return List.of(
        "--transport", transport.toString(), "--to", receiverIp + ":" + port, "--from", senderIp);
  }
}
