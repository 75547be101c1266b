package io.rdmakafka.connect.receive;

import io.rdmakafka.connect.buffer.BufferPool;
import io.rdmakafka.connect.control.ControlOptions;
import io.rdmakafka.connect.control.ControlServer;
import io.rdmakafka.connect.control.ReceiverProxy;
import io.rdmakafka.connect.delivery.DeliveryQueue;
import io.rdmakafka.connect.delivery.UnsettledDeliveries;
import io.rdmakafka.connect.device.DeviceEndpoints;
import io.rdmakafka.connect.device.DeviceOptions;
import io.rdmakafka.connect.device.EndpointSpec;
import io.rdmakafka.connect.journal.JournalException;
import io.rdmakafka.connect.journal.LiveJournal;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.connect.metrics.WorkerMetrics;
import io.rdmakafka.connect.net.LocalAddresses;
import io.rdmakafka.connect.receive.connection.TaskAttachment;
import io.rdmakafka.connect.receive.stream.StreamConnections;
import io.rdmakafka.protocol.Frame;
import io.rdmakafka.protocol.Secret;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A port, a pool, a journal and the connections of senders, which can outlive one task and serve
 * the next. The {@link ReceiverLoop} does the receiving. Any thread may call this class.
 */
public final class Receiver implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Receiver.class);
  private static final String STOPPING = "The task is stopping.";
  private static final Duration CLOSE_OF_ENDPOINTS = Duration.ofSeconds(5);

  private final ReceiverOptions openedWith;
  private final ListeningTransport listener;
  private final MetricRegistry metrics = new MetricRegistry();
  private final UnsettledDeliveries unsettled;
  private final DeliveryQueue deliveries;
  private final DeviceEndpoints devices;
  private final EventDispatcher dispatcher;
  private final ReceiverLoop loop;

  /** A JVM that is told to stop does not wait for a task that is stuck, but it waits for this. */
  private final Thread exitHook = new Thread(this::onJvmExit, "rdma-exit");

  private ReceiverOptions options;
  private @Nullable ControlServer control;
  private boolean attached;
  private boolean exiting;
  private boolean closed;

  private Receiver(ReceiverOptions options, ListeningTransport listener) throws TransportException {
    this.options = options;
    this.listener = listener;
    openedWith = options;
    BufferPool pool = listener.pool();
    unsettled = new UnsettledDeliveries(options.memory().pool().slots(), newJournal(options));
    deliveries = new DeliveryQueue(pool, unsettled, metrics, this::wakeUp);
    JournalGate journal = new JournalGate(unsettled);
    devices =
        new DeviceEndpoints(
            listener.transport(), listener.deviceResources(), pool, deliveries, metrics);
    dispatcher =
        new EventDispatcher(options.connections(), pool, deliveries, journal, devices, metrics);
    loop = new ReceiverLoop(listener, deliveries, journal, devices, dispatcher, metrics);
    try {
      Runtime.getRuntime().addShutdownHook(exitHook);
    } catch (IllegalStateException shuttingDown) {
      throw new ConnectException("The worker is shutting down.", shuttingDown);
    }
  }

  /** The address that the options mean on this host. */
  public static InetSocketAddress addressOf(ReceiverOptions options) {
    ReceiverOptions.Listen listen = options.listen();
    boolean udp =
        options.devices().endpoints().stream().anyMatch(EndpointSpec::isUdpOnListenInterface);
    try {
      return new InetSocketAddress(
          LocalAddresses.choose(listen.address(), listen.transport(), udp), listen.port());
    } catch (TransportException e) {
      throw StartupErrors.explain(e, options);
    }
  }

  /** Takes the port and the memory. Requests to connect wait until the first task is attached. */
  public static Receiver open(
      ReceiverOptions options, InetSocketAddress address, TransportFactory transports)
      throws InterruptedException {
    ListeningTransport listener = ListeningTransport.open(options, address, transports);
    Receiver receiver = null;
    try {
      receiver = new Receiver(options, listener);
    } catch (TransportException e) {
      throw StartupErrors.explain(e, options);
    } finally {
      if (receiver == null) {
        listener.close();
      }
    }
    log.info(
        "Listening on {} with {}: {} buffers of {} bytes, for up to {} senders.",
        Addresses.format(address),
        options.listen().transport(),
        options.memory().pool().slots(),
        options.memory().bufferSize(),
        options.memory().pool().maxConnections());
    return receiver;
  }

  /**
   * Serves a task, whose options must suit it. Devices have their receives posted when it returns,
   * unless the task has a journal to replay first.
   */
  public synchronized void attach(ReceiverOptions next, TaskAttachment task) {
    if (closed || exiting) {
      throw new ConnectException("The worker is shutting down.");
    }
    // First, since a folder that cannot be used must not cost the senders their connections.
    LiveJournal moved = journalInAnotherFolder(next);
    boolean secretIsNew = hasNewSecret(next);
    loop.stop();
    boolean done = false;
    try {
      if (moved != null) {
        unsettled.moveTo(moved);
      }
      options = next;
      deliveries.setPacking(next.memory().packs());
      replaceEndpoints(secretIsNew);
      dispatcher.attach(
          task,
          next.access(),
          new StreamConnections(
              next.streams(),
              listener.handshakeMemory(),
              listener.readMemory(),
              listener.registration(),
              task,
              this::wakeUp));
      attached = true;
      devices.setPulling(true);
      while (dispatcher.admit()) {
        loop.post();
      }
      loop.post();
      listener.transport().flush();
      done = true;
    } catch (TransportException e) {
      throw StartupErrors.explain(e, next);
    } catch (JournalException e) {
      throw new ConnectException(e.getMessage());
    } finally {
      if (!done) {
        close();
      }
    }
    loop.start(openControlPort());
  }

  /**
   * Lets go of the task, and disconnects its streams. The task's unsettled plain messages wait for
   * the next one, and its late callbacks no longer count.
   *
   * @param failure why the task has failed, or null
   * @param suspects whether one of those messages may be the cause
   * @return whether plain senders or devices are still connected, and can stay so
   */
  public synchronized boolean detach(@Nullable String failure, boolean suspects) {
    if (!attached) {
      return !closed && !exiting && loop.fault() == null && loop.hasSenders();
    }
    attached = false;
    closeControlPort();
    loop.stop();
    loop.finishPulls();
    boolean streamsGone =
        loop.disconnectStreams(failure == null ? STOPPING : Frame.Close.TASK_FAILED + failure);
    dispatcher.detach();
    loop.requeue(suspects);
    boolean stays = streamsGone && loop.hasSenders() && loop.fault() == null && !exiting;
    if (stays) {
      loop.start(() -> {});
    }
    return stays;
  }

  /** Opens the control port, if there is one. Returns what the receiver's thread runs for it. */
  public synchronized Runnable openControlPort() {
    ControlOptions wanted = options.control();
    if (wanted == null) {
      return () -> {};
    }
    ReceiverProxy proxy =
        new ReceiverProxy(
            devices, this::wakeUp, listener.address().getAddress(), options.access().allowed());
    control = new ControlServer(wanted, proxy, metrics, ControlServer.DEADLINE);
    return proxy::runCommands;
  }

  /** Says why it cannot serve a task that has these options, or returns null. */
  synchronized @Nullable String objectionTo(ReceiverOptions next, InetSocketAddress address) {
    if (closed || loop.fault() != null) {
      return "it has failed";
    }
    return address.equals(listener.address())
        ? Adoption.objection(openedWith, next)
        : "the address or the port has changed";
  }

  synchronized ReceiverOptions options() {
    return options;
  }

  InetSocketAddress address() {
    return listener.address();
  }

  /** Tells whether a close would cut a sender off, or lose what only the pool has. */
  synchronized boolean isWorthKeeping() {
    return !closed
        && loop.fault() == null
        && (loop.hasSenders() || (options.journal().folder() == null && !deliveries.isEmpty()));
  }

  /** The file that it writes, which no replay may take. Ask while no task is attached. */
  public @Nullable Path journalFile() {
    return unsettled.journal().path();
  }

  /** The metrics live as long as the receiver. Its task adds counts, and publishes them. */
  public MetricRegistry metrics() {
    return metrics;
  }

  public DeliveryQueue deliveries() {
    return deliveries;
  }

  public void wakeUp() {
    listener.transport().wakeUp();
  }

  /** Why the receiver has ended by itself, or null while it may still hand over messages. */
  public @Nullable ConnectException failure() {
    Throwable cause = loop.fault();
    if (cause == null || loop.hasThread()) {
      return null;
    }
    return cause instanceof IOException
        ? new ConnectException(cause.getMessage())
        : new ConnectException("The RDMA receiver failed: " + cause, cause);
  }

  /**
   * Disconnects everybody, and frees the port and the pool. The journal keeps what is unsettled.
   */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    detach(null, false);
    closeControlPort();
    loop.stop();
    try {
      boolean drained = loop.disconnectPlainSenders();
      loop.requeue(false);
      closeJournal(drained);
    } finally {
      listener.close(); // Last, since a successor waits only for the port.
      try {
        Runtime.getRuntime().removeShutdownHook(exitHook);
      } catch (IllegalStateException shuttingDown) {
        log.debug("The exit hook will find the receiver closed.");
      }
    }
  }

  /** An attached task goes on writing what has arrived, for as long as the JVM lets it. */
  private synchronized void onJvmExit() {
    exiting = true;
    if (!attached) {
      close();
    } else if (loop.fault() == null) {
      closeControlPort();
      loop.stop();
      loop.disconnectPlainSenders();
      loop.start(() -> {});
    }
  }

  private boolean hasNewSecret(ReceiverOptions next) {
    Secret before = options.control() == null ? null : options.control().secret();
    Secret after = next.control() == null ? null : next.control().secret();
    return after != null && (before == null || !after.isSameAs(before));
  }

  private void replaceEndpoints(boolean secretIsNew) throws TransportException {
    DeviceOptions wanted = options.devices();
    devices.closeUnwanted(wanted, secretIsNew);
    if (!loop.drainUntil(() -> !devices.hasUnwantedOpen(wanted), CLOSE_OF_ENDPOINTS)) {
      throw new ConnectException("An old endpoint does not close. Restart the task again.");
    }
    devices.replaceUnwanted(wanted, options.memory().pool().maxConnections());
  }

  private @Nullable LiveJournal journalInAnotherFolder(ReceiverOptions next) {
    if (Objects.equals(next.journal().folder(), options.journal().folder())) {
      return null;
    }
    LiveJournal journal = newJournal(next);
    try {
      while (!journal.isReady()) {
        journal.allocateMore();
      }
    } catch (JournalException e) {
      throw new ConnectException(e.getMessage());
    }
    return journal;
  }

  private static LiveJournal newJournal(ReceiverOptions options) {
    ReceiverOptions.Memory memory = options.memory();
    return new LiveJournal(options.journal(), memory.pool().slots(), memory.bufferSize());
  }

  private void closeControlPort() {
    if (control != null) {
      control.close();
      control = null;
    }
  }

  private void closeJournal(boolean drained) {
    long kept = unsettled.count(true);
    long lost = unsettled.count(false);
    Path file = unsettled.journal().close();
    if (kept > 0) {
      log.warn(
          "Stopped with {} plain messages that Kafka has not committed. They are kept in {}.",
          kept,
          file);
    }
    if (lost > 0) {
      WorkerMetrics.countLost(lost);
      log.error(
          "Stopped with {} plain messages that Kafka has not committed and that no journal has."
              + " They count as lost. To keep such messages, do not set rdma.journal.dir to none.",
          lost);
    }
    if (!drained) {
      log.error(
          "The card could not be drained. Up to {} messages that it had not reported may be lost.",
          listener.pool().allocator().postedSlots());
    } else if (kept + lost == 0) {
      log.info("Stopped with every plain message settled.");
    }
  }
}
