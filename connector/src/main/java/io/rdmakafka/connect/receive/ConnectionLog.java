package io.rdmakafka.connect.receive;

import static io.rdmakafka.connect.config.Definition.ACK_TIMEOUT_MS;
import static io.rdmakafka.connect.config.Definition.BUFFER_SIZE;
import static io.rdmakafka.connect.config.Definition.HANDSHAKE_TIMEOUT_MS;
import static io.rdmakafka.connect.config.Definition.KEEPALIVE_TIMEOUT_MS;
import static io.rdmakafka.connect.config.Definition.MAX_CONNECTIONS;

import io.rdmakafka.connect.config.Settings;
import io.rdmakafka.protocol.CloseCode;
import io.rdmakafka.protocol.Frame;
import io.rdmakafka.transport.TransportException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Words and counts what goes wrong with connections, and logs each start and end. */
final class ConnectionLog {
  static final String STOPPING = "The task is stopping.";

  private static final Logger log = LoggerFactory.getLogger(ConnectionLog.class);

  private final Settings settings;
  private final Tally refused = new Tally();
  private final Tally dropped = new Tally();

  ConnectionLog(Settings settings) {
    this.settings = settings;
  }

  void connected(Connection connection) {
    log.info("Sender {} connected.", connection);
  }

  void refused(String sender, String reason) {
    if (refused.countAndAsk()) {
      log.warn("Refused sender {}. {} Refused so far: {}.", sender, reason, refused.total());
    }
  }

  void closed(Connection connection, TransportException why) {
    String fault = faultOf(connection, why);
    if (fault.isEmpty()) {
      gone(connection, why.getMessage());
    } else {
      dropped(connection, fault);
    }
  }

  /** For a stream that was told why. */
  void closed(Connection connection, Frame.Close close, boolean wasWelcomed) {
    if (close.code() == CloseCode.WRONG_TASK || (wasWelcomed && !close.code().isFinal())) {
      gone(connection, close.reason());
    } else if (wasWelcomed) {
      dropped(connection, close.reason());
    } else {
      refused(connection.toString(), close.reason());
    }
  }

  void notice(String text) {
    log.warn("{}", text);
  }

  /** Empty for an orderly end. */
  String faultOf(Connection connection, TransportException why) {
    if (connection.fault != null) {
      return connection.fault;
    }
    return switch (why.reason()) {
      case CLOSED_BY_PEER, CLOSED_HERE -> "";
      case MESSAGE_TOO_LARGE ->
          "%s Buffers hold %d bytes: raise %s, or send smaller messages."
              .formatted(why.getMessage(), settings.bufferSize(), BUFFER_SIZE);
      case UNREACHABLE ->
          "%s On a long link, raise the connector's %s (%d) above the round trip."
              .formatted(why.getMessage(), ACK_TIMEOUT_MS, settings.ackTimeout().toMillis());
      default -> why.getMessage();
    };
  }

  /** Short enough for a refusal to carry. */
  String full() {
    return "The task already has its limit of %d connections. Raise %s, or send to another task."
        .formatted(settings.poolPlan().maxConnections(), MAX_CONNECTIONS);
  }

  String silence() {
    return "Its host answered nothing for %d ms (%s), so it or the path to it is down."
        .formatted(settings.keepaliveTimeout().toMillis(), KEEPALIVE_TIMEOUT_MS);
  }

  String stalledRead() {
    return "The READ of a large record stood still for %d ms (%s). The sender is frozen, or on a long link %s is too short."
        .formatted(settings.keepaliveTimeout().toMillis(), KEEPALIVE_TIMEOUT_MS, ACK_TIMEOUT_MS);
  }

  String slowHandshake(boolean waitsForKafka) {
    return "The handshake took longer than %s=%d. %s"
        .formatted(
            HANDSHAKE_TIMEOUT_MS,
            settings.handshakeTimeout().toMillis(),
            waitsForKafka
                ? "The task is waiting for Kafka, to settle the stream's earlier records and read"
                    + " its offset."
                : "The sender did not finish its part.");
  }

  private void gone(Connection connection, String why) {
    log.info("Sender {} is gone after {} messages. {}", connection, connection.messages, why);
  }

  private void dropped(Connection connection, String why) {
    if (dropped.countAndAsk()) {
      log.warn(
          "Dropped sender {} after {} messages, which are kept. {} Dropped so far: {}.",
          connection,
          connection.messages,
          why,
          dropped.total());
    }
  }
}
