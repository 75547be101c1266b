package io.rdmakafka.connect.receive;

import io.rdmakafka.connect.buffer.PoolMonitor;
import io.rdmakafka.connect.buffer.SlotAllocator;
import io.rdmakafka.connect.delivery.Delivery;
import io.rdmakafka.connect.delivery.DeliveryQueue;
import io.rdmakafka.connect.device.DeviceEndpoints;
import io.rdmakafka.connect.journal.JournalException;
import io.rdmakafka.connect.metrics.Metric;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.connect.receive.connection.Connection;
import io.rdmakafka.connect.receive.connection.PlainConnection;
import io.rdmakafka.connect.receive.stream.StreamConnection;
import io.rdmakafka.connect.receive.stream.StreamConnections;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/**
 * The duty cycle that drives a transport, and the thread that runs it whether or not Connect polls.
 * Other threads reach it only through the {@link DeliveryQueue} and the control port's commands. To
 * change or close anything, the {@link Receiver} ends the thread, and drives the cycle itself.
 */
final class ReceiverLoop {
  private static final Logger log = LoggerFactory.getLogger(Receiver.class);
  private static final int DRAIN_BATCH = 256;
  private static final long GATHER_NANOS = 50_000;
  private static final Duration TICK = Duration.ofMillis(200);
  private static final Duration LAST_ACKS = Duration.ofMillis(400);
  private static final Duration LAST_DRAIN = Duration.ofSeconds(3);

  /** Long, since a slow disk can stall the thread, and a forced close loses what is not drained. */
  private static final Duration JOIN = Duration.ofMinutes(1);

  private final Transport transport;
  private final int port;
  private final SlotAllocator allocator;
  private final DeliveryQueue deliveries;
  private final JournalGate journal;
  private final DeviceEndpoints devices;
  private final EventDispatcher dispatcher;
  private final MetricRegistry metrics;
  private final PoolMonitor monitor;
  private volatile @Nullable Thread thread;
  private volatile boolean running;
  private volatile boolean hasSenders;

  /** What ended the thread. Keeping it takes no memory, of which there may be none. */
  private volatile @Nullable Throwable fault;

  ReceiverLoop(
      ListeningTransport listener,
      DeliveryQueue deliveries,
      JournalGate journal,
      DeviceEndpoints devices,
      EventDispatcher dispatcher,
      MetricRegistry metrics) {
    transport = listener.transport();
    port = listener.address().getPort();
    allocator = listener.pool().allocator();
    this.deliveries = deliveries;
    this.journal = journal;
    this.devices = devices;
    this.dispatcher = dispatcher;
    this.metrics = metrics;
    monitor = new PoolMonitor(allocator, metrics);
  }

  /** Starts the thread, which runs the commands before each turn. */
  void start(Runnable commands) {
    Map<String, String> logContext = MDC.getCopyOfContextMap();
    running = true;
    Thread next = new Thread(() -> run(logContext, commands), "rdma-receiver-" + port);
    next.setDaemon(true);
    thread = next;
    next.start();
  }

  /** Ends the thread. The caller may then touch all that was the thread's. */
  void stop() {
    running = false;
    transport.wakeUp();
    Thread ending = thread;
    if (ending != null && !join(ending)) {
      onFault(new IllegalStateException("Its thread does not end."));
      transport.close(); // The thread's next call then throws.
      join(ending);
    }
    thread = null;
  }

  @Nullable Throwable fault() {
    return fault;
  }

  /** After a fault, the thread still hands over what was received. Any thread may ask. */
  boolean hasThread() {
    Thread current = thread;
    return current != null && current.isAlive();
  }

  /** Tells whether a plain sender or a device was connected a moment ago. Any thread may ask. */
  boolean hasSenders() {
    return hasSenders;
  }

  /** Lets outstanding READs complete into the journal, and leaves the devices to the next task. */
  void finishPulls() {
    try {
      devices.setPulling(false);
      BooleanSupplier gone = () -> !devices.isPulling();
      // This ends, since no frame begins, and each READ has its deadline.
      while (devices.checkReads(System.nanoTime() / 1_000_000)) {
        drainUntil(gone, TICK);
      }
      drainUntil(gone, LAST_DRAIN);
    } catch (TransportException | RuntimeException | Error e) {
      onFault(e);
    }
  }

  /** Gives the streams their last acks and the reason. Tells whether they have all gone. */
  boolean disconnectStreams(String reason) {
    try {
      dispatcher.stopAccepting();
      turn(false);
      for (Connection stream : dispatcher.connections(StreamConnection.class)) {
        stream.stop(reason);
      }
      BooleanSupplier gone = () -> dispatcher.connections(StreamConnection.class).isEmpty();
      if (!drainUntil(gone, LAST_ACKS)) {
        for (Connection stream : dispatcher.connections(StreamConnection.class)) {
          stream.endpoint.disconnect();
        }
      }
      boolean allGone = drainUntil(gone, LAST_ACKS);
      noteSenders();
      return allGone;
    } catch (TransportException | RuntimeException | Error e) {
      onFault(e);
      return false;
    }
  }

