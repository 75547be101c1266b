package io.rdmakafka.sender;

import io.rdmakafka.protocol.CloseCode;
import io.rdmakafka.protocol.Frame;
import io.rdmakafka.protocol.Greeting;
import io.rdmakafka.protocol.Text;
import io.rdmakafka.protocol.ViolationException;
import io.rdmakafka.transport.HostAndPort;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportFactory;
import io.rdmakafka.transport.TransportKind;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A sender's one thread. It makes one {@link SenderConnection} after another, until the end. */
final class SenderLoop {
  private static final long JOIN_MILLIS = 5000;
  private static final String NOTICE = "The connector says of the last connection";
  private static final Set<TransportException.Reason> HOST_FAULTS =
      EnumSet.of(
          TransportException.Reason.NO_LIBRARY,
          TransportException.Reason.NO_DEVICE,
          TransportException.Reason.BAD_ADDRESS,
          TransportException.Reason.MEMORY_LOCK_LIMIT);

  private final SenderOptions options;
  private final RecordAccumulator accumulator;
  private final TransportFactory transports;
  private final LongSupplier nanoClock;
  private final WorkerSelector selector;
  private final RetryPolicy retryPolicy;
  private final ProblemLog problems;
  private final Thread thread;

  /** Whether every attempt so far has failed on this host, so that waiting would not help. */
  private boolean onlyHostFaults = true;

  private @Nullable SenderConnection connection;

  // These three are the latest attempt's.
  private HostAndPort worker;
  private long attemptedAt;
  private boolean welcomed;

  private long backoffEnds;
  private volatile int maxRecordBytes;

