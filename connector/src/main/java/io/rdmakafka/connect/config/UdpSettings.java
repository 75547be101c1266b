package io.rdmakafka.connect.config;

import static io.rdmakafka.connect.config.Validators.eachParsedBy;
import static io.rdmakafka.connect.config.ValueSpec.list;
import static io.rdmakafka.connect.config.ValueSpec.text;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;

import io.rdmakafka.connect.device.EndpointSpec;
import io.rdmakafka.connect.net.AddressPattern;
import io.rdmakafka.transport.HostAndPort;
import java.util.List;

/** The setting for plain UDP. */
final class UdpSettings {
  static final String PORTS = "rdma.udp.ports";

  private UdpSettings() {}

  static void addTo(Definition to) {
    to.group("UDP");
    to.define(
            PORTS,
            "UDP ports",
            MEDIUM,
            list(eachParsedBy(UdpSettings::parse, "ports, or `IP:PORT`")))
        .doc(
            """
            Receives the UDP datagrams sent to these ports, separated by commas, on either transport \
            and without privilege. A port alone is on `rdma.listen.address`. `10.0.0.5:9000` or \
            `[::]:9000` is on another address, and `239.1.2.3:9000` joins that multicast group on \
            the listen address's interface. A host with several addresses then needs \
            `rdma.listen.address`. See [UDP](udp.md).\
            """);
  }

  static List<EndpointSpec> specs(ParsedConfig values) {
    return values.getList(PORTS).stream().map(UdpSettings::parse).toList();
  }

  /** The kernel queues as much as the pool holds, so that the config bounds that memory too. */
  static int socketBytes(ParsedConfig values) {
    long pool =
        (long) values.getInt(Definition.BUFFER_COUNT) * values.getInt(Definition.BUFFER_SIZE);
    return (int) Math.max(1 << 20, Math.min(pool, 1 << 29));
  }

  private static EndpointSpec parse(String text) {
    if (!text.contains(":")) {
      if (text.contains(".")) {
        throw new IllegalArgumentException("An address needs a port: give IP:PORT.");
      }
      return EndpointSpec.ofUdpPort(null, DeviceSettings.parsePort(text));
    }
    HostAndPort place = HostAndPort.parse(text);
    return EndpointSpec.ofUdpPort(
        AddressPattern.parseIp(place.host().replaceAll("^\\[|]$", "")), place.port());
  }
}
