package io.rdmakafka.it;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmakafka.sender.DeliveryReport;
import io.rdmakafka.sender.DeliveryReport.Outcome;
import io.rdmakafka.sender.StreamRecord;
import io.rdmakafka.sender.StreamSender;
import io.rdmakafka.testbed.JvmMetrics;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Topic;
import io.rdmakafka.testbed.Wait;
import io.rdmakafka.testbed.Worker;
import io.rdmakafka.transport.PlainSender;
import io.rdmakafka.transport.TransportKind;
import io.rdmakafka.transport.TransportOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Records that their topic cannot take, on a broker that has ACLs and creates no topic itself. */
class TopicLimitsIT extends Cluster {
  private static final String SMALL_TOPIC = "topic:max.message.bytes=100000";
  private static final String CREATE_TIME = "topic:message.timestamp.type=CreateTime";
  private static final String NO_INTERCEPTOR = "producer.override.interceptor.classes=";

  /** Puts a sender's later records in one batch, which leaves while the task waits in its poll. */
  private static final String LINGER = "producer.override.linger.ms=2000";

  private static final StreamRecord GOOD = StreamRecord.of(bytes("good")).withKey("k");

  @Override
  Worker.Launch mainWorker() throws IOException, InterruptedException {
    Files.writeString(
        testbed.folder().resolve("broker.properties"),
        """
        auto.create.topics.enable=false
        authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
        allow.everyone.if.no.acl.found=true
        """,
        APPEND);
    testbed.broker().restart();
    return super.mainWorker();
  }

  private Admin admin() {
    return closeAfterTest(Admin.create(Map.of("bootstrap.servers", testbed.broker().address())));
  }

  private Path linesAroundALargeOne() throws IOException {
    return Files.writeString(newFile(), "before\n" + "x".repeat(500_000) + "\nafter\n");
  }

  private static List<String> values(Topic topic, int count) throws IOException {
    return topic.read(count).stream().map(record -> text(record.value())).toList();
  }

  @Test
  void aLineAboveTheTopicsLimitIsRefusedAlone() throws Exception {
    Pipeline pipeline = start(SMALL_TOPIC);

    Program sender = pipeline.stream("s", linesAroundALargeOne());

    assertThat(sender.awaitEnd()).isEqualTo(1);
    assertThat(sender.output())
        .contains("Record 2 is refused", "topic's max.message.bytes=100000", "committed 2 of 3");
    assertThat(values(pipeline.topic, 2)).containsExactly("before", "after");
  }

  static Stream<Arguments> refusals() {
    long now = System.currentTimeMillis();
    return Stream.of(
        Arguments.of(
            StreamRecord.of(bytes("bad")), "topic:cleanup.policy=compact", "cleanup.policy"),
        Arguments.of(
            GOOD.withTimestamp(now - 86_400_000),
            "topic:message.timestamp.before.max.ms=3600000",
            "message.timestamp.before.max.ms=3600000"),
        Arguments.of(
            GOOD.withTimestamp(now + 2_400_000),
            "topic:message.timestamp.after.max.ms=60000",
            "message.timestamp.after.max.ms=60000"),
        Arguments.of(GOOD.withPartition(1), "rdma.allowed.partitions=2", "has no partition 1"),
        Arguments.of(
            GOOD.withTopic("absent"), "rdma.allowed.topics=absent", "absent does not exist"));
  }

  @ParameterizedTest
  @MethodSource("refusals")
  void aRecordIsRefusedAloneWithTheSettingNamed(StreamRecord bad, String setting, String reason)
      throws Exception {
    Pipeline pipeline = start(CREATE_TIME, setting);
    try (StreamSender sender = pipeline.sender("s").connect()) {
      List<CompletableFuture<DeliveryReport>> reports =
          List.of(sender.send(GOOD), sender.send(bad), sender.send(GOOD));

      assertThat(reports)
          .extracting(report -> report.get().outcome())
          .containsExactly(Outcome.COMMITTED, Outcome.REFUSED, Outcome.COMMITTED);
      assertThat(reports.get(1).get().reason()).contains(reason);
    }
    assertThat(values(pipeline.topic, 2)).containsOnly("good");
  }

  @Test
  void theLargestRecordThatIsNotRefusedIsWrittenAndLimitsStayFresh() throws Exception {
    Pipeline pipeline = start(SMALL_TOPIC);
    try (StreamSender sender = pipeline.sender("s").connect()) {
      int size = 100_000;
      while (!sender.send(StreamRecord.of(new byte[size])).get().isCommitted()) {
        size--;
      }
      assertThat(size).isBetween(99_850, 99_950);

      admin()
          .incrementalAlterConfigs(
              Map.of(
                  new ConfigResource(ConfigResource.Type.TOPIC, pipeline.name),
                  List.of(
                      new AlterConfigOp(
                          new ConfigEntry("max.message.bytes", "200000"),
                          AlterConfigOp.OpType.SET))))
          .all()
          .get();
      Wait.until(
          "the higher limit",
          () -> sender.send(StreamRecord.of(new byte[150_000])).join().isCommitted());
    }
  }

