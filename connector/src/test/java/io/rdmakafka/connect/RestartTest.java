package io.rdmakafka.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.type.TypeFactory;
import io.rdmakafka.connect.journal.JournalFolder;
import io.rdmakafka.connect.journal.JournalFolder.Kind;
import io.rdmakafka.connect.journal.JournalSummary;
import io.rdmakafka.connect.journal.ReplayRequest;
import io.rdmakafka.connect.journal.SetAside;
import io.rdmakafka.connect.journal.StoredJournal;
import io.rdmakafka.connect.metrics.WorkerMetrics;
import io.rdmakafka.protocol.Text;
import io.rdmakafka.sender.StreamRecord;
import io.rdmakafka.sender.StreamSender;
import io.rdmakafka.transport.PlainSender;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.Gauge;
import org.apache.kafka.common.metrics.JmxReporter;
import org.apache.kafka.common.metrics.KafkaMetricsContext;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Plain messages and their senders from one task to the next, on fabric. */
class RestartTest {
  private static final String HOLD =
      "rdma.hold.ms=600000 rdma.max.connections=1"
          + " record.headers=id,connection,immediate,receive-time ";
  private static final MBeanServer JMX = ManagementFactory.getPlatformMBeanServer();

  private final FakeWorker worker = new FakeWorker();
  private final Deque<AutoCloseable> afterTest = new ArrayDeque<>();
  private PlainSender sender;

  @AfterEach
  void theHoldEndsWithItsSenders() throws Exception {
    while (!afterTest.isEmpty()) {
      afterTest.pop().close();
    }
    worker.close();
    await().until(() -> threadsOfThePort().isEmpty());
  }

  private List<String> threadsOfThePort() {
    return Thread.getAllStackTraces().keySet().stream()
        .map(Thread::getName)
        .filter(name -> name.matches("rdma-.*-" + worker.port))
        .toList();
  }

  private void connect() throws IOException {
    sender = worker.plainSender();
    afterTest.push(sender);
  }

  /** Returns when the connector has them. */
  private void send(String... messages) throws IOException {
    for (String message : messages) {
      sender.send(message.getBytes(UTF_8), 0, message.length(), message.length());
    }
    sender.flush();
  }

  private static List<String> texts(List<SourceRecord> records) {
    return records.stream()
        .map(r -> r.value() instanceof byte[] bytes ? new String(bytes, UTF_8) : "" + r.value())
        .toList();
  }

  private static List<String> headers(List<SourceRecord> records) {
    return records.stream().map(record -> record.headers().toString()).toList();
  }

  private List<JournalSummary> files() throws IOException {
    return JournalSummary.allIn(new JournalFolder(worker.journals));
  }

  private void awaitOnDisk(int messages) {
    await().until(() -> files().stream().anyMatch(file -> file.messages() == messages));
  }

  private void assertDisconnected() {
    assertThatThrownBy(
            () -> {
              while (true) {
                send("x");
              }
            })
        .isInstanceOf(TransportException.class);
  }

  private static long ofWorker(String attribute) throws JMException {
    ObjectName bean = new ObjectName("io.rdmakafka:type=worker-metrics,version=unpackaged");
    return ((Number) JMX.getAttribute(bean, attribute)).longValue();
  }

  @Test
  void theNextTaskAdoptsTheSenderAndWhatWasUnsettled() throws Exception {
    worker.start(HOLD);
    connect();
    send("a", "b", "c");
    List<SourceRecord> first = worker.poll(3);
    worker.commit(first.get(1));
    send("d");

    worker.close();
    assertThat(ofWorker("receivers-held")).isEqualTo(1);
    assertThatThrownBy(worker::plainSender).hasMessageContaining("stopped or restarting");
    worker.start(HOLD + "rdma.max.inflight.records=50");
    send("e");

    List<SourceRecord> second = worker.write(4);
    assertThat(texts(second)).containsExactly("a", "c", "d", "e");
    assertThat(headers(second)).startsWith(headers(first).get(0), headers(first).get(2));
    assertThat(second.stream().map(r -> r.headers().lastWithName("rdma.id").value()))
        .doesNotHaveDuplicates();
    assertThat(ofWorker("receivers-held")).isZero();
  }

  @Test
  void messagesThatShareSlotsAreReplayedWholeAndWithoutTheSettledOnes() throws Exception {
    worker.start("");
    connect();
    List<String> texts = IntStream.range(0, 12).mapToObj(i -> i + "x".repeat(37 * i)).toList();
    send(texts.toArray(String[]::new));
    List<SourceRecord> records = worker.poll(12);
    assertThat(texts(records)).isEqualTo(texts);
    IntStream.range(0, 12).filter(i -> i % 3 == 0).forEach(i -> worker.commit(records.get(i)));

    worker.start("");

    assertThat(texts(worker.poll(8)))
        .isEqualTo(IntStream.range(0, 12).filter(i -> i % 3 != 0).mapToObj(texts::get).toList());
    assertThat(worker.pollsNothing()).isTrue();
  }