  SenderLoop(
      SenderOptions options,
      RecordAccumulator accumulator,
      TransportFactory transports,
      LongSupplier nanoClock) {
    this.options = options;
    this.accumulator = accumulator;
    this.transports = transports;
    this.nanoClock = nanoClock;
    this.worker = options.workers().get(0);
    this.backoffEnds = nanoClock.getAsLong();
    this.selector = new WorkerSelector(options.workers(), new SplittableRandom());
    this.retryPolicy = new RetryPolicy(options.progressTimeout(), options.retryTimeout());
    this.problems = new ProblemLog(options.workers().size());
    this.thread =
        new Thread(this::run, "rdma-sender-" + Text.printable(options.identity().stream()));
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  int maxRecordBytes() {
    return maxRecordBytes;
  }

  void requireOtherThread() {
    if (Thread.currentThread().equals(thread)) {
      throw new IllegalStateException(
          "A callback cannot wait for the sender that is calling it. Use trySend, or another"
              + " thread.");
    }
  }

  /** Waits for the last reports, also in an interrupted thread, but not for a stuck callback. */
  void stop(String why) {
    accumulator.end(new StreamException(StreamException.Reason.CLOSED, why));
    boolean interrupted = Thread.interrupted();
    try {
      thread.join(JOIN_MILLIS);
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Does what is due without sleeping, and returns how long the caller may then sleep. */
  Duration runOnce() {
    try {
      try {
        return connection != null ? drive(connection) : findTask();
      } catch (TransportException e) {
        onError(e);
      } catch (ViolationException e) {
        onClose(e.code(), e.getMessage());
      }
    } catch (StreamException e) {
      end(e);
    }
    return Duration.ZERO;
  }

  private void run() {
    try {
      while (!accumulator.hasEnded()) {
        Duration idle = runOnce();
        if (connection != null) {
          connection.await(idle);
        } else {
          accumulator.pause(idle);
        }
      }
      disconnect();
    } catch (Throwable e) {
      end(new StreamException(StreamException.Reason.FAILED, "The sender failed: " + e, e, ""));
    } finally {
      if (connection == null) {
        accumulator.freeLogIfEnded();
      }
      accumulator.report();
    }
  }

  private Duration findTask() throws TransportException, StreamException {
    long now = nanoClock.getAsLong();
    if (backoffEnds - now > 0) {
      return Duration.ofNanos(backoffEnds - now);
    }
    HostAndPort next = selector.next();
    if (next != null) {
      worker = next;
      welcomed = false;
      connection = new SenderConnection(options, accumulator, transports, worker);
      attemptedAt = nanoClock.getAsLong();
      retryPolicy.beginWait(attemptedAt);
    } else if (onlyHostFaults) {
      throw new StreamException(StreamException.Reason.HOST, problems.summary());
    } else if (retryPolicy.isExhausted(now)) {
      long millis = options.retryTimeout().toMillis();
      throw new StreamException(
          StreamException.Reason.UNREACHABLE,
          (millis == 0 ? "" : "Gave up after %d ms of retries. ".formatted(millis))
              + problems.summary());
    } else {
      backoffEnds = now + Duration.ofMillis(selector.beginRound()).toNanos();
    }
    return Duration.ZERO;
  }

  private Duration drive(SenderConnection current)
      throws TransportException, ViolationException, StreamException {
    // Taken first, so that a slow callback or a pause of this JVM is not held against the task.
    long now = nanoClock.getAsLong();
    current.receive();
    Frame.Welcome welcome = current.session.welcome();
    if (welcome != null && !welcomed) {
      onWelcome(welcome);
    }
    if (accumulator.report()) {
      retryPolicy.onProgress(nanoClock.getAsLong());
      onHealthy();
    } else if (!current.awaitsTask()) {
      retryPolicy.beginWait(now);
    } else if (welcomed) {
      retryPolicy.onAlive(now);
    }
    Frame.Close close = current.session.closedWith();
    if (close != null) {
      if (close.code() == CloseCode.WRONG_TASK) {
        selector.learn(close.placement().portOf(options.identity().stream()));
      }
      onClose(close.code(), close.reason());
      return Duration.ZERO;
    }
    Duration idle = current.send(nanoClock.getAsLong());
    if (!current.awaitsTask()) {
      onHealthy();
    } else if (current.isConnected()
        ? retryPolicy.isStalled(now)
        : now - attemptedAt >= options.connectTimeout().toNanos()) {
      onTimeout(current.isConnected());
      return Duration.ZERO;
    }
    return idle;
  }

  private void onWelcome(Frame.Welcome welcome) {
    welcomed = true;
    onlyHostFaults = false;
    maxRecordBytes = welcome.maxRecordBytes();
    selector.onWelcome(worker);
    problems.connectorReason = "";
    if (!welcome.notice().isEmpty()) {
      problems.add(NOTICE, welcome.notice());
      options.listener().onProblem(NOTICE + ": " + welcome.notice());
    }
    options.listener().onConnected(worker.toString());
    accumulator.onWelcome();
  }

  /** A record has settled, or the sender is let in and does not wait for the task. */
  private void onHealthy() {
    retryPolicy.clearFailures();
    selector.onProgress();
    problems.clear();
  }

  private void onTimeout(boolean connected) {
    onlyHostFaults = false;
    if (welcomed) {
      endAttempt(
          "The task settled nothing for %d ms. Kafka may be away, or the task paused or replaced."
              .formatted(retryPolicy.onStall().toMillis()));
      return;
    }
    retryPolicy.onFailure(nanoClock.getAsLong());
    endAttempt(
        connected
            ? "It accepted the connection, but did not answer the hello. The task may be waiting"
                + " for Kafka, to read the stream's offset."
            : "It did not answer within %d ms. Check the address and port, and that it uses the %s transport too."
                .formatted(options.connectTimeout().toMillis(), options.transport()));
  }

  private void onError(TransportException e) throws StreamException {
    onlyHostFaults &= HOST_FAULTS.contains(e.reason());
    if (welcomed && e.reason() == TransportException.Reason.MEMORY_LOCK_LIMIT) {
      throw new StreamException(StreamException.Reason.HOST, e.getMessage());
    }
    int denial = e.getMessage().indexOf(Greeting.DENIED);
    if (e.reason() == TransportException.Reason.REFUSED && denial >= 0 && options.isGiven(worker)) {
      throw new StreamException(
          StreamException.Reason.DENIED, worker + ": " + e.getMessage().substring(denial));
    }
    retryPolicy.onFailure(nanoClock.getAsLong());
    endAttempt(e.getMessage() + advice(e));
  }

  private void onClose(CloseCode code, String reason) throws StreamException {
    onlyHostFaults = false;
    // A denial on a learned port may be another connector's. Ours repeats it on the given port.
    if (code.isFinal() && (code != CloseCode.WRONG_SECRET || options.isGiven(worker))) {
      throw new StreamException(
          switch (code) {
            case WRONG_SECRET -> StreamException.Reason.DENIED;
            case FENCED -> StreamException.Reason.FENCED;
            case CANNOT_RESUME -> StreamException.Reason.CANNOT_RESUME;
            default -> StreamException.Reason.FAILED;
          },
          worker + ": " + reason);
    }
    if (code == CloseCode.RETRY || code == CloseCode.WAITING) {
      problems.connectorReason = reason;
    }
    if (code == CloseCode.WRONG_TASK && problems.isEmpty() && !retryPolicy.isFailing()) {
      disconnect(); // A first redirect is routine.
    } else {
      endAttempt(reason);
    }
    // The doctor's stream is there to report that Kafka is away, and not to wait for it.
    if (code == CloseCode.WAITING && !options.identity().stream().equals(Greeting.DOCTOR_STREAM)) {
      retryPolicy.clearFailures();
    } else {
      retryPolicy.onFailure(nanoClock.getAsLong());
    }
  }

  private void endAttempt(String problem) {
    disconnect();
    boolean isNew = problems.add(worker.toString(), problem);
    accumulator.onProblem(problems);
    if (isNew && !onlyHostFaults) {
      options.listener().onProblem(worker + ": " + problem);
    }
  }

  private void end(StreamException cause) {
    try {
      disconnect();
    } finally {
      accumulator.end(cause);
    }
  }

  private void disconnect() {
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }

  private String advice(TransportException e) {
    if (options.transport() != TransportKind.VERBS) {
      return "";
    }
    return switch (e.reason()) {
      case NO_DEVICE, NO_LIBRARY ->
          " If the connector has rdma.transport=fabric, choose that transport here too.";
      case UNREACHABLE ->
          connection != null
              ? " On a long link, set the sender's ACK timeout and the connector's"
                  + " rdma.ack.timeout.ms above the round trip."
              : "";
      default -> "";
    };
  }
}
