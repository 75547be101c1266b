package io.rdmakafka.connect.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TopicMonitorTest implements TopicLimitsSource {
  private static final TopicLimits PRESENT = TopicLimits.of("t", 1, Map.of());
  private static final TopicLimits MISSING = TopicLimits.unusable("t", "It is missing.");

  private volatile Supplier<TopicLimits> kafka = TopicMonitorTest::timeOut;
  private final TopicMonitor monitor =
      new TopicMonitor(
          this, new TopicOptions(List.of("t"), List.of("t"), Map.of(), topic -> Map.of()), "test");

  private static TopicLimits timeOut() {
    throw new TimeoutException();
  }

  @Override
  public Map<String, TopicLimits> read() {
    return Map.of("t", kafka.get());
  }

  @Override
  public void close() {}

  @AfterEach
  void stop() {
    monitor.close();
  }

  private void answer(Supplier<TopicLimits> answer) {
    kafka = answer;
    long now = System.nanoTime();
    await().until(() -> monitor.isNewerThan(now));
  }

  @Test
  void recordsWaitForTheFirstAnswerWhoseLimitsOutlastAnOutage() {
    answer(TopicMonitorTest::timeOut);
    assertThat(monitor.isReady()).isFalse();

    answer(() -> PRESENT);
    assertThat(monitor.problem()).isNull();

    answer(TopicMonitorTest::timeOut);
    assertThat(monitor.problem()).contains("cannot reach Kafka");
    assertThat(monitor.limitsOf("t")).isEqualTo(PRESENT);
    assertThat(monitor.problemOfPlainSenders()).isNull();
  }

  @Test
  void recordsGoOnUncheckedWhereKafkaRefusesToAnswer() {
    answer(
        () -> {
          throw new SaslAuthenticationException("No.");
        });

    assertThat(monitor.isReady()).isTrue();
    assertThat(monitor.limitsOf("t")).isNull();
  }

  @Test
  void anObjectionToAMissingTopicIsKnownAsSuchOnceTheTopicIsThere() {
    TopicCheck check = new TopicCheck(monitor, null);
    answer(() -> MISSING);
    assertThat(check.objectionTo(new SourceRecord(null, null, "t", null, null), 0))
        .isEqualTo("It is missing.");

    answer(() -> PRESENT);
    assertThat(check.foundUnusable()).isTrue();

    assertThat(check.objectionTo(new SourceRecord(null, null, "t", 1, null, null), 0))
        .contains("no partition 1");
    assertThat(check.foundUnusable()).isFalse();
  }

  @Test
  void onlyATopicThatWasThereCountsAsDeleted() {
    answer(() -> MISSING);
    assertThat(monitor.problemOfPlainSenders()).isEqualTo("It is missing.");
    assertThat(monitor.deletedTopics()).isEmpty();

    answer(() -> PRESENT);
    answer(() -> MISSING);
    assertThat(monitor.deletedTopics()).containsExactly("t");
  }
}