  @Test
  void anAbandonedTaskCanFreeNothingThatItsSuccessorHolds() throws Exception {
    String twoMessages = HOLD + "rdma.buffer.count=2 rdma.buffer.size=64";
    worker.start(twoMessages);
    connect();
    send("a", "b");
    List<SourceRecord> old = worker.poll(2);

    RdmaSourceTask abandoned = worker.startBesideTheLast(twoMessages);
    sender.send(new byte[] {'c'}, 0, 1);
    sender.push();
    List<SourceRecord> again = worker.poll(2);
    abandoned.commitRecord(old.get(0), FakeWorker.WRITTEN);
    abandoned.commitRecord(old.get(1), null);
    abandoned.stop();

    for (int polls = 0; polls < 30; polls++) {
      assertThat(worker.pollsNothing()).isTrue();
    }
    worker.commit(again.get(1));
    assertThat(texts(worker.poll(1))).containsExactly("c");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"rdma.buffer.size=2048", "rdma.buffer.count=2", "rdma.keepalive.timeout.ms=0"})
  void aTaskThatNeedsAnotherPoolReplaysTheJournalBeforeAnythingNew(String change) throws Exception {
    worker.start(HOLD + "payload.split=lines");
    connect();
    send("a\nb", "", "c", "d");
    List<SourceRecord> first = worker.poll(4);
    worker.commit(first.get(2));

    worker.start(HOLD + "payload.split=lines " + change);
    assertDisconnected();
    FutureTask<Void> next =
        new FutureTask<>(
            () -> {
              connect();
              send("e");
              return null;
            });
    new Thread(next).start();

    List<SourceRecord> second = worker.write(4);
    assertThat(texts(second)).containsExactly("a", "b", "d", "e");
    assertThat(headers(second))
        .startsWith(headers(first).get(0), headers(first).get(1), headers(first).get(3));
    next.get();
    assertThat(files()).hasSize(1);
    sender.close();
    worker.close();
    await().untilAsserted(() -> assertThat(worker.journals).isEmptyDirectory());
  }

  @Test
  void aReplayThatIsStoppedGoesOnWhereItWas() throws Exception {
    worker.start("");
    connect();
    send("a", "b", "c");
    worker.start("rdma.repost.on=offset-commit");
    worker.write(1);

    worker.start("");
    assertThat(texts(worker.write(2))).containsExactly("b", "c");
    assertThat(worker.journals).isEmptyDirectory();
  }

  @Test
  void aHoldEndsInTimeAndTheJournalIsReportedUntilATaskTakesIt() throws Exception {
    worker.start("rdma.hold.ms=100");
    connect();
    send("a", "b");
    worker.close();
    awaitOnDisk(2);
    assertDisconnected();
    await().until(() -> ofWorker("journal-messages-unclaimed") >= 2);

    worker.start("");
    assertThat(texts(worker.write(2))).containsExactly("a", "b");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "topic=other",
        "payload.format=string",
        "payload.split=lines",
        "record.topic.immediate.table=1=other",
        "producer.override.bootstrap.servers=other:9092",
        "SMT.RegexRouter transforms.x.regex=.* transforms.x.replacement=other",
        "name=other rdma.listen.wait.ms=0"
      })
  void aMessageNeverGoesToAnotherTopicOrThroughAnotherLayout(String change) throws Exception {
    worker.start(HOLD);
    connect();
    send("old");

    worker.start(change);
    assertDisconnected();
    connect();
    send("new");
    assertThat(texts(worker.write(1))).containsExactly("new");
    assertThat(worker.pollsNothing()).isTrue();

    worker.start("");
    assertThat(texts(worker.write(1))).containsExactly("old");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          avro payload.avro.schema.file= | .avsc | "P" | {"type":"fixed","name":"P","size":1}
          struct payload.struct.byte.order=big payload.struct.layout.file= | .h | #include "part.h" | struct s { char a[1]; };
          """)
  void aChangeInAnyFileOfTheSchemaMakesItAnother(
      String format, String suffix, String main, String part, @TempDir Path folder)
      throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("main" + suffix),
            suffix.equals(".h") ? main + "\nstruct r { struct s v; };" : main);
    Files.writeString(folder.resolve("part" + suffix), part);
    String settings = HOLD + "payload.format=" + format + file;
    worker.start(settings);
    connect();
    send("a");
    worker.start(settings);
    worker.poll(1);

    Files.writeString(folder.resolve("part" + suffix), part.replace('1', '2'));
    worker.start(settings);
    assertThat(worker.pollsNothing()).isTrue();
    awaitOnDisk(1);
    assertThat(files()).noneMatch(each -> Kind.ASIDE.isOf(each.path()));
  }

  @Test
  void aFolderMayGainSchemasButAnIdMustKeepItsOwn(@TempDir Path folder) throws Exception {
    Files.writeString(folder.resolve("1.avsc"), "\"long\"");
    String avro =
        HOLD
            + "payload.format=avro payload.avro.encoding=confluent payload.avro.schema.folder="
            + folder;
    worker.start(avro);
    connect();
    send("\0\0\0\0\1\2");
    Files.writeString(folder.resolve("2.avsc"), "\"string\"");
    worker.start(avro);
    assertThat(texts(worker.poll(1))).containsExactly("1");

    Files.writeString(folder.resolve("1.avsc"), "\"int\"");
    worker.start(avro);
    assertThat(worker.pollsNothing()).isTrue();
    awaitOnDisk(1);
  }

  @Test
  void aStartThatFailsKeepsTheSendersThatItWouldHaveAdopted() throws Exception {
    worker.start(HOLD);
    connect();
    send("a");
    assertThatThrownBy(() -> worker.start(HOLD + "rdma.journal.dir=/dev/null/j"))
        .hasMessageContaining("cannot be made");

    worker.start(HOLD);
    send("b");
    assertThat(texts(worker.write(2))).containsExactly("a", "b");
  }

  @Test
  void aHoldGivesItsJournalUpToAWorkerThatSharesTheFolder() throws Exception {
    worker.start(HOLD);
    connect();
    send("a");
    worker.close();

    Path marker =
        Kind.HOLD.beside(new JournalFolder(worker.journals).list("", Kind.JOURNAL).get(0));
    Files.delete(marker);
    awaitOnDisk(1);
    assertDisconnected();

    Files.createFile(marker);
    worker.start("");
    assertThat(marker).doesNotExist();
    assertThat(texts(worker.write(1))).containsExactly("a");
  }

  @Test
  void aReplayKeepsItsFileIfAPayloadCannotBeSetAsideAgain() throws Exception {
    worker.start("payload.format=json");
    connect();
    send("{x", "1");
    worker.write(1);
    JournalFolder folder = new JournalFolder(worker.journals);
    Path aside = folder.list("", Kind.ASIDE).get(0);
    try (RandomAccessFile full = new RandomAccessFile(aside + ".more.aside", "rw")) {
      full.setLength(SetAside.BOUND_BYTES);
    }
    worker.start("payload.format=json");
    await().until(() -> files().stream().noneMatch(JournalSummary::inUse));

    try (StoredJournal journal = StoredJournal.lock(aside);
        ReplayRequest request = ReplayRequest.make(journal, folder, worker.port, false)) {
      assertThatThrownBy(
              () -> {
                while (!request.isDone()) {
                  assertThat(worker.pollsNothing()).isTrue();
                }
              })
          .hasMessageContaining("could not set them aside, so the file is kept");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"rdma.allowed.senders=192.0.2.1", "rdma.secret=s", "rdma.sender.kinds=stream"})
  void newAccessRulesApplyToAdoptedSendersWhoseMessagesAreKept(String change) throws Exception {
    worker.start(HOLD);
    connect();
    send("a");

    worker.start(HOLD + change);

    assertDisconnected();
    assertThat(texts(worker.write(1))).containsExactly("a");
  }

  @Test
  void anAdoptedJournalMovesToItsNewFolder(@TempDir Path other) throws Exception {
    worker.start(HOLD);
    connect();
    send("a");
    worker.start("rdma.max.connections=1 rdma.journal.dir=" + other);
    send("b");
    assertThat(worker.journals).isEmptyDirectory();

    worker.start("rdma.journal.dir=" + other);
    assertThat(texts(worker.write(2))).containsExactly("a", "b");
  }

  @Test
  void streamsNeedNoJournalAndAPlainSenderHearsWhyThereIsNone(@TempDir Path folder)
      throws Exception {
    Path file = Files.createFile(folder.resolve("file"));
    worker.start("rdma.journal.dir=" + file.resolve("j"));

    assertThatThrownBy(worker::plainSender)
        .hasMessageContainingAll("journal's folder", "cannot be made");
    try (StreamSender stream = worker.sender("s").connect()) {
      var report = stream.send(StreamRecord.of(new byte[] {'a'}));
      assertThat(texts(worker.write(1))).containsExactly("a");
      assertThat(report.get().toString()).contains("COMMITTED");
    }
  }

  @Test
  void withoutAJournalLossesAreCountedInMessagesAndOutlastTheTask() throws Exception {
    worker.start("rdma.journal.dir=none payload.split=lines");
    long before = ofWorker("messages-lost-total");
    connect();
    send("a\nb", "c\nd\ne", "f\ng");
    worker.write(2);

    worker.close();

    assertThat(ofWorker("messages-lost-total") - before).isEqualTo(2);
  }

  @Test
  void aBadPayloadIsSetAsideAloneAndCanBeReplayedOnceItCanBeRead() throws Exception {
    String split = "payload.split=length-prefix payload.split.prefix=u8 record.headers=id ";
    worker.start(split + "payload.format=json");
    connect();
    send("\0011\002{x\0012");
    List<SourceRecord> good = worker.write(2);
    assertThat(texts(good)).containsExactly("1", "2");
    Path aside = new JournalFolder(worker.journals).list("", Kind.ASIDE).get(0);

    worker.start(split);
    await().until(() -> files().stream().noneMatch(JournalSummary::inUse));
    try (StoredJournal journal = StoredJournal.lock(aside)) {
      assertThat(journal.entryAt(journal.places().get(0)).reason()).startsWith("Bad payload");
      JournalFolder folder = new JournalFolder(worker.journals);
      try (ReplayRequest request = ReplayRequest.make(journal, folder, worker.port, false)) {
        assertThatThrownBy(
                () -> {
                  while (!request.isDone()) {
                    assertThat(worker.pollsNothing()).isTrue();
                  }
                })
            .hasMessageContainingAll("payload.format was \"json\" and is unset", "--as-configured");
      }
      try (ReplayRequest request = ReplayRequest.make(journal, folder, worker.port, true)) {
        SourceRecord record = worker.poll(1).get(0);
        assertThat(request.isDone()).isFalse();
        worker.commit(record);
        assertThat(request.isDone()).isTrue();
        assertThat(texts(List.of(record))).containsExactly("{x");
        assertThat(headers(List.of(record)))
            .containsExactly(headers(good).get(0).replace("-0,", "-2,"));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {HOLD, ""})
  void aMessageThatMakesTheTaskFailIsFoundAndSetAside(String hold) throws Exception {
    AtomicLong failures = new AtomicLong();
    Metrics connects = new Metrics();
    afterTest.push(connects);
    connects.addMetric(
        new MetricName(
            "total-record-errors", "task-error-metrics", "", Map.of("connector", "c", "task", "0")),
        (Gauge<Long>) (config, now) -> failures.get());
    JmxReporter reporter = new JmxReporter();
    reporter.contextChange(new KafkaMetricsContext("kafka.connect"));
    connects.addReporter(reporter);
    worker.start(hold);
    connect();
    send("a", "poison", "b");
    worker.poll(3);

    // A stop for any other reason blames nothing.
    worker.start(hold);
    worker.poll(3);
    failures.set(1);
    worker.start(hold);
    failures.set(0);

    SourceRecord alone = worker.poll(1).get(0);
    assertThat(worker.pollsNothing()).isTrue();
    worker.commit(alone);
    assertThat(texts(worker.poll(1))).containsExactly("poison");
    assertThat(worker.pollsNothing()).isTrue();
    failures.set(1);
    worker.start(hold);
    failures.set(0);

    assertThat(texts(worker.write(1))).containsExactly("b");
    await()
        .until(
            () ->
                files().stream()
                    .anyMatch(file -> Kind.ASIDE.isOf(file.path()) && file.messages() == 1));
  }

  @Test
  void anotherVersionOfThePluginGetsThePortAndTheJournalAndTheOldOneIsFreed() throws Exception {
    WeakReference<ClassLoader> oldVersion = holdInAnotherClassLoader();

    worker.start("rdma.listen.wait.ms=0");

    assertThat(texts(worker.write(1))).containsExactly("a");
    await()
        .atMost(Duration.ofSeconds(20))
        .until(
            () -> {
              // A real plugin has its own Jackson.
              TypeFactory.defaultInstance().clearCache();
              System.gc();
              return oldVersion.get() == null;
            });
  }

  private WeakReference<ClassLoader> holdInAnotherClassLoader() throws Exception {
    URL[] ours =
        Stream.of(RdmaSourceTask.class, Transport.class, Text.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    ClassLoader loader =
        new URLClassLoader(ours, getClass().getClassLoader()) {
          {
            definePackage(
                WorkerMetrics.class.getPackageName(), null, null, null, null, "old", null, null);
          }

          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            synchronized (getClassLoadingLock(name)) {
              Class<?> loaded = findLoadedClass(name);
              if (loaded != null) {
                return loaded;
              }
              return name.startsWith("io.rdmakafka.")
                  ? findClass(name)
                  : super.loadClass(name, resolve);
            }
          }
        };
    SourceTask task =
        (SourceTask)
            loader.loadClass(RdmaSourceTask.class.getName()).getConstructor().newInstance();
    task.start(worker.config(HOLD));
    connect();
    send("a");
    task.stop();
    return new WeakReference<>(loader);
  }
}
