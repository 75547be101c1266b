package io.rdmakafka.connect;

import io.rdmakafka.connect.commit.CommitTracker;
import io.rdmakafka.connect.commit.OffsetWatcher;
import io.rdmakafka.connect.commit.RepostOn;
import io.rdmakafka.connect.commit.TrackedRecord;
import io.rdmakafka.connect.config.Settings;
import io.rdmakafka.connect.delivery.DeliveryQueue;
import io.rdmakafka.connect.delivery.DeliverySource;
import io.rdmakafka.connect.delivery.Replay;
import io.rdmakafka.connect.journal.JournalClaims;
import io.rdmakafka.connect.journal.JournalFolder;
import io.rdmakafka.connect.journal.JournalMonitor;
import io.rdmakafka.connect.journal.SetAside;
import io.rdmakafka.connect.metrics.Metric;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.connect.metrics.TaskMBean;
import io.rdmakafka.connect.metrics.WorkerMetrics;
import io.rdmakafka.connect.offset.OffsetStore;
import io.rdmakafka.connect.offset.PlainOffsets;
import io.rdmakafka.connect.payload.PayloadReader;
import io.rdmakafka.connect.producer.FirstBatchGate;
import io.rdmakafka.connect.producer.ProducerWatchdog;
import io.rdmakafka.connect.producer.TaskProducer;
import io.rdmakafka.connect.receive.HeldReceiver;
import io.rdmakafka.connect.receive.Receiver;
import io.rdmakafka.connect.receive.ReceiverOptions;
import io.rdmakafka.connect.receive.connection.TaskAttachment;
import io.rdmakafka.connect.record.DeliveryRef;
import io.rdmakafka.connect.record.ErrorPolicy;
import io.rdmakafka.connect.record.PlainUnpacker;
import io.rdmakafka.connect.record.PollBatch;
import io.rdmakafka.connect.record.StreamUnpacker;
import io.rdmakafka.connect.record.SuspectIsolation;
import io.rdmakafka.connect.record.Unpacker;
import io.rdmakafka.connect.topic.TopicCheck;
import io.rdmakafka.connect.topic.TopicMonitor;
import io.rdmakafka.transport.Transport;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.jspecify.annotations.Nullable;

/** A task from its start to its stop: deliveries become records, and settled records reposts. */
final class RunningTask {

  // Connect pauses, stops and notes finished offsets only between polls, so a poll never waits
  // long, and less still while records are unsettled.
  private static final long IDLE_WAIT_MILLIS = 100;
  private static final long BUSY_WAIT_MILLIS = 10;

  /** Nothing wakes the task when its producer becomes empty. */
  private static final long FIRST_BATCH_WAIT_MILLIS = 2;

  /** Small enough that the producer works on one batch while the next is copied. */
  private static final long POLL_BYTES = 1 << 20;

  /** Some seconds, in which Kafka can make room for what a failed receiver had received. */
  private static final int EMPTY_POLLS_AFTER_RECEIVER_FAILED = 300;

  private static final long MAX_WITHHELD_RECORDS = 100_000;
  private static final long MAX_WITHHELD_BYTES = 128 << 20;

  private final int maxInflight;
  private final long maxInflightBytes;
  private final long poolBytes;
  private final RepostOn repostOn;
  private final Receiver receiver;
  private final DeliveryQueue deliveries;
  private final @Nullable JournalFolder journalFolder;
  private final Replay replay;
  private final SuspectIsolation isolation;
  private final CommitTracker tracker;
  private final PayloadReader payloads;
  private final ErrorPolicy policy;
  private final TopicMonitor topics;
  private final ProducerWatchdog watchdog;
  private final FirstBatchGate firstBatches;
  private final Unpacker plain;
  private final Unpacker streams;
  private final OffsetStore store;
  private final OffsetWatcher offsetWatcher;
  private final MetricRegistry metrics;
  private final TaskMBean bean;

  private volatile @Nullable Thread pollingThread;
  private volatile boolean waitingForRoom;
  private boolean stopped;
  private int emptyPollsSinceReceiverFailed;
  private volatile @Nullable String failure;

