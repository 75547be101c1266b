package io.rdmakafka.cli.selftest;

import io.rdmakafka.cli.doctor.Finding.Check;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportException.Reason;
import io.rdmakafka.transport.TransportKind;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Checks how a connection waits and ends. */
final class ConnectionChecks {
  private static final int COUNT = 16;

  /** Less than one packet at any MTU, so that these checks do not repeat a fault of large ones. */
  private static final int BYTES = 200;

  private static final int PROBES = 3;
  private static final String REASON = "The self-test rejects this on purpose.";

  /** Far longer than a card with a limit on its retries would wait. */
  private static final Duration STALL = Duration.ofSeconds(1);

  private ConnectionChecks() {}

  static List<Scenario> all(TransportKind transport) {
    List<Scenario> all =
        new ArrayList<>(
            List.of(
                of("no buffers", ConnectionChecks::stall, ConnectionChecks::sendIntoStall)
                    .asOptionalOnIwarp(),
                of(
                    "oversized message",
                    ConnectionChecks::refuseOversized,
                    ConnectionChecks::sendOversized),
                of("rejection", ConnectionChecks::reject, ConnectionChecks::beRejected),
                of("disconnect", ConnectionChecks::drain, ConnectionChecks::sendAndLeave)
                    .asOptionalOnIwarp()));
    if (transport == TransportKind.VERBS) { // On fabric, the keepalive is the kernel's.
      all.add(of("keepalive", ConnectionChecks::probe, ConnectionChecks::beProbed));
    }
    return all;
  }

  private static Scenario of(String name, Scenario.Part receiver, Scenario.Part sender) {
    return new Scenario(Check.TRANSFER, name, receiver, sender);
  }

  private static Connection connectAndSend(End end) throws IOException, InterruptedException {
    Connection connection = Connection.connect(end, COUNT, BYTES);
    for (int i = 0; i < COUNT; i++) {
      connection.send(i, i, BYTES);
    }
    connection.transport.flush();
    return connection;
  }

  private static String stall(End end) throws IOException, InterruptedException {
    Connection connection = Connection.listen(end, 1, BYTES);
    connection.accept(0);
    end.hear("the sender to send");
    connection.hold(STALL);
    long start = System.nanoTime();
    for (int i = 0; i < COUNT; i++) {
      connection.receive(0);
      connection.expect(i, BYTES);
    }
    return String.format(
        Locale.ROOT,
        "The sender waited %d s for a buffer, and then filled %d, one at a time, in %.1f ms each.",
        STALL.toSeconds(),
        COUNT,
        (System.nanoTime() - start) / 1e6 / COUNT);
  }

  private static String sendIntoStall(End end) throws IOException, InterruptedException {
    Connection connection = connectAndSend(end);
    end.tell(COUNT);
    connection.awaitSent(COUNT);
    return "";
  }

  private static String refuseOversized(End end) throws IOException, InterruptedException {
    Connection connection = Connection.listen(end, 2, BYTES);
    connection.accept(2);
    end.tell(BYTES);
    connection.expect(0, BYTES);
    requireEnd(connection, Reason.MESSAGE_TOO_LARGE);
    return "One byte too many ended the connection, with that cause, and was not delivered.";
  }

  private static String sendOversized(End end) throws IOException, InterruptedException {
    Connection connection = Connection.connect(end, 2, BYTES + 1);
    end.hear("the receiver's handshake");
    connection.send(0, 0, BYTES);
    connection.send(1, 1, BYTES + 1);
    connection.awaitClose();
    return "";
  }

  private static String reject(End end) throws IOException, InterruptedException {
    Connection.listen(end, 1, BYTES).endpoint().reject(REASON);
    return "";
  }

  private static String beRejected(End end) throws IOException, InterruptedException {
    String why = requireEnd(Connection.request(end, 1, BYTES), Reason.REFUSED);
    End.require(why.contains(REASON), "The receiver's reason did not arrive: " + why);
    return "The sender was given the receiver's reason.";
  }

  private static String drain(End end) throws IOException, InterruptedException {
    Connection connection = Connection.listen(end, 2 * COUNT, BYTES);
    connection.accept(2 * COUNT);
    if (end.transport == TransportKind.VERBS) {
      end.whileIdle(() -> Thread.sleep(5)); // The completions must wait in the card's queue.
    }
    end.tell(COUNT);
    end.hear("the sender to leave");
    for (int i = 0; i < COUNT; i++) {
      connection.expect(i, BYTES);
    }
    requireEnd(connection, Reason.CLOSED_BY_PEER);
    return "All %d messages of a sender that had left were delivered, and then its close."
        .formatted(COUNT);
  }

  private static String sendAndLeave(End end) throws IOException, InterruptedException {
    Connection connection = connectAndSend(end);
    end.hear("the receiver's handshake");
    connection.awaitSent(COUNT);
    connection.endpoint().disconnect();
    requireEnd(connection, Reason.CLOSED_HERE);
    end.tell(COUNT);
    return "";
  }

  private static String probe(End end) throws IOException, InterruptedException {
    Connection connection = Connection.listen(end, COUNT, BYTES);
    connection.accept(COUNT);
    connection.expect(0, BYTES);
    for (int i = 1; i <= PROBES; i++) {
      connection.endpoint().probe();
      connection.awaitSent(i);
    }
    end.tell(PROBES);
    return "The sender's card answered %d empty WRITEs, with no receive posted.".formatted(PROBES);
  }

  private static String beProbed(End end) throws IOException, InterruptedException {
    Connection connection = Connection.connect(end, 1, BYTES);
    connection.send(0, 0, BYTES);
    end.hear("the probes");
    connection.send(0, 1, BYTES);
    connection.awaitSent(2);
    return "";
  }

  /** Returns the explanation that came with the expected end. */
  private static String requireEnd(Connection connection, Reason expected)
      throws IOException, InterruptedException {
    TransportException why = connection.awaitClose();
    End.require(
        why.reason() == expected,
        "The connection ended as %s, and not as %s: %s"
            .formatted(why.reason(), expected, why.getMessage()));
    End.require(!connection.hasMessage(), "A message was delivered that should not have been.");
    return why.getMessage();
  }
}