  @Test
  void aPlainMessageThatTheTopicCannotTakeIsABadPayload() throws Exception {
    Topic letters = closeAfterTest(testbed.broker().createTopic("letters", 1));
    Pipeline pipeline =
        start(
            "topic:max.message.bytes=1000",
            "payload.on.error=dead-letter",
            "payload.dead.letter.topic=letters");

    pipeline.send(0, List.of(), bytes("a\n" + "x".repeat(2000) + "\nb\n")).awaitSuccess();

    assertThat(values(pipeline.topic, 2)).containsExactly("a", "b");
    assertThat(header(letters.read(1).get(0), "rdma.error")).contains("max.message.bytes=1000");
  }

  @Test
  void aMissingTopicIsNamedToEachKindOfSenderUntilItExists() throws Exception {
    Pipeline pipeline = start("topic=later");
    Path line = Files.writeString(newFile(), "a\n");

    for (Program sender :
        List.of(
            pipeline.stream("s", line),
            pipeline.send(0, List.of(), bytes("a")),
            pipeline.doctor())) {
      assertThat(sender.awaitEnd()).as(sender.output()).isEqualTo(1);
      assertThat(sender.output()).contains("The topic later does not exist");
    }

    Topic later = closeAfterTest(testbed.broker().createTopic("later", 1));
    pipeline.doctor().awaitSuccess();
    pipeline.stream("s", line).awaitSuccess();
    assertThat(values(later, 1)).containsExactly("a");
  }

  @Test
  void plainMessagesWaitForATopicThatHasGoneWhileStreamsFlow() throws Exception {
    Topic letters = closeAfterTest(testbed.broker().createTopic("gone", 1));
    Pipeline pipeline =
        start(
            "topic:max.message.bytes=1000",
            "payload.on.error=dead-letter",
            "payload.dead.letter.topic=gone");
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (PlainSender plain =
        PlainSender.connect(
            new TransportOptions(TransportKind.FABRIC, loopback),
            new InetSocketAddress(loopback, pipeline.port),
            4096,
            Duration.ofMinutes(1))) {
      testbed.broker().deleteTopic(letters);
      pipeline.awaitLog("The topic gone does not exist", 1);
      plain.send(new byte[2000], 0, 2000);
      plain.send(bytes("plain"), 0, 5);
      plain.flush();
    }

    pipeline.stream("s", Files.writeString(newFile(), "stream\n")).awaitSuccess();
    assertThat(values(pipeline.topic, 1)).containsExactly("stream");

    assertThat(closeAfterTest(testbed.broker().createTopic("gone", 1)).read(1).get(0).value())
        .hasSize(2000);
    assertThat(values(pipeline.topic, 1)).containsExactly("plain");
  }

  @Test
  void aRecordThatTheProducerHoldsForADeletedTopicFailsTheTask() throws Exception {
    // The record stays in the producer for so long, while its topic goes.
    Pipeline pipeline = start("producer.override.linger.ms=5000");
    StreamSender sender = pipeline.sender("s").retryTimeout(Duration.ZERO).connect();
    sender.send(GOOD, report -> {});
    try (JvmMetrics jvm = worker.jvmMetrics()) {
      Wait.until("the poll", () -> jvm.recordsPolled(pipeline.name) == 1);
    }

    testbed.broker().deleteTopic(pipeline.topic);

    assertThatThrownBy(sender::close).hasMessageContaining("for the topic " + pipeline.name);
  }

  @Test
  void theDoctorNamesAMissingPartition() throws Exception {
    Pipeline pipeline = start("rdma.allowed.partitions=3");

    Program doctor = pipeline.doctor();

    assertThat(doctor.awaitEnd()).isEqualTo(1);
    assertThat(doctor.output()).contains("has no partition 2");
  }

  @Test
  void aTopicThatConnectWillCreateHasItsLimitsFromTheFirstRecord() throws Exception {
    Pipeline pipeline =
        start(
            "topic=created",
            "topic.creation.default.partitions=1",
            "topic.creation.default.replication.factor=1",
            "topic.creation.default.cleanup.policy=compact");
    try (StreamSender sender = pipeline.sender("s").connect()) {
      assertThat(sender.send(StreamRecord.of(bytes("bad"))).get().reason()).contains("no key");
      assertThat(sender.send(GOOD).get().isCommitted()).isTrue();
    }
  }

