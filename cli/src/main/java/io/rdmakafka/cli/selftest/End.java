package io.rdmakafka.cli.selftest;

import io.rdmakafka.cli.doctor.Finding;
import io.rdmakafka.cli.doctor.Finding.Check;
import io.rdmakafka.cli.doctor.Finding.Status;
import io.rdmakafka.transport.TransportKind;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.KafkaException;

/**
 * One end of one check. Its part runs on a thread of its own, so that not even a call that hangs in
 * a driver holds up the next check. A second thread listens to the other end.
 */
final class End {
  /** How a part ended, with what it has shown or why it failed. */
  record Outcome(boolean passed, String text, List<Finding> notes) {}

  /** The outcomes of this end and of the other. */
  record Outcomes(Outcome own, Outcome other) {}

  /** One round of a wait, which takes a short time. Returns whether the wait is over. */
  interface Round {
    boolean run() throws IOException, InterruptedException;
  }

  /** What an end does for a short time while it waits for the other. */
  interface Idle {
    void run() throws IOException, InterruptedException;
  }

  /** How long a part may take to end, and its outcome to arrive, after the check is over. */
  static final Duration GRACE = Duration.ofSeconds(5);

  private static final int MOST_WAITING = 256;
  private static final String NUMBER = "number";
  private static final String NOTE = "note";
  private static final String PASSED = "passed";
  private static final String FAILED = "failed";

  final TransportKind transport;
  final int trafficClass;
  private final ControlChannel channel;
  private final Queue<Long> numbers = new ArrayBlockingQueue<>(MOST_WAITING);
  private final Queue<Finding> ownNotes = new ArrayBlockingQueue<>(MOST_WAITING);
  private final Queue<Finding> otherNotes = new ArrayBlockingQueue<>(MOST_WAITING);
  private final CompletableFuture<Outcome> own = new CompletableFuture<>();
  private final CompletableFuture<Outcome> other = new CompletableFuture<>();
  private volatile String awaited = "the card";
  private volatile String stopped = "It stopped";

  // For the part's thread.
  private final Deque<Runnable> closers = new ArrayDeque<>();
  private Idle idle = () -> Thread.sleep(5);

  End(TransportKind transport, int trafficClass, ControlChannel channel) {
    this.trafficClass = trafficClass;
    this.transport = transport;
    this.channel = channel;
  }

  /** Runs this end's part, and stops it when the time is up or the other end fails. */
  Outcomes run(Scenario.Part part, Duration timeout) throws InterruptedException {
    Thread thread = start("selftest-part", () -> perform(part));
    start("selftest-control", () -> listen(thread));
    thread.join(timeout.toMillis());
    stopped = "It gave up after %d s".formatted(timeout.toSeconds());
    thread.interrupt();
    thread.join(GRACE.toMillis());
    if (thread.isAlive()) {
      String stuck = "It hangs in a call, after waiting for %s. See dmesg.".formatted(awaited);
      conclude(false, stuck);
      return new Outcomes(new Outcome(false, stuck, List.copyOf(ownNotes)), awaitOther());
    }
    return new Outcomes(own.join(), awaitOther());
  }

  InetAddress address() {
    return channel.localAddress();
  }

  InetAddress peerAddress() {
    return channel.peerAddress();
  }

  /** Closes something only when both ends have finished, so that the close fails neither. */
  void closeLast(Runnable closer) {
    closers.push(closer);
  }

  /** Sets what to do while waiting for the other end, since fabric moves only when it is polled. */
  void whileIdle(Idle action) {
    idle = action;
  }

  /** Adds a finding to the reports of both ends, however the check ends. */
  void note(Finding finding) {
    if (ownNotes.offer(finding)) {
      send(
          NOTE,
          String.join(
              "\t",
              finding.check().name(),
              finding.status().name(),
              finding.subject(),
              finding.message()));
    }
  }

  /** Tells the other end a number, such as a port or how far this end has come. */
  void tell(long number) {
    send(NUMBER, Long.toString(number));
  }

  boolean hasHeard() {
    return !numbers.isEmpty();
  }

  /** Waits for the next number that the other end tells. */
  long hear(String what) throws IOException, InterruptedException {
    idleUntil(what, this::hasHeard);
    return numbers.remove();
  }

  void await(String what, Round round) throws IOException, InterruptedException {
    waitingFor(what);
    while (!round.run()) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }

  /** Names what a call that follows waits for, in case it is stopped there. */
  void waitingFor(String what) {
    awaited = what;
  }

  static void require(boolean condition, String problem) throws IOException {
    if (!condition) {
      throw new IOException(problem);
    }
  }

  static Thread start(String name, Runnable body) {
    Thread thread = new Thread(body, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  private void idleUntil(String what, BooleanSupplier condition)
      throws IOException, InterruptedException {
    await(
        what,
        () -> {
          idle.run();
          return condition.getAsBoolean();
        });
  }

  private void perform(Scenario.Part part) {
    try {
      conclude(true, part.run(this));
      idleUntil("the other end", other::isDone);
    } catch (InterruptedException e) {
      conclude(false, "%s, waiting for %s.".formatted(stopped, awaited));
    } catch (IOException | TimeoutException | KafkaException e) {
      conclude(false, String.valueOf(e.getMessage()));
    } catch (RuntimeException | Error e) {
      conclude(false, e + " at " + Arrays.stream(e.getStackTrace()).limit(3).toList());
    } finally {
      closers.forEach(Runnable::run);
    }
  }

  /** Only the first outcome counts. */
  private void conclude(boolean passed, String text) {
    if (own.complete(new Outcome(passed, text, List.copyOf(ownNotes)))) {
      send(passed ? PASSED : FAILED, text);
    }
  }

  private void send(String kind, String text) {
    try {
      channel.write(kind + "\t" + text);
    } catch (IOException e) {
      onLost();
    }
  }

  private void listen(Thread part) {
    try {
      while (!other.isDone()) {
        onMessage(channel.read().split("\t", 2));
      }
    } catch (IOException
        | IllegalArgumentException
        | IllegalStateException
        | IndexOutOfBoundsException e) {
      onLost();
    }
    if (!other.join().passed()) {
      part.interrupt();
    }
  }

  private void onMessage(String[] message) {
    switch (message[0]) {
      case NUMBER -> numbers.add(Long.valueOf(message[1]));
      case NOTE -> {
        String[] fields = message[1].split("\t", 4);
        otherNotes.add(
            new Finding(Check.valueOf(fields[0]), Status.valueOf(fields[1]), fields[2], fields[3]));
      }
      default -> concludeOther(message[0].equals(PASSED), message[1]);
    }
  }

  private void onLost() {
    concludeOther(false, "It has gone away, or is no self-test.");
  }

  private void concludeOther(boolean passed, String text) {
    other.complete(new Outcome(passed, text, List.copyOf(otherNotes)));
  }

  private Outcome awaitOther() throws InterruptedException {
    try {
      return other.get(GRACE.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException | TimeoutException e) {
      concludeOther(false, "It does not answer.");
      return other.join();
    }
  }
}
