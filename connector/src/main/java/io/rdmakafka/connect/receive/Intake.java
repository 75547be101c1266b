package io.rdmakafka.connect.receive;

import io.rdmakafka.connect.config.Settings;
import io.rdmakafka.connect.pool.Lender;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.EventHandler;
import io.rdmakafka.transport.TransportException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Queue;

/** Answers the transport's events: admits senders, and makes deliveries of their messages. */
final class Intake implements EventHandler {
  /** A sender that reconnects can come before its old connection's end has freed the place. */
  private static final int TICKS_TO_WAIT_FOR_A_PLACE = 3;

  private static final int MAX_WAITING = 1024;

  private final Settings settings;
  private final SlotMemory memory;
  private final Lender lender;
  private final ConnectionLog log;
  private final IdentityHashMap<Endpoint, Connection> connections = new IdentityHashMap<>();
  private final Queue<Connection> waiting = new ArrayDeque<>();
  private final List<Delivery> batch = new ArrayList<>();
  private long batchMicros;

  Intake(Settings settings, SlotMemory memory, Lender lender) {
    this.settings = settings;
    this.memory = memory;
    this.lender = lender;
    this.log = new ConnectionLog(settings);
  }

  @Override
  public void onRequest(Endpoint endpoint) throws TransportException {
    Connection connection =
        new Connection(endpoint, memory, new Liveness(settings.keepaliveTimeout().toMillis()));
    if (waiting.size() == MAX_WAITING) {
      endpoint.reject(log.refused(connection));
    } else {
      waiting.add(connection);
    }
  }

  @Override
  public void onReceived(Endpoint endpoint, int slot, int length, long immediate) {
    Connection connection = Objects.requireNonNull(connections.get(endpoint));
    connection.messages++;
    connection.liveness.onMessage();
    if (batch.isEmpty()) {
      Instant now = Instant.now();
      batchMicros = now.getEpochSecond() * 1_000_000 + now.getNano() / 1000;
    }
    batch.add(
        new Delivery(
            memory.region(),
            memory.offsetOf(slot),
            length,
            immediate,
            connection.origin,
            batchMicros,
            lender.fill(connection, slot)));
  }

  /** Probes are all that we send to a plain sender. */
  @Override
  public void onSent(Endpoint endpoint, int count) {
    Objects.requireNonNull(connections.get(endpoint)).liveness.onProbeAnswered();
  }

  @Override
  public void onClosed(Endpoint endpoint, TransportException why) {
    Connection connection = connections.remove(endpoint);
    if (connection != null) {
      lender.leave(connection);
      log.closed(connection, why);
    } else {
      waiting.removeIf(candidate -> candidate.endpoint.equals(endpoint));
    }
  }

  @Override
  public void onNotice(String text) {
    log.notice(text);
  }

  void handOver(Inbox inbox) {
    if (!batch.isEmpty()) {
      inbox.addAll(batch);
      batch.clear();
    }
  }

  void admitWaiting() throws TransportException {
    while (!waiting.isEmpty() && lender.admit(waiting.element())) {
      Connection connection = waiting.remove();
      connections.put(connection.endpoint, connection);
      lender.lend(); // Post first: the peer can send the moment we accept.
      connection.endpoint.accept();
      log.connected(connection);
    }
  }

  /** Call at each tick. */
  void refuseOverdue() throws TransportException {
    waiting.forEach(connection -> connection.ticksWaited++);
    while (!waiting.isEmpty() && waiting.element().ticksWaited >= TICKS_TO_WAIT_FOR_A_PLACE) {
      Connection connection = waiting.remove();
      connection.endpoint.reject(log.refused(connection));
    }
  }

  void checkLiveness(long nowMillis) throws TransportException {
    for (Connection connection : connections.values()) {
      Liveness.Verdict verdict = connection.liveness.check(nowMillis);
      if (verdict == Liveness.Verdict.PROBE) {
        connection.endpoint.probe();
      } else if (verdict == Liveness.Verdict.DEAD) {
        connection.timedOut = true;
        connection.endpoint.disconnect();
      }
    }
  }

  void disconnectAll() throws TransportException {
    for (Endpoint endpoint : connections.keySet()) {
      endpoint.disconnect();
    }
  }

  boolean hasConnections() {
    return !connections.isEmpty();
  }
}
