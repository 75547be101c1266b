package io.rdmakafka.connect.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.connect.config.Settings;
import io.rdmakafka.connect.device.EndpointSpec;
import io.rdmakafka.connect.device.EndpointStatus;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.connect.net.AddressPattern;
import io.rdmakafka.protocol.Secret;
import io.rdmakafka.transport.InletOptions;
import io.rdmakafka.transport.QueuePair;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ControlServerTest implements EndpointControl {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final String PEER = "/endpoints/a/peer";

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final AtomicInteger resets = new AtomicInteger();
  private ControlServer server;

  private static EndpointStatus status(QueuePair peer) {
    return new EndpointStatus(
        EndpointSpec.ofQueuePair("a", InletOptions.Type.RC, null),
        EndpointStatus.State.WAITING,
        "e",
        new EndpointStatus.OfQueuePair(new QueuePair(LOOPBACK, 17, 0, 0, 1024, 0), 0, peer),
        null,
        Map.of());
  }

  @Override
  public List<EndpointStatus> list() {
    return List.of(status(null));
  }

  @Override
  public EndpointStatus show(String name) {
    return status(null);
  }

  @Override
  public EndpointStatus connect(String name, PeerRequest request) throws ControlException {
    return status(request.peerOf(status(null)));
  }

  @Override
  public EndpointStatus reset(String name) {
    resets.incrementAndGet();
    return status(null);
  }

  private void start(String setting, String value, Duration deadline) throws IOException {
    Settings settings = new Settings(Map.of("topic", "t", setting, value));
    server =
        new ControlServer(
            new ControlOptions(
                new AddressPattern.Exact(LOOPBACK),
                0,
                settings.allowedSenders(),
                settings.secret()),
            this,
            new MetricRegistry(),
            deadline);
  }

  private HttpResponse<String> call(String method, String path, String body, String... headers)
      throws IOException, InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.address().getPort() + path))
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    return http.send(
        (headers.length == 0 ? request : request.headers(headers)).build(),
        HttpResponse.BodyHandlers.ofString());
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      emptyValue = "",
      textBlock =
          """
          GET    | /endpoints        | ''                                    | 200 | [{"name":"a","type":"rc","state":"waiting","epoch":"e","local":{"gid":"127.0.0.1","qpn":17,"psn":0,"lid":0,"mtu":1024},"counts":{}}]
          PUT    | /endpoints/a/peer | {"gid":"::ffff:c000:207","qpn":9}     | 200 | "peer":{"gid":"192.0.2.7","qpn":9,"psn":0,"lid":0,"mtu":1024,"dscp":0}
          PUT    | /endpoints/a/peer | {"gid":"192.0.2.7"}                   | 400 | needs the device's qpn
          PUT    | /endpoints/a/peer | {"gid":"fpga.example","qpn":9}        | 400 | IP address
          PUT    | /endpoints/a/peer | {"gid":"239.1.2.3","qpn":9}           | 400 | one device
          PUT    | /endpoints/a/peer | {"gid":"192.0.2.7","qpn":16777216}    | 400 | 0 to 16777215
          PUT    | /endpoints/a/peer | {"gid":"192.0.2.7","qpn":"9"}         | 400 | without quotes
          PUT    | /endpoints/a/peer | {"gid":"192.0.2.7","qpn":9,"QP\\n":1} | 400 | no member \\"QP?\\"
          PUT    | /endpoints/a/peer | {"gid":                               | 400 | not valid JSON
          PUT    | /endpoints/a/peer | ''                                    | 400 | gid must be
          PUT    | /endpoints/a/peer | [1]                                   | 400 | gid must be
          POST   | /endpoints/a/peer | ''                                    | 405 | PUT, DELETE
          DELETE | /endpoints/a      | ''                                    | 405 | GET
          GET    | /connectors       | ''                                    | 404 | /endpoints/NAME
          """)
  void answers(String method, String path, String body, int status, String text) throws Exception {
    start("rdma.allowed.senders", "127.0.0.0/8", ControlServer.DEADLINE);

    HttpResponse<String> response = call(method, path, body);

    assertThat(response.body()).contains(text);
    assertThat(response.statusCode()).isEqualTo(status);
  }

  @Test
  void aLongBodyIsRefused() throws Exception {
    start("name", "c", ControlServer.DEADLINE);

    assertThat(call("PUT", PEER, "[".repeat(4097)).statusCode()).isEqualTo(413);
    assertThat(call("PUT", PEER, "[".repeat(4096)).statusCode()).isEqualTo(400);
  }

  @Test
  void aClientOutsideTheAllowListIsRefused() throws Exception {
    start("rdma.allowed.senders", "192.0.2.0/24", ControlServer.DEADLINE);

    assertThat(call("DELETE", PEER, "").body()).contains("127.0.0.1 is not in");
    assertThat(resets).hasValue(0);
  }

  @Test
  void aProofIsGoodOnceAndOnlyForItsOwnRequest() throws Exception {
    start("rdma.secret", "right", ControlServer.DEADLINE);

    for (String wrong :
        List.of(
            prove("wrong", "DELETE", PEER, ""),
            prove("right", "GET", PEER, ""),
            prove("right", "DELETE", "/endpoints/b/peer", ""),
            prove("right", "DELETE", PEER, "{}"),
            "Bearer right")) {
      assertThat(call("DELETE", PEER, "", "Authorization", wrong).statusCode()).isEqualTo(403);
    }
    String proof = prove("right", "DELETE", PEER, "");
    assertThat(call("DELETE", PEER, "", "Authorization", proof).statusCode()).isEqualTo(200);
    assertThat(call("DELETE", PEER, "", "Authorization", proof).statusCode()).isEqualTo(403);
    assertThat(resets).hasValue(1);
  }

  @Test
  void aClientThatStopsInMidRequestIsCutOff() throws Exception {
    start("name", "c", Duration.ofMillis(50));

    try (Socket client = new Socket(LOOPBACK, server.address().getPort())) {
      client.setSoTimeout(20_000);
      client.getOutputStream().write("GET /endp".getBytes(UTF_8));

      assertThat(client.getInputStream().read()).isEqualTo(-1);
    }
  }

  private String prove(String secret, String method, String path, String body) throws Exception {
    String challenge =
        call("DELETE", PEER, "").headers().firstValue("WWW-Authenticate").orElseThrow();
    return RequestProof.answer(new Secret(secret), challenge, method, path, body.getBytes(UTF_8));
  }
}
