package io.rdmakafka.connect.receive;

import io.rdmakafka.connect.buffer.BufferPool;
import io.rdmakafka.connect.delivery.DeliveryQueue;
import io.rdmakafka.connect.device.DeviceEndpoints;
import io.rdmakafka.connect.journal.JournalException;
import io.rdmakafka.connect.metrics.Metric;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.connect.receive.connection.AcceptQueue;
import io.rdmakafka.connect.receive.connection.AccessRules;
import io.rdmakafka.connect.receive.connection.CloseCause;
import io.rdmakafka.connect.receive.connection.Connection;
import io.rdmakafka.connect.receive.connection.ConnectionLog;
import io.rdmakafka.connect.receive.connection.ConnectionOptions;
import io.rdmakafka.connect.receive.connection.PlainConnection;
import io.rdmakafka.connect.receive.connection.TaskAttachment;
import io.rdmakafka.connect.receive.stream.StreamConnection;
import io.rdmakafka.connect.receive.stream.StreamConnections;
import io.rdmakafka.protocol.Greeting;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.EventHandler;
import io.rdmakafka.transport.TransportException;
import java.net.InetAddress;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Answers the transport's events: admits senders, and passes each its own. */
final class EventDispatcher implements EventHandler {
  private static final CloseCause TOO_MANY_HANDSHAKES =
      new CloseCause(
          Metric.CONNECTIONS_REFUSED_FULL_TOTAL,
          "The task has too many handshakes under way. Try again.");

  private static final CloseCause NO_TASK =
      new CloseCause(
          Metric.CONNECTIONS_REFUSED_DENIED_TOTAL, "The task is stopped or restarting. Try again.");
  private static final CloseCause REPLAYING =
      new CloseCause(
          Metric.CONNECTIONS_REFUSED_FULL_TOTAL,
          "The task is still writing its journal's messages to Kafka. Try again.");

  /** Some seconds, but fewer than a sender waits for an answer. */
  private static final int TICKS_TO_WAIT_FOR_JOURNAL = 40;

  /** What comes and goes with a task. */
  private record Attached(TaskAttachment task, AccessRules access, StreamConnections streams) {}

  private final ConnectionOptions options;
  private final BufferPool pool;
  private final DeliveryQueue deliveries;
  private final JournalGate journal;
  private final DeviceEndpoints devices;
  private final ConnectionLog log;
  private final AcceptQueue plainQueue;
  private final AcceptQueue streamQueue;
  private final IdentityHashMap<Endpoint, Connection> connections = new IdentityHashMap<>();
  private @Nullable Attached attached;
  private boolean accepting;

  EventDispatcher(
      ConnectionOptions options,
      BufferPool pool,
      DeliveryQueue deliveries,
      JournalGate journal,
      DeviceEndpoints devices,
      MetricRegistry metrics) {
    this.options = options;
    this.pool = pool;
    this.deliveries = deliveries;
    this.journal = journal;
    this.devices = devices;
    log = new ConnectionLog(options, pool, metrics);
    plainQueue = new AcceptQueue(log, this::whyNoPlainSender);
    streamQueue = new AcceptQueue(log, () -> TOO_MANY_HANDSHAKES);
  }

  /** The task's rules apply to the plain senders that have stayed connected too. */
  void attach(TaskAttachment task, AccessRules access, StreamConnections streams)
      throws TransportException {
    attached = new Attached(task, access, streams);
    accepting = true;
    for (Connection connection : connections.values()) {
      String denial = access.denial(connection.endpoint.peer().getAddress(), false);
      if (denial != null) {
        connection.cutOff(new CloseCause(Metric.CONNECTIONS_REFUSED_DENIED_TOTAL, denial));
      }
    }
  }

  /** Refuses every request until the next task is attached. */
  void stopAccepting() throws TransportException {
    accepting = false;
    plainQueue.refuseAll(NO_TASK);
    streamQueue.refuseAll(NO_TASK);
  }

  /** Call once the streams have gone. */
  void detach() {
    attached = null;
  }

  /** Null while no task is attached. */
  @Nullable StreamConnections streams() {
    return attached == null ? null : attached.streams;
  }

  @Override
  public void onRequest(Endpoint endpoint) throws TransportException {
    Attached current = attached;
    if (current == null || !accepting) {
      log.refused(NO_TASK.counter(), endpoint.toString(), NO_TASK.reason());
      endpoint.reject(NO_TASK.reason());
      return;
    }
    boolean isStream = Greeting.isOfStream(endpoint.greeting());
    String denial = current.access.denial(endpoint.peer().getAddress(), isStream);
    if (denial != null) {
      log.refused(Metric.CONNECTIONS_REFUSED_DENIED_TOTAL, endpoint.toString(), denial);
      endpoint.reject(denial);
    } else if (isStream) {
      streamQueue.add(
          new StreamConnection(endpoint, options, pool, deliveries, log, current.streams));
    } else {
      plainQueue.add(new PlainConnection(endpoint, options, pool, deliveries, log));
    }
  }

