package io.rdmakafka.cli;

import io.rdmakafka.transport.HostAndPort;
import io.rdmakafka.transport.TransportKind;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that both kinds of sender have. */
final class ConnectionOptions {

  private static final int MAX_SEND_BUFFER = 1 << 30;

  @Option(
      names = "--to",
      required = true,
      split = ",",
      paramLabel = "HOST:PORT",
      description =
          "The workers that may run the connector. A stream finds its task among them; plain"
              + " messages go to the first that accepts.")
  List<HostAndPort> targets = new ArrayList<>();

  @Option(
      names = "--transport",
      paramLabel = "verbs|fabric",
      description = "The connector's rdma.transport. Default: ${DEFAULT-VALUE}.")
  TransportKind transport = TransportKind.VERBS;

  @Option(
      names = "--from",
      paramLabel = "IP",
      description = "The local address, and so the device. Default: the route's.")
  @Nullable InetAddress from;

  @Option(
      names = "--send-buffer",
      paramLabel = "BYTES",
      description =
          "Memory for records on their way. Default: 32 MiB for a stream. With --plain it is 4 MiB,"
              + " pinned on verbs, and limits a message's size.")
  @Nullable Integer sendBuffer;

  @Option(
      names = "--connect-timeout-ms",
      paramLabel = "MS",
      description = "How long one worker may take to accept. Default: ${DEFAULT-VALUE}.")
  int connectTimeoutMillis = 10_000;

  @Option(
      names = "--ack-timeout-ms",
      paramLabel = "MS",
      description =
          "On verbs, how long the card waits for an acknowledgement. Set it above the round trip"
              + " of a long link. Default: the route's.")
  int ackTimeoutMillis;

  @Mixin TrafficClassOption trafficClass = new TrafficClassOption();

  void check() {
    trafficClass.check();
    Usage.require(
        sendBuffer == null || (sendBuffer >= 1 && sendBuffer <= MAX_SEND_BUFFER),
        "--send-buffer takes 1 to " + MAX_SEND_BUFFER + ".");
    Usage.require(connectTimeoutMillis >= 1, "--connect-timeout-ms takes 1 or more.");
    Usage.require(ackTimeoutMillis >= 0, "--ack-timeout-ms takes 0 or more.");
  }
}
