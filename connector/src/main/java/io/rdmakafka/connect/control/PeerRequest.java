package io.rdmakafka.connect.control;

import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rdmakafka.connect.device.EndpointStatus;
import io.rdmakafka.connect.net.AddressPattern;
import io.rdmakafka.protocol.Text;
import io.rdmakafka.transport.InletOptions;
import io.rdmakafka.transport.QueuePair;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;

/** The body of a request to connect: a device's parameters. */
public final class PeerRequest {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private static final List<String> MEMBERS =
      List.of("gid", "qpn", "psn", "lid", "mtu", "dscp", "epoch");
  private static final int MOST_IN_24_BITS = (1 << 24) - 1;

  private final JsonNode json;

  PeerRequest(byte[] body) throws ControlException {
    try {
      json = JSON.readTree(body);
    } catch (IOException e) {
      throw bad(
          "The body is not valid JSON. Send an object such as {\"gid\": \"192.0.2.7\", \"qpn\":"
              + " 17}.");
    }
    for (Map.Entry<String, JsonNode> member : json.properties()) {
      if (!MEMBERS.contains(member.getKey())) {
        throw bad(
            "There is no member \"%s\". Choose from %s."
                .formatted(
                    Text.printable(Text.clip(member.getKey(), 64)), String.join(", ", MEMBERS)));
      }
    }
  }

  /** Tells whether the request is meant for this queue pair, and not for an earlier one. */
  public boolean isFor(String queuePairId) {
    return !json.has("epoch") || json.get("epoch").asText().equals(queuePairId);
  }

  /** Takes what the request leaves out from our own end. */
  public QueuePair peerOf(EndpointStatus endpoint) throws ControlException {
    InetAddress gid = gid();
    if (!json.has("qpn") && endpoint.spec().type() == InletOptions.Type.RC) {
      throw bad("An rc endpoint needs the device's qpn, to acknowledge its packets.");
    }
    return new QueuePair(
        gid,
        number("qpn", 0, MOST_IN_24_BITS),
        number("psn", endpoint.queuePair().local().psn(), MOST_IN_24_BITS),
        number("lid", 0, 0xffff),
        number("mtu", endpoint.queuePair().local().mtu(), 4096),
        number("dscp", 0, 63));
  }

  private InetAddress gid() throws ControlException {
    try {
      InetAddress gid = AddressPattern.parseIp(json.path("gid").asText());
      if (!gid.isMulticastAddress() && !gid.isAnyLocalAddress()) {
        return gid;
      }
    } catch (IllegalArgumentException e) {
      throw bad("gid must be the device's IP address, or its GID written as an IPv6 address.");
    }
    throw bad("gid must name one device, and no group or wildcard.");
  }

  private int number(String name, int byDefault, int most) throws ControlException {
    JsonNode value = json.get(name);
    if (value == null) {
      return byDefault;
    }
    if (!value.isInt() || value.intValue() < 0 || value.intValue() > most) {
      throw bad("%s must be a whole number from 0 to %d, without quotes.".formatted(name, most));
    }
    return value.intValue();
  }

  private static ControlException bad(String problem) {
    return new ControlException(HTTP_BAD_REQUEST, problem);
  }
}
