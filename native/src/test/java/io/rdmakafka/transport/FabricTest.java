package io.rdmakafka.transport;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.transport.TransportException.Reason;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FabricTest extends NativeContract {
  FabricTest() {
    super(TransportKind.FABRIC, "127.0.0.1", "127.0.0.1");
  }

  @Test
  void aClientOfAnotherProtocolHarmsNobody() throws IOException {
    try (Socket stray = new Socket(address.getAddress(), address.getPort())) {
      stray.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".repeat(9).getBytes(US_ASCII));

      connect(1, 8).atClient().send(client.region, 0, 8);
      runUntil(() -> client.sent == 1);
    }
    assertThat(server.requests).hasSize(1);
  }

  @Test
  void aPeerThatGoesInMidMessageIsReportedAsSuch() throws IOException {
    int huge = 64 << 20;
    Connection connection = connect(0, 0);
    connection
        .atServer()
        .receive(server.transport.addRegion(huge, Region.Access.RECEIVE), 0, huge, 0);
    connection.atClient().send(client.transport.addRegion(huge, Region.Access.SEND), 0, huge);
    client.transport.flush();

    close(client);

    TransportException why = awaitClose(server, connection.atServer());
    assertThat(why.reason()).isEqualTo(Reason.CONNECTION_BROKEN);
    assertThat(why).hasMessageContaining("middle of a message");
    assertThat(server.messages).isEmpty();
  }

  /**
   * The socket fills before the first receive is posted, and so takes parts of what is coalesced.
   */
  @Test
  void messagesOfMixedSizesPassAFullSocketUnchanged() throws IOException {
    int count = 1024;
    int most = 10_000;
    replaceServer(serverOptions().receiveDepth(count).completionDepth(count));
    client = open(clientOptions().sendDepth(count).completionDepth(count));
    Connection connection = connect(0, 0);
    Random random = new Random(1);
    byte[] payload = new byte[count + most];
    random.nextBytes(payload);
    client.region.write(0, payload, 0, payload.length);
    int[] lengths =
        IntStream.range(0, count)
            .map(i -> i % 7 == 0 ? random.nextInt(200) : most - random.nextInt(3000))
            .toArray();
    Region target = server.transport.addRegion(count * most, Region.Access.RECEIVE);

    for (int i = 0; i < count; i++) {
      connection.atClient().send(client.region, i, lengths[i]);
    }
    client.transport.flush();
    for (int i = 0; i < count; i++) {
      connection.atServer().receive(target, i * most, most, i);
    }
    runUntil(() -> client.sent == count && server.messages.size() == count);

    for (int i = 0; i < count; i++) {
      assertThat(target.read(i * most, server.messages.get(i).length()))
          .isEqualTo(Arrays.copyOfRange(payload, i, i + lengths[i]));
    }
  }

  @Test
  void aQueueLargerThanLibfabricAllowsIsRefusedAtOpen() {
    assertFails(() -> open(serverOptions().receiveDepth(100_000)), Reason.DEVICE_LIMIT, "100000");
  }

  @Test
  void probesAreRefused() throws IOException {
    connect(0, 0).atServer().probe();
    assertFails(server.transport::flush, Reason.MISUSE, "Only the verbs transport");
  }

  /** It takes libfabric 1.19 or later, as in the long run, to acknowledge such a message. */
  @ParameterizedTest
  @CsvSource({"true, 0", "true, 3", "false, 0", "false, 3"})
  void aMessageThatDoesNotFitIsNeverReportedAsSent(boolean receivesComeFirst, int followers)
      throws IOException {
    Connection connection = connect(0, 0);
    int fitting = 40;
    for (int i = 0; i < fitting + 1 + followers; i++) {
      connection.atClient().send(client.region, 0, i == fitting ? i + 1 : i);
    }
    if (!receivesComeFirst) {
      client.transport.flush();
      server.transport.poll(server, 1);
    }
    for (int i = 0; i < fitting + 1 + followers; i++) {
      connection.atServer().receive(server.region, i * 64, i, i);
    }

    assertThat(awaitClose(server, connection.atServer()).reason())
        .isEqualTo(Reason.MESSAGE_TOO_LARGE);
    awaitClose(client, connection.atClient());

    assertThat(server.messages).hasSize(fitting);
    assertThat(client.sent).isLessThanOrEqualTo(fitting);
  }

  @Test
  void closingAWildcardListenerLeavesIpv6SocketsOnItsPortAlone() throws IOException {
    replaceServer(new TransportOptions(kind, InetAddress.getByName("0.0.0.0")));
    InetAddress other = InetAddress.getAllByName("::1")[0];
    try (ServerSocket neighbour = new ServerSocket(address.getPort(), 1, other);
        Socket from = new Socket(other, address.getPort());
        Socket to = neighbour.accept()) {
      close(server);
      from.getOutputStream().write(7);

      assertThat(to.getInputStream().read()).isEqualTo(7);
    }
  }

  @ParameterizedTest
  @CsvSource({"0.0.0.0, 127.0.0.1", "::, 127.0.0.1", "::, ::1"})
  void aWildcardListenerServesItsSenders(String wildcard, String sender) throws IOException {
    InetAddress from = InetAddress.getByName(sender);
    replaceServer(
        new TransportOptions(kind, InetAddress.getByName(wildcard)).tcpKeepalive(TIMEOUT));
    address = new InetSocketAddress(from, address.getPort());
    client = open(new TransportOptions(kind, from));

    Connection connection = connect(1, 8);
    connection.atClient().send(client.region, 0, 8);

    runUntil(() -> client.sent == 1 && server.messages.size() == 1);
    assertThat(connection.atServer().peer().getAddress()).isEqualTo(from);
  }
}
