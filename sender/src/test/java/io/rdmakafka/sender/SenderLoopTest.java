package io.rdmakafka.sender;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmakafka.protocol.Frame;
import io.rdmakafka.protocol.FrameWriter;
import io.rdmakafka.protocol.Placement;
import io.rdmakafka.transport.HostAndPort;
import io.rdmakafka.transport.ScriptedNetwork;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportFactory;
import io.rdmakafka.transport.TransportKind;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The loop on its own thread. {@link ScenarioTest} has its decisions. */
@Timeout(30)
class SenderLoopTest {
  private static final String WORKER = "127.0.0.1:10";

  private final ScriptedNetwork network = new ScriptedNetwork();
  private final SenderOptions options =
      StreamSender.builder("s", WORKER)
          .transport(TransportKind.FABRIC)
          .localAddress(InetAddress.getLoopbackAddress())
          .options();

  private static void pollUntil(ScriptedConnector connector, BooleanSupplier condition)
      throws TransportException, InterruptedException {
    while (!condition.getAsBoolean()) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      connector.poll(Duration.ofSeconds(1));
    }
  }

  private StreamSender connect(ScriptedConnector connector) throws Exception {
    FutureTask<StreamSender> connecting =
        new FutureTask<>(() -> StreamSender.connect(options, network));
    new Thread(connecting).start();
    welcome(connector);
    return connecting.get();
  }

  private static void welcome(ScriptedConnector connector) throws Exception {
    pollUntil(connector, () -> connector.requested);
    connector.accept();
    pollUntil(connector, () -> connector.hello != null);
    connector.reply(
        FrameWriter.toBuffer(
            new Frame.Welcome(1, 0, 0, 4, 1024, 1024, new Placement(1, 10), "k", "")));
  }

  @Test
  void theLogsMemoryIsFreedWhenTheSenderEnds() throws Exception {
    ScriptedConnector connector = new ScriptedConnector(network, HostAndPort.parse(WORKER));
    RecordAccumulator accumulator = new RecordAccumulator(options);
    SenderLoop loop = new SenderLoop(options, accumulator, network, System::nanoTime);
    loop.start();
    welcome(connector);
    accumulator.awaitStart();
    accumulator.add(StreamRecord.of(new byte[10]), report -> {});
    assertThat(accumulator.logMemory.size()).isPositive();

    loop.stop("The test is over.");

    assertThat(accumulator.logMemory.size()).isZero();
    assertThatThrownBy(() -> accumulator.add(StreamRecord.of(new byte[10]), report -> {}))
        .hasMessageContaining("The test is over.");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void framesLeaveFromTheLogOrAreCopiedIfItCannotBePinned(boolean mayPin) throws Exception {
    ScriptedConnector connector = new ScriptedConnector(network, HostAndPort.parse(WORKER));
    StreamSender sender = connect(connector);
    long pinned = network.pinnedBytes();
    int registrations = network.registrations();
    network.limitLockedMemoryTo(mayPin ? Long.MAX_VALUE : pinned);
    List<String> values = Stream.of("a", "b", "c").map(letter -> letter.repeat(600)).toList();

    for (String value : values) {
      sender.send(StreamRecord.of(value.getBytes(UTF_8)), report -> {});
    }
    pollUntil(connector, () -> connector.lastRecord == 3);

    assertThat(connector.values).map(value -> new String(value, UTF_8)).isEqualTo(values);
    assertThat(network.registrations()).isEqualTo(registrations + 1);
    assertThat(network.pinnedBytes() > pinned).isEqualTo(mayPin);
    connector.reply(FrameWriter.toBuffer(new Frame.Ack(3, 4, List.of())));
    sender.close();
  }

  @Test
  void aCloseReportsWhatIsLeftAndFreesTheTransport() throws Exception {
    ScriptedConnector connector = new ScriptedConnector(network, HostAndPort.parse(WORKER));
    StreamSender sender = connect(connector);
    CompletableFuture<DeliveryReport> first = sender.send(StreamRecord.tombstone());
    CompletableFuture<DeliveryReport> second = sender.send(StreamRecord.tombstone());
    pollUntil(connector, () -> connector.lastRecord == 2);
    connector.reply(FrameWriter.toBuffer(new Frame.Ack(1, 4, List.of())));
    assertThat(first.get().isCommitted()).isTrue();

    assertThatThrownBy(() -> sender.close(Duration.ZERO))
        .hasMessageContaining("The last 1 records, from number 2, are unconfirmed.");

    assertThat(second.get().outcome()).isEqualTo(DeliveryReport.Outcome.UNCONFIRMED);
    assertThat(network.openTransports()).isOne();
  }

  @Test
  void aBugEndsTheSenderAndIsShownAsTheCause() {
    RuntimeException bug = new IllegalStateException("A bug.");
    TransportFactory faulty =
        unused -> {
          throw bug;
        };

    assertThatThrownBy(() -> StreamSender.connect(options, faulty))
        .hasCause(bug)
        .isInstanceOfSatisfying(
            StreamException.class,
            e -> assertThat(e.reason()).isEqualTo(StreamException.Reason.FAILED));
  }
}
