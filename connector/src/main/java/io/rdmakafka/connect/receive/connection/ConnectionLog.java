package io.rdmakafka.connect.receive.connection;

import io.rdmakafka.connect.buffer.BufferPool;
import io.rdmakafka.connect.metrics.LogThrottle;
import io.rdmakafka.connect.metrics.Metric;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.protocol.CloseCode;
import io.rdmakafka.protocol.Frame;
import io.rdmakafka.protocol.Greeting;
import io.rdmakafka.transport.TransportException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Words and counts what goes wrong with connections, and logs each start and end. */
public final class ConnectionLog {

  private static final Logger log = LoggerFactory.getLogger(ConnectionLog.class);

  private final ConnectionOptions options;
  private final BufferPool pool;
  private final MetricRegistry metrics;
  private final LogThrottle refused = new LogThrottle();
  private final LogThrottle dropped = new LogThrottle();
  private final LogThrottle mismatches = new LogThrottle();
  private final LogThrottle notices = new LogThrottle();

  public ConnectionLog(ConnectionOptions options, BufferPool pool, MetricRegistry metrics) {
    this.options = options;
    this.pool = pool;
    this.metrics = metrics;
  }

  public void connected(Connection connection) {
    metrics.count(Metric.CONNECTIONS_OPENED_TOTAL);
    log.info("Sender {} connected.", connection);
  }

  public void refused(Metric counter, String sender, String reason) {
    metrics.count(counter);
    if (refused.countAndShouldLog()) {
      log.warn("Refused sender {}. {} Refused so far: {}.", sender, reason, refused.total());
    }
  }

  public void closed(Connection connection, TransportException why) {
    CloseCause fault = faultOf(connection, why);
    if (fault == null) {
      gone(connection, why.getMessage());
    } else {
      dropped(connection, fault);
    }
  }

  /** For a stream that was told why. */
  public void closed(Connection connection, Frame.Close close, boolean wasWelcomed) {
    if (close.code() == CloseCode.WRONG_TASK || (wasWelcomed && !close.code().isFinal())) {
      gone(connection, close.reason());
    } else if (wasWelcomed) {
      dropped(
          connection,
          new CloseCause(
              close.code() == CloseCode.FENCED
                  ? Metric.CONNECTIONS_DROPPED_FENCED_TOTAL
                  : Metric.CONNECTIONS_DROPPED_PROTOCOL_TOTAL,
              close.reason()));
    } else {
      refused(counterOfRefusal(connection, close), connection.toString(), close.reason());
    }
  }

  public void notice(String text) {
    metrics.count(Metric.DEVICE_NOTICES_TOTAL);
    if (notices.countAndShouldLog()) {
      log.warn("{} Notices so far: {}.", text, notices.total());
    }
  }

  public void pathMismatch(String sender, String text) {
    if (mismatches.countAndShouldLog()) {
      log.warn("Sender {} does not match this host. {}", sender, text);
    }
  }

  /** Null for an orderly end. */
  public @Nullable CloseCause faultOf(Connection connection, TransportException why) {
    if (connection.fault != null) {
      return connection.fault;
    }
    if (Greeting.isOfPathTest(connection.endpoint.greeting())) {
      return null;
    }
    return switch (why.reason()) {
      case CLOSED_BY_PEER, CLOSED_HERE -> null;
      case MESSAGE_TOO_LARGE ->
          new CloseCause(
              Metric.CONNECTIONS_DROPPED_OVERSIZED_TOTAL,
              "%s Buffers hold %d bytes: raise rdma.buffer.size, or send smaller messages."
                  .formatted(why.getMessage(), pool.slotSize()));
      case UNREACHABLE ->
          new CloseCause(
              Metric.CONNECTIONS_DROPPED_SILENT_TOTAL,
              "%s On a long link, raise the connector's rdma.ack.timeout.ms (%d) above the round trip."
                  .formatted(why.getMessage(), options.ackTimeout().toMillis()));
      default -> new CloseCause(Metric.CONNECTIONS_DROPPED_BROKEN_TOTAL, why.getMessage());
    };
  }

  /** Short enough for a refusal to carry. */
  public CloseCause limitReached() {
    return new CloseCause(
        Metric.CONNECTIONS_REFUSED_FULL_TOTAL,
        "The task already has its limit of %d connections. Raise rdma.max.connections, or send to another task."
            .formatted(pool.allocator().maxConnections()));
  }

  CloseCause silence() {
    return new CloseCause(
        Metric.CONNECTIONS_DROPPED_SILENT_TOTAL,
        "Its host answered nothing for %d ms (rdma.keepalive.timeout.ms), so it or the path to it is down."
            .formatted(options.keepaliveTimeout().toMillis()));
  }

  public CloseCause stalledRead() {
    return new CloseCause(
        Metric.CONNECTIONS_DROPPED_SILENT_TOTAL,
        "The READ of a large record stood still for %d ms (rdma.keepalive.timeout.ms). The sender is frozen, or on a long link rdma.ack.timeout.ms is too short."
            .formatted(options.keepaliveTimeout().toMillis()));
  }

  public String slowHandshake(boolean waitsForKafka) {
    return "The handshake took longer than rdma.handshake.timeout.ms=%d. %s"
        .formatted(
            options.handshakeTimeout().toMillis(),
            waitsForKafka
                ? "The task is waiting for Kafka, to settle the stream's earlier records and read"
                    + " its offset."
                : "The sender did not finish its part.");
  }

  private static Metric counterOfRefusal(Connection connection, Frame.Close close) {
    if (connection.fault != null) {
      return connection.fault.counter();
    }
    return close.code() == CloseCode.WRONG_SECRET
        ? Metric.CONNECTIONS_REFUSED_DENIED_TOTAL
        : Metric.CONNECTIONS_REFUSED_HANDSHAKE_TOTAL;
  }

  private void gone(Connection connection, String why) {
    log.info("Sender {} is gone after {} messages. {}", connection, connection.messages, why);
  }

  private void dropped(Connection connection, CloseCause fault) {
    metrics.count(fault.counter());
    if (dropped.countAndShouldLog()) {
      log.warn(
          "Dropped sender {} after {} messages, which are kept. {} Dropped so far: {}.",
          connection,
          connection.messages,
          fault.reason(),
          dropped.total());
    }
  }
}
