package io.rdmakafka.connect.producer;

import io.rdmakafka.connect.commit.CommitTracker;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out, and puts in words, that a task's producer has refused a record or will never finish.
 * It has a thread of its own, since the task's may be stuck in the producer.
 */
public final class ProducerWatchdog implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(ProducerWatchdog.class);
  private static final long TICK_MILLIS = 500;
  private static final int MAX_DESTINATIONS_NAMED = 3;

  private final TaskProducer producer;
  private final CommitTracker tracker;
  private final Supplier<Set<String>> deletedTopics;
  private final boolean toleratesErrors;
  private final ProducerStall stall = new ProducerStall();
  private final TuningCheck tuning;
  private final ScheduledExecutorService timer;
  private volatile @Nullable Thread taskThread;

  /** The records that Connect may still be passing to the producer. */
  private volatile List<SourceRecord> beingSent = List.of();

  private volatile @Nullable String failure;
  private volatile ProducerStall.Verdict verdict = ProducerStall.Verdict.NONE;

  @SuppressWarnings("FutureReturnValueIgnored") // It ends with the timer.
  public ProducerWatchdog(
      TaskProducer producer,
      CommitTracker tracker,
      Supplier<Set<String>> deletedTopics,
      boolean toleratesErrors,
      int port) {
    this.producer = producer;
    this.tracker = tracker;
    this.deletedTopics = deletedTopics;
    this.toleratesErrors = toleratesErrors;
    if (!producer.hasMetrics()) {
      log.warn(
          "The task cannot find its producer, so it would not notice one that is stuck. Leave"
              + " producer.client.id out of the worker's file, and keep its JMX reporter.");
    }
    tuning = new TuningCheck(producer, tracker);
    timer =
        Executors.newSingleThreadScheduledExecutor(
            body -> {
              Thread thread = new Thread(body, "rdma-watchdog-" + port);
              thread.setDaemon(true);
              return thread;
            });
    timer.scheduleWithFixedDelay(this::tick, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** The task's thread calls this as a poll begins, when the producer has just got records. */
  public void beforePoll() {
    if (!beingSent.isEmpty()) {
      tuning.sample();
    }
  }

  /** The task's thread calls this with what each poll returns. */
  public void onPolled(List<SourceRecord> records) {
    taskThread = Thread.currentThread();
    beingSent = records;
  }

  /** The cause and the fix if the producer is stuck, or null. */
  public @Nullable String stall() {
    return failure;
  }

  /** The same if it has refused a record, for which Connect is about to fail the task. */
  public @Nullable String refusal() {
    String cause = toleratesErrors ? null : producer.refusal();
    return cause == null ? null : cause + advice();
  }

  /** Says how some record's content has made the task fail, or returns null. */
  public @Nullable String faultOfARecord() {
    if (verdict == ProducerStall.Verdict.SPLITS_FOR_EVER) {
      return failure;
    } else if (!toleratesErrors && producer.hasFailedToConvert()) {
      return "A transform or a converter threw an exception, which the task's status shows.";
    }
    return producer.isDenied() ? null : refusal();
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }

  private void tick() {
    Thread thread = taskThread;
    if (thread == null) {
      return;
    }
    // With exactly-once, the producer is empty whenever a poll begins.
    tuning.sample();
    List<String> calls = callsInProducer(thread);
    if (failure == null) {
      verdict =
          stall.onTick(
              new ProducerStall.Sample(
                  tracker.tracked(),
                  tracker.oldestUnanswered(),
                  producer.splits(),
                  producer.responses(),
                  !deletedTopics.get().isEmpty(),
                  calls.contains("waitOnMetadata")));
      failure = explain();
    } else if (!calls.isEmpty()) {
      // It has had a tick to reach poll(), which throws. Nothing else ends a wait in the producer.
      log.error("{}", failure);
      thread.interrupt();
      timer.shutdown();
    }
  }

  private @Nullable String explain() {
    return switch (verdict) {
      case NONE -> null;
      case SPLITS_FOR_EVER ->
          "A record or a batch is larger than its topic's max.message.bytes, and the producer"
              + " splits it without end. Raise that, or lower rdma.max.record.bytes,"
              + " rdma.buffer.size and producer.override.batch.size below it."
              + advice();
      case TOPIC_IS_MISSING ->
          "A topic or partition does not exist. The records were for the topic %s. Create it, and restart the task.%s"
              .formatted(destinations(), advice());
    };
  }

  private String destinations() {
    Stream<String> sent =
        beingSent.stream()
            .map(
                r ->
                    r.topic()
                        + (r.kafkaPartition() == null ? "" : ", partition " + r.kafkaPartition()));
    return Stream.concat(deletedTopics.get().stream(), sent)
        .distinct()
        .limit(MAX_DESTINATIONS_NAMED)
        .collect(Collectors.joining("; "));
  }

  private String advice() {
    return producer.settings() != null
        ? ""
        : " To have such a record refused alone, add %s to the connector's config."
            .formatted(RdmaProducerInterceptor.CONFIG_LINE);
  }

  private static List<String> callsInProducer(Thread thread) {
    return thread.getState() == Thread.State.RUNNABLE
        ? List.of()
        : Arrays.stream(thread.getStackTrace())
            .filter(call -> call.getClassName().equals(KafkaProducer.class.getName()))
            .map(StackTraceElement::getMethodName)
            .toList();
  }
}