  RunningTask(
      Settings settings,
      int taskIndex,
      int taskCount,
      SourceTaskContext context,
      TaskProducer producer)
      throws InterruptedException {
    maxInflight = settings.maxInflightRecords();
    poolBytes = settings.poolBytes();
    repostOn = settings.repostOn();
    maxInflightBytes = settings.maxInflightBytes();
    // This reads schema files, so it fails before there is anything to close.
    payloads = settings.payload().reader();
    ReceiverOptions options = settings.receiver(taskIndex, taskCount);
    int port = options.listen().port();
    journalFolder = options.journal().folder();
    store = new OffsetStore("rdma-offsets-" + port, context);
    tracker = new CommitTracker(repostOn, this::onSettled);
    offsetWatcher = new OffsetWatcher(store, tracker);
    firstBatches = FirstBatchGate.of(producer);
    // First, so that it knows the topics by the time that senders connect.
    topics = TopicMonitor.start(producer, settings.topics().options(), "rdma-topics-" + port);
    Deque<Runnable> undo = new ArrayDeque<>(List.of(topics::close));
    try {
      Receiver taken = HeldReceiver.adoptOrOpen(options, Transport::open);
      receiver = taken;
      undo.push(() -> HeldReceiver.release(taken, null, false));
      deliveries = receiver.deliveries();
      metrics = receiver.metrics();
      metrics.timeThisThread(Metric.TASK_THREAD_CPU_MS_TOTAL);
      // After the wait for the port: a predecessor removes its bean before it gives that up.
      bean = new TaskMBean(settings.connectorName(), taskIndex, metrics);
      undo.push(bean::close);
      WorkerMetrics.register();
      SetAside setAside = new SetAside(options.journal(), poolBytes);
      JournalClaims claims = new JournalClaims(options.journal(), port);
      Replay opened =
          new Replay(
              claims, claims.leftByEarlierRuns(receiver.journalFile()), setAside, receiver::wakeUp);
      replay = opened;
      undo.push(() -> opened.close(false));

      policy = settings.payload().errorPolicy(metrics);
      TopicCheck check = new TopicCheck(topics, settings.topics().sizer());
      PlainOffsets offsets = new PlainOffsets(taskIndex);
      plain =
          new PlainUnpacker(settings.plainRecords(), payloads, policy, check, offsets, setAside);
      isolation = new SuspectIsolation(plain, tracker, setAside, maxInflight);
      streams = new StreamUnpacker(settings.streamRecords(), payloads, policy, check, metrics);
      receiver.attach(options, new TaskAttachment(store, topics, replay::isActive));
      watchdog =
          new ProducerWatchdog(
              producer, tracker, topics::deletedTopics, settings.toleratesErrors(), port);
    } catch (InterruptedException | RuntimeException | Error e) {
      undo.forEach(Runnable::run);
      throw e;
    } finally {
      reportJournals();
    }
  }

