package io.rdmakafka.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.connect.control.ControlException;
import io.rdmakafka.connect.control.ControlOptions;
import io.rdmakafka.connect.control.ControlServer;
import io.rdmakafka.connect.control.EndpointControl;
import io.rdmakafka.connect.control.PeerRequest;
import io.rdmakafka.connect.device.EndpointSpec;
import io.rdmakafka.connect.device.EndpointStatus;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.connect.net.AddressPattern;
import io.rdmakafka.protocol.Secret;
import io.rdmakafka.transport.InletOptions;
import io.rdmakafka.transport.QueuePair;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Against the real control server, with endpoints that only echo what they are asked. */
class EndpointCommandTest implements EndpointControl {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @Override
  public List<EndpointStatus> list() {
    return List.of(show("listed"));
  }

  @Override
  public EndpointStatus show(String name) {
    return new EndpointStatus(
        EndpointSpec.ofQueuePair(name, InletOptions.Type.RC, null),
        EndpointStatus.State.WAITING,
        "",
        new EndpointStatus.OfQueuePair(new QueuePair(LOOPBACK, 1, 0, 0, 4096, 0), 0, null),
        null,
        Map.of());
  }

  @Override
  public EndpointStatus connect(String name, PeerRequest request) throws ControlException {
    return show(request.peerOf(show(name)).toString());
  }

  @Override
  public EndpointStatus reset(String name) {
    return show("reset " + name);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          show                                                | right | 0 | listed
          reset a                                             | right | 0 | reset a
          connect a --gid 192.0.2.7 --qpn 0x11 --psn 010 --mtu 1024 --dscp 26 --lid 3 | right | 0 | 192.0.2.7, number=17, psn=10, lid=3, mtu=1024, dscp=26
          connect a --gid 192.0.2.7                           | right | 1 | needs the device's qpn
          connect a --gid 192.0.2.7 --qpn x                   | right | 2 | as 17 or as 0x11
          show a/b                                            | right | 2 | no endpoint's name
          show a                                              | wrong | 1 | not the connector's rdma.secret
          show a                                              | ''    | 1 | --secret-file
          """)
  void printsTheAnswerOrTheProblem(String words, String secret, int status, String text)
      throws IOException {
    ControlOptions options =
        new ControlOptions(
            new AddressPattern.Exact(LOOPBACK), 0, peer -> true, new Secret("right"));
    StringWriter output = new StringWriter();
    try (ControlServer server =
        new ControlServer(options, this, new MetricRegistry(), ControlServer.DEADLINE)) {
      String line = "endpoint " + words + " --control 127.0.0.1:" + server.address().getPort();

      int exit =
          RdmaKafka.commandLine(
                  InputStream.nullInputStream(), Map.of("RDMA_KAFKA_SECRET", secret), false)
              .setOut(new PrintWriter(output))
              .setErr(new PrintWriter(output))
              .execute(line.split(" "));

      assertThat(output.toString()).contains(text);
      assertThat(exit).isEqualTo(status);
    }
  }
}