  /**
   * Plain senders and devices count what is in the completion queue as sent, so that is drained
   * into the journal. Tells whether all of it is known to be.
   */
  boolean disconnectPlainSenders() {
    finishPulls();
    BooleanSupplier gone =
        () -> dispatcher.connections(PlainConnection.class).isEmpty() && !devices.hasOpen();
    try {
      dispatcher.stopAccepting();
      if (!gone.getAsBoolean()) {
        devices.stop();
        for (Connection connection : dispatcher.connections(PlainConnection.class)) {
          connection.stop("");
        }
        drainUntil(gone, LAST_DRAIN);
      }
    } catch (TransportException | RuntimeException | Error e) {
      onFault(e);
    }
    return gone.getAsBoolean();
  }

  /** Turns without posting anything. Tells whether the condition came to hold in time. */
  boolean drainUntil(BooleanSupplier condition, Duration limit) throws TransportException {
    long start = System.nanoTime();
    // The last turn begins after the limit, so that a pause of this JVM is not held against a peer.
    for (boolean late = false; !late && !condition.getAsBoolean(); ) {
      late = System.nanoTime() - start >= limit.toNanos();
      if (turn(false) == 0) {
        transport.await(Duration.ofMillis(10));
      }
    }
    return condition.getAsBoolean();
  }

  /** Frees what is settled, and leaves the other plain messages to the next task. */
  void requeue(boolean suspects) {
    deliveries.takeBack(this::free);
    deliveries.requeue(suspects, this::free);
  }

  /** Gives free slots to the connections and the devices. */
  void post() throws TransportException {
    // Without a task, a sender that can be made to wait should.
    if (dispatcher.streams() != null || devices.hasUnpaced()) {
      allocator.allocate();
    }
    if (journal.isOpen()) {
      devices.serve();
    }
  }

  private void run(@Nullable Map<String, String> logContext, Runnable commands) {
    try {
      if (logContext != null) {
        MDC.setContextMap(logContext);
      }
      metrics.timeThisThread(Metric.RECEIVER_THREAD_CPU_MS_TOTAL);
      receive(commands);
    } catch (IOException | RuntimeException | Error e) {
      onFault(e);
      disconnectPlainSenders();
      deliveries.publish();
    }
  }

  private void receive(Runnable commands) throws TransportException, JournalException {
    long lastTick = System.nanoTime() - TICK.toNanos();
    while (running) {
      // Taken before the drain, so that a long pause of this JVM is not held against a peer.
      long now = System.nanoTime();
      commands.run();
      long filledBefore = allocator.filledSoFar();
      int work = turn(true);
      boolean admitting = dispatcher.admit();
      if (now - lastTick >= TICK.toNanos()) {
        lastTick = now;
        dispatcher.tick(now / 1_000_000);
        monitor.tick(now / 1_000_000, deliveries.slotsAwaitingCommit());
        metrics.set(Metric.CONNECTIONS, dispatcher.connectionCount());
        noteSenders();
      }
      // A sender that has used half of its receives would run out of them during a pause.
      boolean pressed = allocator.filledSoFar() - filledBefore > allocator.maxPosted() / 2;
      if (work < DRAIN_BATCH && !pressed && !admitting) {
        rest(work > 0);
      }
    }
  }

  private void rest(boolean busy) throws TransportException {
    StreamConnections streams = dispatcher.streams();
    if (busy) {
      // Let the next batch gather. Spinning, or waking for each message, would take the processor
      // from Connect, which is the slower side.
      transport.flush();
      LockSupport.parkNanos(GATHER_NANOS);
    } else if (!(allocator.wantsSlots() || (streams != null && streams.hasConnections()))
        || deliveries.armWakeUp()) {
      // A release wakes this thread only while some connection is waiting for one.
      transport.await(journal.isOpen() ? devices.shorten(TICK) : TICK);
    }
  }

  /** The duty cycle: drain, free, repost, acknowledge, hand over. Returns how much there was. */
  private int turn(boolean posting) throws TransportException {
    int work = drain() + deliveries.takeBack(this::free);
    if (posting) {
      post();
    }
    StreamConnections streams = dispatcher.streams();
    if (streams != null) {
      streams.serve();
    }
    monitor.observe(allocator.isStarved() || (streams != null && streams.awaitsReadBuffer()));
    deliveries.publish();
    return work;
  }

  /** Each filled slot goes to its connection, which hands over a {@link Delivery}. */
  private int drain() throws TransportException {
    int events = transport.poll(dispatcher, DRAIN_BATCH);
    if (!devices.needFullDrains()) {
      return events;
    }
    // This ends, since nothing is posted meanwhile.
    for (int latest = events; latest == DRAIN_BATCH; events += latest) {
      latest = transport.poll(dispatcher, DRAIN_BATCH);
    }
    return events + devices.onDrained();
  }

  private void free(Delivery settled) {
    allocator.release(settled.slotHandle());
    monitor.onReleased();
    StreamConnections streams = dispatcher.streams();
    if (settled.batch() != null && streams != null) {
      streams.settle(settled, settled.batch());
    }
  }

  /** A task that was stuck in its producer stops with an interrupt pending, which must wait. */
  private static boolean join(Thread thread) {
    boolean interrupted = Thread.interrupted();
    try {
      thread.join(JOIN.toMillis());
    } catch (InterruptedException e) {
      return join(thread);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
    return !thread.isAlive();
  }

  private void noteSenders() {
    hasSenders = !dispatcher.connections(PlainConnection.class).isEmpty() || devices.hasSenders();
  }

  private void onFault(Throwable cause) {
    if (fault == null) {
      fault = cause;
      // Logged here as well, since a paused task would not hear of it.
      log.error("The RDMA receiver has ended.", cause);
    }
  }
}