  List<SourceRecord> poll() throws InterruptedException {
    pollingThread = Thread.currentThread();
    tracker.onPoll();
    watchdog.beforePoll();
    failIf(failure);
    failIf(watchdog.stall());
    failIf(tooManyWithheld());
    takeFromJournal();
    topics.deletedTopics().forEach(firstBatches::onDeleted);
    firstBatches.onPoll(System.nanoTime());
    if (firstBatches.isClosed()) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(FIRST_BATCH_WAIT_MILLIS));
    } else if (!hasRoom()) {
      awaitRoom();
    } else if (!plain.hasWork() && !streams.hasWork()) {
      long millis = tracker.recordsInFlight() > 0 ? BUSY_WAIT_MILLIS : IDLE_WAIT_MILLIS;
      deliveries.await(Math.min(millis, payloads.retryMillis()));
    }
    List<SourceRecord> records =
        firstBatches.isClosed() || tracker.hasBacklog() ? List.of() : takeRecords();
    deliveries.wakeIfReleased(); // A delivery that makes no record is settled at once.
    watchdog.onPolled(records);
    if (records.isEmpty()) {
      // Connect would fail the task for this right after the poll, in words that name no cause.
      failIf(tracker.recordsInFlight() > 0 ? watchdog.refusal() : null);
      checkReceiver();
    } else {
      emptyPollsSinceReceiverFailed = 0;
    }
    return records;
  }

  void onCallback(TrackedRecord record, boolean written) {
    metrics.count(written ? Metric.RECORDS_WRITTEN_TOTAL : Metric.RECORDS_DROPPED_TOTAL);
    tracker.onCallback(record.range(), record.sequence(), written);
  }

  void onCommit() {
    if (Thread.currentThread().equals(pollingThread)) {
      tracker.onCommitBetweenPolls();
    }
    if (repostOn == RepostOn.OFFSET_COMMIT) {
      offsetWatcher.onCommit();
    }
  }

  /** The successor's thread calls this. Connect's own call to stop then does nothing. */
  void stopForSuccessor() {
    stop();
    failure = "A newer task of the same connector and index has started in this JVM.";
  }

  synchronized void stop() {
    if (stopped) {
      return;
    }
    stopped = true;
    bean.close();
    watchdog.close();
    store.close();
    String cause =
        Stream.of(failure, watchdog.stall(), watchdog.refusal())
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    String faultOfARecord = watchdog.faultOfARecord();
    boolean suspects = faultOfARecord != null && !isolation.setAsideCulprit(faultOfARecord);
    replay.close(suspects);
    HeldReceiver.release(receiver, cause, suspects);
    topics.close();
    policy.logTotal();
    reportJournals();
  }

  /** Excludes {@link #stop}, which unmaps the slots that this reads. */
  private synchronized List<SourceRecord> takeRecords() {
    if (stopped || !topics.isReady()) {
      return List.of();
    }
    int room = maxInflight - tracker.recordsInFlight();
    if (!plain.hasWork() && !streams.hasWork()) {
      take(deliveries, room);
    }
    PollBatch pollBatch =
        new PollBatch(tracker, firstBatches, room, maxInflightBytes - tracker.unsettledBytes());
    if (!isolation.takesPoll(pollBatch)) {
      plain.unpackInto(pollBatch);
      streams.unpackInto(pollBatch);
    }
    metrics.add(Metric.RECORDS_POLLED_TOTAL, pollBatch.records().size());
    return pollBatch.records();
  }

  /** These are read onto the heap, so only when the earlier ones have become records. */
  private synchronized void takeFromJournal() {
    if (!stopped && plain.size() == 0) {
      take(replay, maxInflight);
    }
  }

  private void take(DeliverySource source, int maxCount) {
    source.take(
        delivery ->
            (delivery.batch() == null ? plain : streams).add(new DeliveryRef(delivery, source)),
        maxCount,
        POLL_BYTES);
  }

  private void reportJournals() {
    if (journalFolder != null) {
      JournalMonitor.watch(journalFolder);
    }
  }

  /** True only when an eighth of each limit is free, to avoid many tiny polls. */
  private boolean hasRoom() {
    return topics.isReady()
        && !isolation.isWaiting()
        && !tracker.hasBacklog()
        && tracker.recordsInFlight() < maxInflight - maxInflight / 8
        && tracker.unsettledBytes() < maxInflightBytes - maxInflightBytes / 8;
  }

  private void awaitRoom() {
    waitingForRoom = true;
    if (!hasRoom()) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(BUSY_WAIT_MILLIS));
    }
    waitingForRoom = false;
  }

  private void onSettled() {
    deliveries.wakeIfReleased();
    if (waitingForRoom && hasRoom()) {
      waitingForRoom = false;
      LockSupport.unpark(pollingThread);
    }
  }

  /** Left alone, these would fill the worker's heap. */
  private @Nullable String tooManyWithheld() {
    long count = tracker.withheldRecords();
    long bytes = tracker.withheldBytes();
    return count > MAX_WITHHELD_RECORDS || bytes > MAX_WITHHELD_BYTES + poolBytes
        ? "Transforms dropped %d records in a row (%d MiB). An exactly-once worker keeps them all in memory until one gets through. Let some through, filter after Kafka, or use a worker without exactly-once."
            .formatted(count, bytes >> 20)
        : null;
  }

  /** Fails the task once all that a failed receiver had received is polled, or that is stuck. */
  private void checkReceiver() {
    ConnectException cause = receiver.failure();
    if (cause != null
        && !firstBatches.isClosed()
        && ((plain.size() + streams.size() == 0 && deliveries.isEmpty())
            || ++emptyPollsSinceReceiverFailed >= EMPTY_POLLS_AFTER_RECEIVER_FAILED)) {
      throw cause;
    }
  }

  private void failIf(@Nullable String cause) {
    if (cause != null) {
      failure = cause;
      throw new ConnectException(cause);
    }
  }
}
