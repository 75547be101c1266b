package io.rdmakafka.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rdmakafka.connect.config.Settings;
import io.rdmakafka.connect.journal.JournalFolder;
import io.rdmakafka.connect.journal.JournalSummary;
import io.rdmakafka.connect.offset.OffsetStore;
import io.rdmakafka.connect.receive.Receiver;
import io.rdmakafka.connect.receive.ReceiverOptions;
import io.rdmakafka.connect.receive.connection.TaskAttachment;
import io.rdmakafka.connect.topic.TopicStatus;
import io.rdmakafka.protocol.Frame;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.EventHandler;
import io.rdmakafka.transport.Region;
import io.rdmakafka.transport.ScriptedNetwork;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportKind;
import io.rdmakafka.transport.TransportOptions;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The receiver alone, on a scripted network, with and without a task. */
class ReceiverTest {
  private static final InetSocketAddress ADDRESS = new InetSocketAddress(FakeWorker.LOOPBACK, 7471);

  private final ScriptedNetwork network = new ScriptedNetwork();
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  @TempDir Path journals;
  private ReceiverOptions options;
  private Receiver receiver;

  @BeforeEach
  void open() throws InterruptedException {
    String pairs =
        "rdma.buffer.count=8 rdma.buffer.size=1024 rdma.max.connections=2 rdma.journal.dir=";
    options = new Settings(RdmaSourceConnectorTest.config(pairs + journals)).receiver(0, 1);
    receiver = Receiver.open(options, ADDRESS, network);
    opened.push(receiver);
  }

  @AfterEach
  void everythingCloses() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
    assertThat(network.openTransports()).isZero();
  }

  private void attachTask(Callable<Object> storedOffsets) {
    OffsetStorageReader reader = FakeWorker.answering(OffsetStorageReader.class, storedOffsets);
    OffsetStore store =
        new OffsetStore("offsets", FakeWorker.answering(SourceTaskContext.class, () -> reader));
    opened.push(store);
    receiver.attach(
        options,
        new TaskAttachment(
            store, FakeWorker.answering(TopicStatus.class, () -> null), () -> false));
  }

  private RawStream sayHello() throws Exception {
    RawStream stream = new RawStream(network, ADDRESS.getPort());
    opened.push(stream);
    return stream.send(RawStream.hello(0, ""));
  }

  @Test
  void aReadOfOffsetsDoesNotOutliveItsTask() throws Exception {
    Semaphore reading = new Semaphore(0);
    attachTask(
        () -> {
          reading.release();
          new Semaphore(0).acquire();
          return Map.of();
        });
    RawStream first = sayHello();
    reading.acquire();

    assertThat(receiver.detach(null, false)).isFalse();
    assertThat(first.await(Frame.Close.class).reason()).contains("The task is stopping");
    attachTask(Map::of);
    RawStream second = sayHello();

    assertThat(second.await(Frame.Welcome.class).position()).isZero();
  }

  @Test
  void aReceiverThatFailsStillDrainsWhatHasArrivedIntoItsJournal() throws Exception {
    Semaphore asked = new Semaphore(0);
    Semaphore mayFail = new Semaphore(0);
    AtomicBoolean broken = new AtomicBoolean();
    Callable<Object> problem =
        () -> {
          if (broken.get()) {
            asked.release();
            mayFail.acquire();
            throw new IllegalStateException("A bug.");
          }
          return null;
        };
    OffsetStore store =
        new OffsetStore("offsets", FakeWorker.answering(SourceTaskContext.class, () -> null));
    receiver.attach(
        options,
        new TaskAttachment(store, FakeWorker.answering(TopicStatus.class, problem), () -> false));
    Transport sender =
        network.open(new TransportOptions(TransportKind.FABRIC, FakeWorker.LOOPBACK));
    opened.push(sender);
    AtomicBoolean connected = new AtomicBoolean();
    EventHandler handler =
        new EventHandler() {
          @Override
          public void onConnected(Endpoint endpoint) {
            connected.set(true);
          }

          @Override
          public void onClosed(Endpoint endpoint, TransportException why) {}
        };
    Endpoint endpoint = sender.connect(ADDRESS);
    await().pollInSameThread().until(() -> sender.poll(handler, 1) >= 0 && connected.get());

    // The next request has the receiver's thread ask, and the message arrives while it does.
    broken.set(true);
    sender.connect(ADDRESS);
    asked.acquire();
    endpoint.send(sender.addRegion(8, Region.Access.SEND), 0, 8);
    sender.flush();
    mayFail.release();

    await().until(() -> receiver.failure() != null && !receiver.deliveries().isEmpty());
    receiver.close();
    // The journals' monitor has the file open for a moment.
    await()
        .untilAsserted(
            () ->
                assertThat(JournalSummary.allIn(new JournalFolder(journals)))
                    .extracting(JournalSummary::messages)
                    .containsExactly(1));
  }

  @Test
  void aFailedCardEndsTheReceiver() {
    attachTask(Map::of);

    network.failListener(ADDRESS);

    // A task asks at any moment, and must not fail while the last messages are being handed over.
    while (receiver.failure() == null && !Thread.currentThread().isInterrupted()) {
      Thread.onSpinWait();
    }
    assertThat(Thread.getAllStackTraces().keySet())
        .extracting(Thread::getName)
        .doesNotContain("rdma-receiver-" + ADDRESS.getPort());
    assertThat(receiver.failure()).hasMessageContaining("DEVICE_FAILED");
  }
}
