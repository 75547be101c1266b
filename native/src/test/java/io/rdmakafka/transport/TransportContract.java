package io.rdmakafka.transport;

import static io.rdmakafka.transport.EventHandler.NO_IMMEDIATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rdmakafka.transport.Side.Message;
import io.rdmakafka.transport.TransportException.Reason;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every transport does, the scripted one too. */
abstract class TransportContract extends TransportFixture {
  private static final Duration FOR_EVER = Duration.ofDays(1);

  TransportContract(TransportKind kind, String serverIp, String clientIp) {
    super(kind, serverIp, clientIp);
  }

  static void assertFails(ThrowingCallable call, Reason reason, String... parts) {
    assertThatThrownBy(call)
        .hasMessageContainingAll(parts)
        .isInstanceOfSatisfying(
            TransportException.class, e -> assertThat(e.reason()).isEqualTo(reason));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 4097, 512 * 1024})
  void carriesAMessageUpToTheBufferSize(int length) throws IOException {
    byte[] payload = new byte[length];
    new Random(length).nextBytes(payload);
    Connection connection = connect(1, 512 * 1024);

    client.region.write(8, payload, 0, length);
    connection.atClient().send(client.region, 8, length);
    runUntil(() -> !server.messages.isEmpty() && client.sent == 1);

    assertThat(server.messages)
        .containsExactly(new Message(connection.atServer(), 0, length, NO_IMMEDIATE));
    assertThat(server.region.read(0, length)).isEqualTo(payload);
  }

  @Test
  void gathersFromBorrowedMemoryInOrderWithOtherSends() throws IOException {
    byte[] payload = new byte[100_000];
    new Random(1).nextBytes(payload);
    ByteBuffer memory = ByteBuffer.allocateDirect(payload.length).put(payload);
    Region tails = client.transport.borrowRegion(memory);
    client.region.write(0, new byte[] {1, 2, 3}, 0, 3);
    int size = 70_002;
    Connection connection = connect(4, size);

    connection.atClient().send(client.region, 0, 1);
    connection.atClient().sendGathered(client.region, 1, 2, tails, 30_000, 70_000);
    connection.atClient().sendGathered(client.region, 0, 2, tails, 0, 0);
    connection.atClient().send(client.region, 0, 3);
    runUntil(() -> server.messages.size() == 4 && client.sent == 4);

    assertThat(server.messages).map(Message::length).containsExactly(1, size, 2, 3);
    assertThat(server.region.read(size, 2)).containsExactly(2, 3);
    assertThat(server.region.read(size + 2, 70_000))
        .isEqualTo(Arrays.copyOfRange(payload, 30_000, 100_000));
    client.transport.removeRegion(tails);
    assertThat(memory.get(0)).isEqualTo(payload[0]);
  }

  @Test
  void carriesImmediatesUnsigned() throws IOException {
    Connection connection = connect(3, 16);

    connection.atClient().send(client.region, 0, 5, 0xFFFF_FFFF);
    connection.atClient().send(client.region, 0, 0, 0);
    connection.atClient().writeImmediate(0x0102_0304);
    runUntil(() -> server.messages.size() == 3 && client.sent == 3);

    assertThat(server.messages)
        .containsExactly(
            new Message(connection.atServer(), 0, 5, 0xFFFF_FFFFL),
            new Message(connection.atServer(), 1, 0, 0),
            new Message(connection.atServer(), 2, 0, 0x0102_0304));
  }

  @Test
  void aRequestCarriesItsGreetingPaddedWithZeros() throws IOException {
    assertThat(request().atServer().greeting()).isEqualTo(new byte[56]);

    client.transport.connect(address, new byte[] {1, 2, 3});
    runUntil(() -> server.requests.size() == 2);

    assertThat(server.requests.get(1).greeting())
        .isEqualTo(Arrays.copyOf(new byte[] {1, 2, 3}, 56));
  }

  @Test
  void readsExposedMemoryBesideItsSends() throws IOException {
    replaceServer(serverOptions().readDepth(2));
    Connection connection = connect(0, 0);
    byte[] payload = new byte[300_000];
    new Random(1).nextBytes(payload);
    Region source = client.transport.addRegion(payload.length, Region.Access.EXPOSED);
    source.write(0, payload, 0, payload.length);
    Region target = server.transport.addRegion(payload.length, Region.Access.READ_INTO);
    connection.atClient().receive(client.region, 0, 8, 0);
    client.transport.flush();

    connection.atServer().read(target, 0, 200_000, source.remoteAddress(), source.remoteKey(), 7);
    connection.atServer().send(server.region, 0, 8);
    connection
        .atServer()
        .read(target, 200_000, 100_000, source.remoteAddress() + 200_000, source.remoteKey(), 9);
    runUntil(() -> server.reads.size() == 2 && server.sent > 0);

    assertThat(server.reads).containsExactly(7, 9);
    assertThat(server.sent).isOne();
    assertThat(target.read(0, payload.length)).isEqualTo(payload);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aReadOfRemovedMemoryOrPastItsEndEndsTheConnection(boolean removed) throws IOException {
    replaceServer(serverOptions().readDepth(1));
    Connection connection = connect(0, 0);
    Region source = client.transport.addRegion(100, Region.Access.EXPOSED);
    Region target = server.transport.addRegion(101, Region.Access.READ_INTO);
    if (removed) {
      client.transport.removeRegion(source);
      assertThatIllegalStateException().isThrownBy(() -> source.read(0, 1));
    }

    connection
        .atServer()
        .read(target, 0, removed ? 100 : 101, source.remoteAddress(), source.remoteKey(), 0);

    awaitClose(server, connection.atServer());
    assertThat(server.reads).isEmpty();
  }

  @Test
  void namesThePeer() throws IOException {
    assertThat(request().atServer().peer().getAddress()).isEqualTo(client.options.localAddress);
  }

  @Test
  void senderWaitsForEachReceiveAndKeepsItsOrder() throws IOException {
    Connection connection = connect(0, 0);
    for (int i = 0; i < 50; i++) {
      connection.atClient().send(client.region, 0, 8, i);
    }

    for (int i = 0; i < 50; i++) {
      int posted = i;
      assertThat(client.sent).isLessThanOrEqualTo(posted);
      connection.atServer().receive(server.region, 0, 8, i);
      runUntil(() -> server.messages.size() > posted);
    }

    runUntil(() -> client.sent == 50);
    assertThat(server.messages).hasSize(50).allMatch(m -> m.immediate() == m.tag());
  }

  @Test
  void pollKeepsToItsLimitAndCloseComesLast() throws IOException {
    Connection connection = connect(100, 8);
    for (int i = 0; i < 60; i++) {
      connection.atClient().send(client.region, 0, 8);
    }
    client.transport.flush();
    while (server.messages.size() < 30) {
      assertThat(server.transport.poll(server, 3)).isLessThanOrEqualTo(3);
    }
    runUntil(() -> client.sent == 60);

    close(client);

    assertThat(awaitClose(server, connection.atServer()).reason()).isEqualTo(Reason.CLOSED_BY_PEER);
    assertThat(server.messages)
        .extracting(Message::tag)
        .isEqualTo(IntStream.range(0, 60).boxed().toList());
  }

  @Test
  void anOversizedMessageCostsOnlyItsConnection() throws IOException {
    Connection bad = connect(2, 64);
    Connection good = connect(1, 64);

    bad.atClient().send(client.region, 0, 65);
    bad.atClient().send(client.region, 0, 1);

    assertThat(awaitClose(server, bad.atServer()).reason()).isEqualTo(Reason.MESSAGE_TOO_LARGE);
    awaitClose(client, bad.atClient());

    good.atClient().send(client.region, 0, 64);
    runUntil(() -> !server.messages.isEmpty());
    assertThat(server.messages).containsExactly(new Message(good.atServer(), 0, 64, NO_IMMEDIATE));
  }

  @Test
  void aRejectionReachesThePeerAsPrintableText() throws IOException {
    Connection connection = request();

    connection.atServer().reject("Full.\n\033[2J" + "x".repeat(300));

    TransportException why = awaitClose(client, connection.atClient());
    assertThat(why.reason()).isEqualTo(Reason.REFUSED);
    assertThat(why).hasMessageEndingWith(": Full.??[2J" + "x".repeat(138));
    assertThat(awaitClose(server, connection.atServer()).reason()).isEqualTo(Reason.CLOSED_HERE);
  }

  @Test
  void aRequestWithReceivesPostedCanStillBeDropped() throws IOException {
    Connection connection = request();
    connection.atServer().receive(server.region, 0, 8, 0);

    connection.atServer().disconnect();

    assertThat(awaitClose(server, connection.atServer()).reason()).isEqualTo(Reason.CLOSED_HERE);
    awaitClose(client, connection.atClient());
    assertThat(client.connected).isEmpty();
  }

  @Test
  void aPortWithNoListenerRefuses() throws IOException {
    close(server);

    TransportException why = awaitClose(client, client.transport.connect(address));

    assertThat(why.reason()).isEqualTo(Reason.REFUSED);
    assertThat(why).hasMessageContaining("Check that the receiver is running");
  }

  @Test
  void aTakenPortIsFreeOnceItsOwnerCloses() throws IOException {
    connect(1, 8);
    Side successor = open(serverOptions());
    int port = address.getPort();
    assertFails(() -> successor.transport.listen(port), Reason.PORT_TAKEN, "Port " + port);

    close(server);

    assertThat(successor.transport.listen(port)).isEqualTo(port);
  }

  @Test
  void workPastTheCompletionQueueIsRefusedUntilAClosedConnectionReturnsIts() throws IOException {
    replaceServer(serverOptions().completionDepth(4));
    Connection first = connect(3, 8);
    Connection second = connect(1, 8);
    second.atServer().receive(server.region, 0, 8, 9);
    assertFails(server.transport::flush, Reason.MISUSE, "completion queue of 4");

    first.atServer().disconnect();
    awaitClose(server, first.atServer());

    connect(3, 8);
  }

  @Test
  void aBufferOutsideItsRegionIsRefused() throws IOException {
    Endpoint endpoint = connect(0, 0).atServer();
    for (int offset : new int[] {-1, server.region.size() - 7}) {
      endpoint.receive(server.region, offset, 8, 0);
      assertFails(server.transport::flush, Reason.MISUSE, "outside a region");
    }
  }

  @Test
  void awaitEndsForAMessage() throws Exception {
    Connection connection = connect(1, 8);
    FutureTask<Object> sleeper =
        startSleeper(
            () -> {
              while (server.messages.isEmpty()) {
                server.transport.await(FOR_EVER);
                server.transport.poll(server, 1);
              }
              return server.messages.get(0).length();
            });

    connection.atClient().send(client.region, 0, 7);
    client.transport.flush();

    assertThat(sleeper.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS)).isEqualTo(7);
  }

  @Test
  void awaitSleepsWhileASenderIsStalled() throws IOException {
    Connection connection = connect(1, 8);
    connection.atClient().send(client.region, 0, 8);
    connection.atClient().send(client.region, 0, 8);
    runUntil(() -> server.messages.size() == 1);

    // A wait that spins never lasts its whole timeout.
    Duration timeout = Duration.ofMillis(100);
    await()
        .atMost(TIMEOUT)
        .until(
            () -> {
              server.transport.poll(server, 16);
              long start = System.nanoTime();
              server.transport.await(timeout);
              return System.nanoTime() - start >= timeout.toNanos();
            });
  }

  @Test
  void closeEndsAnAwaitAndLaterCallsDoNotCrash() throws Exception {
    Connection connection = connect(1, 8);
    FutureTask<Object> sleeper =
        startSleeper(
            () -> {
              while (true) {
                server.transport.await(FOR_EVER);
              }
            });

    server.close();
    server.close();
    server.transport.wakeUp();

    assertThatThrownBy(sleeper::get).hasCauseInstanceOf(IllegalStateException.class);
    assertThatIllegalStateException().isThrownBy(() -> server.region.read(0, 1));
    assertThatIllegalStateException().isThrownBy(() -> server.region.copy(0, 1, 1));
    assertThatIllegalStateException().isThrownBy(() -> server.transport.poll(server, 1));
    assertThatIllegalStateException().isThrownBy(connection.atServer()::disconnect);
  }

  private static FutureTask<Object> startSleeper(Callable<Object> body) {
    FutureTask<Object> task = new FutureTask<>(body);
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
    await()
        .atMost(TIMEOUT)
        .until(() -> Arrays.toString(thread.getStackTrace()).matches(".*(Native|Driver).await.*"));
    return task;
  }
}
