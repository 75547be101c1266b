package io.rdmakafka.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The plain sender on a real iWARP driver. {@link SoftIwarpTest} runs it. */
class SoftIwarp extends TransportFixture {
  private final AtomicLong sent = new AtomicLong();

  SoftIwarp() {
    super(TransportKind.VERBS, GUEST_SERVER, GUEST_CLIENT);
  }

  private FutureTask<Void> send(int messages, int size, int receivesOf64Bytes) throws IOException {
    FutureTask<Void> sending =
        new FutureTask<>(
            () -> {
              PlainSender sender = PlainSender.connect(clientOptions(), address, 1 << 16, TIMEOUT);
              try (sender) {
                for (int i = 0; i < messages; i++) {
                  sender.send(new byte[size], 0, size);
                }
                sender.flush();
                return null;
              } finally {
                sent.set(sender.sent());
              }
            });
    new Thread(sending).start();
    runUntil(() -> !server.requests.isEmpty() || sending.isDone());
    assertThat(server.requests).hasSize(1);
    Endpoint endpoint = server.requests.get(0);
    for (int tag = 0; tag < receivesOf64Bytes; tag++) {
      endpoint.receive(server.region, tag * 64, 64, tag);
    }
    endpoint.accept();
    runUntil(sending::isDone);
    awaitClose(server, endpoint);
    return sending;
  }

  @Test
  void messagesThatThePeerHasAreSent() throws Exception {
    send(128, 64, 128).get();

    assertThat(sent).hasValue(128);
    assertThat(server.messages).hasSize(128);
  }

  @ParameterizedTest
  @CsvSource({"1, 65, 1", "1, 64, 0", "101, 64, 100"})
  void aMessageThatFindsNoRoomFailsTheSender(int messages, int size, int receives)
      throws Exception {
    FutureTask<Void> sending = send(messages, size, receives);

    assertThatThrownBy(sending::get).hasCauseInstanceOf(TransportException.class);
    assertThat(server.messages).hasSize(messages - 1);
    assertThat(sent.get()).isLessThan(messages);
  }
}