  @Override
  public void onReceived(Endpoint endpoint, int tag, int length, long immediate)
      throws TransportException {
    Connection connection = connections.get(endpoint);
    if (connection != null) {
      connection.onReceived(tag, length, immediate);
    } else {
      devices.at(endpoint).onReceived(tag, length, immediate);
    }
  }

  @Override
  public void onConnected(Endpoint endpoint) throws TransportException {
    if (devices.owns(endpoint)) {
      devices.at(endpoint).onConnected();
    }
  }

  @Override
  public void onDatagram(
      Endpoint endpoint,
      int tag,
      int length,
      OptionalLong immediate,
      @Nullable InetAddress source) {
    devices.at(endpoint).onDatagram(tag, length, immediate, source);
  }

  @Override
  public void onDropped(Endpoint endpoint, long count) {
    devices.at(endpoint).onDropped(count);
  }

  @Override
  public void onSent(Endpoint endpoint, int count) {
    connectionOf(endpoint).onSent(count);
  }

  @Override
  public void onRead(Endpoint endpoint, int tag) throws TransportException {
    if (devices.owns(endpoint)) {
      devices.at(endpoint).onRead();
    } else {
      connectionOf(endpoint).onRead();
    }
  }

  @Override
  public void onClosed(Endpoint endpoint, TransportException why) throws TransportException {
    Connection connection = connections.remove(endpoint);
    if (connection != null) {
      connection.onClosed(why);
      if (attached != null) {
        attached.streams.onConnectionClosed();
      }
    } else if (devices.owns(endpoint)) {
      devices.onClosed(endpoint, why);
    } else {
      plainQueue.remove(endpoint);
      streamQueue.remove(endpoint);
    }
  }

  @Override
  public void onNotice(String text) {
    log.notice(text);
  }

  @Override
  public void onPathMismatch(Endpoint endpoint, String text) {
    log.pathMismatch(endpoint.toString(), text);
  }

  /**
   * Accepts the waiting senders that there is room for. Returns true to be called again at once.
   *
   * @throws JournalException if devices need a journal, and none can be made
   */
  boolean admit() throws TransportException, JournalException {
    Attached current = attached;
    if (current == null || !accepting) {
      return false;
    }
    streamQueue.admitTo(connections);
    boolean hasDevices = !devices.all().isEmpty();
    if (plainQueue.isEmpty() && !hasDevices) {
      return false;
    }
    try {
      if (journal.advance(current.task) && !journal.isOpen()) {
        return true;
      }
    } catch (JournalException e) {
      if (hasDevices) {
        throw e;
      }
      plainQueue.refuseAll(
          new CloseCause(Metric.CONNECTIONS_REFUSED_DENIED_TOTAL, JournalException.describe(e)));
    }
    // A refusal is the only way to tell a plain sender that its topic is missing.
    if (!plainQueue.isEmpty()
        && journal.isOpen()
        && current.task.topics().problemOfPlainSenders() == null) {
      plainQueue.admitTo(connections);
    }
    return false;
  }

  void tick(long nowMillis) throws TransportException {
    plainQueue.tick(journal.isOpen() ? AcceptQueue.TICKS_TO_WAIT : TICKS_TO_WAIT_FOR_JOURNAL);
    streamQueue.tick(AcceptQueue.TICKS_TO_WAIT);
    for (Connection connection : connections.values()) {
      connection.tick(nowMillis);
    }
    if (attached != null) {
      attached.streams.serve();
    }
    devices.tick(nowMillis);
  }

  /** The connections of one kind. */
  List<Connection> connections(Class<? extends Connection> kind) {
    return connections.values().stream().filter(kind::isInstance).toList();
  }

  int connectionCount() {
    return connections.size();
  }

  private CloseCause whyNoPlainSender() {
    String problem = attached == null ? null : attached.task.topics().problemOfPlainSenders();
    if (problem != null) {
      return new CloseCause(Metric.CONNECTIONS_REFUSED_DENIED_TOTAL, problem);
    }
    return journal.isOpen() ? log.limitReached() : REPLAYING;
  }

  private Connection connectionOf(Endpoint endpoint) {
    return Objects.requireNonNull(connections.get(endpoint));
  }
}
