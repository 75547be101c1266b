package io.rdmakafka.sender;

import io.rdmakafka.protocol.OutcomeRange;
import io.rdmakafka.protocol.sending.RecordLog;
import io.rdmakafka.protocol.sending.StreamState;
import io.rdmakafka.transport.LockedMemoryLimit;
import io.rdmakafka.transport.MappedMemory;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The records that have no report yet, shared by the program's threads and the {@link
 * SenderLoop}'s. Its monitor also guards the stream's state, and so every call of a {@link
 * SenderSession}.
 */
final class RecordAccumulator {
  static final long NEVER = Long.MAX_VALUE;

  final StreamState streamState;

  final MappedMemory logMemory = new MappedMemory();

  private final RecordLog log;
  private final Callbacks callbacks;

  /** Blocked sends, in turn, so that small records cannot keep a large one out. */
  private final Queue<Thread> blocked = new ArrayDeque<>();

  private final Map<DeliveryReport.Outcome, Long> outcomes =
      new EnumMap<>(DeliveryReport.Outcome.class);
  private List<Callbacks.Due> due = new ArrayList<>();
  private long reported;
  private long flushThrough;
  private long acceptedBytes;
  private long backPressureEvents;
  private long welcomes;
  private boolean connected;
  private String problem = "";
  private String connectorReason = "";
  private boolean accepting = true;
  private @Nullable StreamException end;
  private Runnable wakeLoop = () -> {};
  private long wakeAtBytes = NEVER;

  RecordAccumulator(SenderOptions options) {
    log =
        new RecordLog(
            options.memory(),
            LogRegions.directBytes(options, LockedMemoryLimit.OWN_LIMITS),
            logMemory::map);
    streamState = new StreamState(options.identity(), log);
    callbacks = new Callbacks(options.memory());
  }

  // The program's side.

  synchronized void awaitStart() throws StreamException, InterruptedException {
    while (welcomes == 0) {
      requireAccepting();
      wait();
    }
  }

  synchronized boolean tryAdd(StreamRecord record, DeliveryCallback callback)
      throws StreamException {
    requireAccepting();
    if (!blocked.isEmpty() || !hasRoom(record, callback)) {
      backPressureEvents++;
      beginFlush();
      return false;
    }
    append(record, callback);
    return true;
  }

  synchronized void add(StreamRecord record, DeliveryCallback callback)
      throws StreamException, InterruptedException {
    if (tryAdd(record, callback)) {
      return;
    }
    Thread self = Thread.currentThread();
    blocked.add(self);
    try {
      while (!self.equals(blocked.peek()) || !hasRoom(record, callback)) {
        beginFlush();
        wait();
        requireAccepting();
      }
      append(record, callback);
    } finally {
      blocked.remove(self);
      notifyAll();
    }
  }