  @Test
  void recordsFlowWhereTheLimitsMayNotBeRead() throws Exception {
    Pipeline pipeline = prepare(worker, "verbs.json", 1);
    // A topic with any ACL allows only what its ACLs do, and Write does not imply DescribeConfigs.
    admin()
        .createAcls(
            Stream.of(AclOperation.WRITE, AclOperation.READ)
                .map(
                    operation ->
                        new AclBinding(
                            new ResourcePattern(
                                ResourceType.TOPIC, pipeline.name, PatternType.LITERAL),
                            new AccessControlEntry(
                                "User:*", "*", operation, AclPermissionType.ALLOW)))
                .toList())
        .all()
        .get();
    pipeline.start().awaitLog("may need DescribeConfigs", 1);

    pipeline.stream("s", Files.writeString(newFile(), "a\n")).awaitSuccess();

    assertThat(values(pipeline.topic, 1)).containsExactly("a");
  }

  @Test
  void withoutTheInterceptorEndlessSplittingFailsTheTask() throws Exception {
    Pipeline pipeline = start(SMALL_TOPIC, NO_INTERCEPTOR, LINGER);

    pipeline.stream("s", linesAroundALargeOne())
        .awaitOutput("The task has failed: A record or a batch is larger than its topic's");

    assertThat(pipeline.awaitFailure()).contains("max.message.bytes", "RdmaProducerInterceptor");
  }

  @Test
  void withoutTheInterceptorARefusedRecordFailsTheTask() throws Exception {
    Pipeline pipeline = start("topic:cleanup.policy=compact", NO_INTERCEPTOR, LINGER);

    pipeline.stream("s", Files.writeString(newFile(), "a\n"))
        .awaitOutput("The task has failed: Kafka refused a record");

    assertThat(pipeline.awaitFailure()).contains("cleanup.policy", "RdmaProducerInterceptor");
  }

  @Test
  void withoutTheInterceptorAMissingTopicFailsTheTask() throws Exception {
    Pipeline pipeline = start("topic=never", NO_INTERCEPTOR);

    pipeline.stream("s", Files.writeString(newFile(), "a\n"))
        .awaitOutput("does not exist. The records were for the topic never.");

    // The task's thread was inside the producer, so Connect words the status.
    assertThat(pipeline.awaitFailure()).contains("Unrecoverable exception trying to send");
    assertThat(pipeline.awaitLog("the topic never", 1)).contains("RdmaProducerInterceptor");
  }

  @Test
  void withoutTheInterceptorATaskThatIsStuckInItsTransactionFails() throws Exception {
    Worker exactlyOnce =
        startExtraWorker(new Worker.Launch("worker-exactly-once.properties", false));
    Pipeline pipeline =
        prepare(
                exactlyOnce,
                "exactly-once.json",
                1,
                "topic:max.message.bytes=1000",
                NO_INTERCEPTOR,
                LINGER)
            .start();
    StreamSender sender =
        pipeline.sender("s").linger(Duration.ofMinutes(1)).retryTimeout(Duration.ZERO).connect();

    // The first goes alone. The others are in one frame, and so in one transaction.
    sender.send(StreamRecord.of(new byte[1]), report -> {});
    sender.send(StreamRecord.of(new byte[2000]), report -> {});
    sender.send(StreamRecord.of(new byte[1]), report -> {});

    assertThatThrownBy(sender::close).hasMessageContaining("splits it without end");
    assertThat(pipeline.awaitFailure()).contains("ConnectException");
  }

  @Test
  void recordsDoNotPileUpBehindOneThatKafkaNeverAnswers() throws Exception {
    Topic doomed = closeAfterTest(testbed.broker().createTopic("doomed", 1));
    Pipeline pipeline = start("rdma.allowed.topics=doomed", "rdma.buffer.count=16", NO_INTERCEPTOR);
    int count = 400_000;
    try (StreamSender sender = pipeline.sender("s").connect()) {
      sender.send(GOOD).get();
      sender.send(GOOD.withTopic("doomed")).get();
      testbed.broker().deleteTopic(doomed);
      Admin admin = admin();
      Wait.until(
          "the topic to go",
          () ->
              !admin
                  .listTopics()
                  .names()
                  .toCompletionStage()
                  .toCompletableFuture()
                  .join()
                  .contains("doomed"));
      // The producer still knows the topic, takes this, and retries it without end.
      sender.send(GOOD.withTopic("doomed"), report -> {});
      for (int i = 0; i < count; i++) {
        sender.send(GOOD, report -> {});
      }

      Wait.until(
          "back-pressure",
          () ->
              !pipeline.logLines("Back-pressure has begun").isEmpty()
                  || pipeline.topic.size() > count);
      assertThat(pipeline.topic.size()).isLessThanOrEqualTo(100_000);

      closeAfterTest(testbed.broker().createTopic("doomed", 1));
    }
    assertThat(pipeline.topic.size()).isEqualTo(count + 1);
  }
}
