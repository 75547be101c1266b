package io.rdmakafka.connect.receive;

import static io.rdmakafka.connect.config.Definition.BUFFER_SIZE;
import static io.rdmakafka.connect.config.Definition.KEEPALIVE_TIMEOUT_MS;
import static io.rdmakafka.connect.config.Definition.MAX_CONNECTIONS;

import io.rdmakafka.connect.config.Settings;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportException.Reason;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts what goes wrong with connections, and logs one line for each start and end. */
final class ConnectionLog {
  private static final Logger log = LoggerFactory.getLogger(ConnectionLog.class);

  private final Settings settings;
  private long refused;
  private long dropped;

  ConnectionLog(Settings settings) {
    this.settings = settings;
  }

  void connected(Connection connection) {
    log.info("Sender {} connected.", connection.origin.ipAndPort());
  }

  /** Returns the reason, short enough for the sender to be told. */
  String refused(Connection connection) {
    String reason =
        "The task already has its limit of %d connections. Raise %s, or send to another task."
            .formatted(settings.poolPlan().maxConnections(), MAX_CONNECTIONS);
    log.warn(
        "Refused sender {}. {} Refused so far: {}.",
        connection.origin.ipAndPort(),
        reason,
        ++refused);
    return reason;
  }

  void closed(Connection connection, TransportException why) {
    boolean orderly = why.reason() == Reason.CLOSED_BY_PEER || why.reason() == Reason.CLOSED_HERE;
    if (orderly && !connection.timedOut) {
      log.info(
          "Sender {} is gone after {} messages. {}",
          connection.origin.ipAndPort(),
          connection.messages,
          why.getMessage());
    } else {
      log.warn(
          "Dropped sender {} after {} messages, which are kept. {} Dropped so far: {}.",
          connection.origin.ipAndPort(),
          connection.messages,
          explain(connection, why),
          ++dropped);
    }
  }

  void notice(String text) {
    log.warn("{}", text);
  }

  private String explain(Connection connection, TransportException why) {
    if (connection.timedOut) {
      return "Its host answered nothing for %d ms (%s), so it or the path to it is down."
          .formatted(settings.keepaliveTimeout().toMillis(), KEEPALIVE_TIMEOUT_MS);
    }
    if (why.reason() == Reason.MESSAGE_TOO_LARGE) {
      return "%s Buffers hold %d bytes: raise %s, or send smaller messages."
          .formatted(why.getMessage(), settings.bufferSize(), BUFFER_SIZE);
    }
    return why.getMessage();
  }
}