  /** Returns false if the time ran out before every record so far had its report. */
  synchronized boolean awaitReports(Duration timeout) throws StreamException, InterruptedException {
    long last = log.appended();
    beginFlush();
    long start = System.nanoTime();
    while (reported < last) {
      long left = Math.max(0, TimeUnit.NANOSECONDS.convert(timeout)) - (System.nanoTime() - start);
      if (left <= 0) {
        return false;
      }
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    requireNoneUnconfirmed();
    return true;
  }

  synchronized String explainWait(Duration timeout) {
    return "After %d ms, %d records still had no report. %s"
        .formatted(
            timeout.toMillis(),
            log.appended() - reported,
            connected ? "The connector is waiting for Kafka, or is paused." : problem);
  }

  /** Adds why the sender is not connected, if it is not. */
  synchronized String withProblem(String message) {
    return connected ? message : (message + " " + problem).strip();
  }

  synchronized void stopAccepting() {
    accepting = false;
    notifyAll();
  }

  synchronized void requireNoneUnconfirmed() throws StreamException {
    Long unconfirmed = outcomes.get(DeliveryReport.Outcome.UNCONFIRMED);
    if (end != null && unconfirmed != null) {
      throw new StreamException(
          end.reason(),
          "%s The last %d records, from number %d, are unconfirmed."
              .formatted(end.getMessage(), unconfirmed, log.released() + 1),
          end.getCause(),
          connectorReason);
    }
  }

  synchronized SenderStatistics statistics() {
    return new StatisticsSnapshot(
        log.appended() - streamState.start(),
        acceptedBytes,
        new EnumMap<>(outcomes),
        log.heldBytes(),
        backPressureEvents,
        streamState.resent(),
        Math.max(0, welcomes - 1),
        connected);
  }

  /** Gives up on what is unsettled. Any thread may call it, and the first cause counts. */
  synchronized void end(StreamException cause) {
    if (end == null) {
      end = cause;
      connected = false;
      settle(
          log.released() + 1,
          log.appended(),
          DeliveryReport.Outcome.UNCONFIRMED,
          cause.getMessage());
      wakeLoop.run();
      notifyAll();
    }
  }

  // The sender loop's side.

  synchronized boolean hasEnded() {
    return end != null;
  }

  /** Call it with no connection left. After the end, no other thread touches the log's bytes. */
  synchronized void freeLogIfEnded() {
    if (end != null) {
      logMemory.close();
    }
  }

  /** May return early. An interrupt can only be one that a callback has left behind. */
  synchronized void pause(Duration time) {
    try {
      TimeUnit.NANOSECONDS.timedWait(this, end == null ? time.toNanos() : 0);
    } catch (InterruptedException e) {
      LoggingListener.log.log(System.Logger.Level.DEBUG, "The sender ignores an interrupt.");
    }
  }

  /** Lets the program go on. The first welcome says where the numbers begin. */
  synchronized void onWelcome() {
    if (welcomes++ == 0) {
      reported = streamState.start();
    }
    flushThrough = log.appended(); // What is to be sent again has lingered already.
    connected = true;
    connectorReason = "";
    notifyAll();
  }

  synchronized void onProblem(ProblemLog problems) {
    connected = false;
    problem = problems.summary();
    connectorReason = problems.connectorReason;
  }

  synchronized void onSettled(OutcomeRange range) {
    settle(
        range.first(),
        range.last(),
        DeliveryReport.Outcome.valueOf(range.outcome().name()),
        range.reason());
  }

  /** Calls the callbacks that are due, without the monitor. Returns false if none was. */
  boolean report() {
    List<Callbacks.Due> reports;
    synchronized (this) {
      if (due.isEmpty()) {
        return false;
      }
      reports = due;
      due = new ArrayList<>();
    }
    try {
      reports.forEach(Callbacks.Due::deliver);
    } finally {
      synchronized (this) {
        reported = reports.get(reports.size() - 1).last();
        notifyAll();
      }
    }
    return true;
  }

  /** Tells whether a thread waits for records that may be lingering. */
  synchronized boolean isFlushing() {
    return flushThrough > log.cursor();
  }

  synchronized void wakeWith(Runnable wakeUp) {
    wakeLoop = wakeUp;
  }

  /** Asks for one wake-up, when so many bytes are unsent, or {@link #NEVER}. */
  synchronized void wakeAt(long unsentBytes) {
    wakeAtBytes = unsentBytes;
  }

  private boolean hasRoom(StreamRecord record, DeliveryCallback callback) {
    return log.hasRoom(record.encodedLength()) && callbacks.hasRoom(callback);
  }

  private void append(StreamRecord record, DeliveryCallback callback) {
    callbacks.add(log.append(record.fields, record.value, record.start, record.length), callback);
    acceptedBytes += record.length;
    if (log.unsentBytes() >= wakeAtBytes) {
      wake();
    }
  }

  private void beginFlush() {
    if (flushThrough < log.appended()) {
      flushThrough = log.appended();
      if (wakeAtBytes != NEVER) {
        wake();
      }
    }
  }

  private void wake() {
    wakeAtBytes = NEVER;
    wakeLoop.run();
  }

  private void settle(long first, long last, DeliveryReport.Outcome outcome, String reason) {
    if (first <= last) {
      callbacks.take(first, last, outcome, reason, due);
      outcomes.merge(outcome, last - first + 1, Long::sum);
    }
  }

  private void requireAccepting() throws StreamException {
    if (end != null) {
      throw new StreamException(end.reason(), end.getMessage(), end.getCause(), connectorReason);
    }
    if (!accepting) {
      throw new StreamException(StreamException.Reason.CLOSED, "The sender is closed.");
    }
  }
}
