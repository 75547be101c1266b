package io.rdmakafka.cli;

import io.rdmakafka.cli.input.Input;
import io.rdmakafka.cli.input.RecordLimit;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.HostAndPort;
import io.rdmakafka.transport.PlainSender;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportKind;
import io.rdmakafka.transport.TransportOptions;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Sends the input as bare messages, on one connection. */
final class PlainTransfer implements Transfer {
  private static final int DEFAULT_SEND_BUFFER = 4 << 20;
  private static final int VERBS_DEPTH = 128;

  /** Each batch costs system calls and an acknowledgement, and is a quarter of the depth. */
  private static final int FABRIC_DEPTH = 512;

  private record Connection(HostAndPort target, PlainSink sink) {}

  private final ConnectionOptions connection;
  private final @Nullable Long immediate;
  private final int sendBuffer;
  private final Input input;
  private final Console console;

  // Guarded by this.
  private @Nullable Connection connected;
  private boolean ended;

  PlainTransfer(ConnectionOptions connection, PlainOptions options, Input input, Console console) {
    this.connection = connection;
    this.immediate = options.immediate;
    this.sendBuffer = Objects.requireNonNullElse(connection.sendBuffer, DEFAULT_SEND_BUFFER);
    this.input = input;
    this.console = console;
    Usage.require(immediate == null || immediate >>> 32 == 0, "--immediate takes 0 to 4294967295.");
  }

  @Override
  public boolean run() {
    List<String> refusals = new ArrayList<>();
    for (HostAndPort target : connection.targets) {
      try (PlainSender sender = connect(target)) {
        return send(new Connection(target, new PlainSink(sender, immediate)));
      } catch (IOException e) {
        refusals.add("Cannot connect to %s. %s%s".formatted(target, e.getMessage(), advice(e)));
      }
    }
    refusals.forEach(console::problem);
    return false;
  }

  @Override
  public synchronized void stop() throws InterruptedException {
    if (ended) {
      return;
    }
    ended = true;
    Connection current = connected;
    if (current == null) {
      console.problem(STOPPED_AT_ONCE);
      return;
    }
    console.problem("Interrupted.");
    boolean isExact = current.sink.stop(STOP_TIMEOUT);
    long sent = current.sink.sender.sent();
    if (isExact) {
      showCounts(current);
    } else {
      showLeastCount(sent);
    }
    console.problem(
        "Only a stream has --resume. To go on, send the input from %s."
            .formatted(input.placeOf(sent + 1)));
  }

  private PlainSender connect(HostAndPort target) throws IOException {
    InetSocketAddress peer = target.resolve();
    InetAddress local = connection.from != null ? connection.from : Addresses.localAddressFor(peer);
    return PlainSender.connect(
        new TransportOptions(connection.transport, local)
            .sendDepth(connection.transport == TransportKind.FABRIC ? FABRIC_DEPTH : VERBS_DEPTH)
            .trafficClass(connection.trafficClass.value)
            .ackTimeout(Duration.ofMillis(connection.ackTimeoutMillis)),
        peer,
        sendBuffer,
        Duration.ofMillis(connection.connectTimeoutMillis));
  }

  private boolean send(Connection current) {
    boolean whole;
    try {
      whole = begin(current) && read(current.sink);
      current.sink.flush(); // Also after bad input, so that the summary says where it stopped.
    } catch (IOException e) {
      end(
          () -> {
            console.problem(
                "Lost the connection to %s. %s%s"
                    .formatted(current.target, e.getMessage(), advice(e)));
            showLeastCount(current.sink.sender.sent());
          });
      return false;
    }
    return end(() -> showCounts(current)) && whole;
  }

  private synchronized boolean begin(Connection current) {
    connected = current;
    return !ended;
  }

  /** Returns false if a stop has had the last word instead. */
  private synchronized boolean end(Runnable lastWord) {
    if (ended) {
      return false;
    }
    ended = true;
    lastWord.run();
    return true;
  }

  private void showLeastCount(long sent) {
    console.problem(
        "At least the first %d messages were sent, and perhaps more. Sent is not committed."
            .formatted(sent));
  }

  private void showCounts(Connection current) {
    long sent = current.sink.sender.sent();
    double seconds = (System.nanoTime() - current.sink.startNanos) / 1e9;
    console.result(
        String.format(
            Locale.ROOT,
            "Sent %d %s (%d bytes) to %s in %.2f s, %.0f messages/s.%nSent is not committed:"
                + " they reached the connector's buffers, and a plain sender is not told when Kafka"
                + " has them.",
            sent,
            sent == 1 ? "message" : "messages",
            current.sink.bytes,
            current.target,
            seconds,
            sent / seconds));
  }

  private boolean read(PlainSink sink) throws TransportException {
    try {
      input.read(
          new RecordLimit(
              sendBuffer, "Raise --send-buffer, and the connector's rdma.buffer.size to match."),
          sink);
      return true;
    } catch (TransportException e) {
      throw e;
    } catch (InterruptedIOException e) {
      return false; // The stop says so.
    } catch (IOException e) {
      console.problem("Stopped early. " + e.getMessage());
      return false;
    }
  }

  private String advice(IOException failure) {
    if (!(failure instanceof TransportException e)) {
      return "";
    }
    return switch (e.reason()) {
      case NO_DEVICE, NO_LIBRARY ->
          connection.transport == TransportKind.VERBS
              ? " If the connector has rdma.transport=fabric, add --transport fabric."
              : "";
      case MEMORY_LOCK_LIMIT -> " Or lower --send-buffer.";
      case MESSAGE_TOO_LARGE -> " Raise the connector's rdma.buffer.size.";
      case CLOSED_BY_PEER, CONNECTION_BROKEN ->
          " The connector does that when its worker stops or its task stays stopped, and for a"
              + " message that is bad or larger than rdma.buffer.size; the worker's log says"
              + " which."
              + (connection.transport == TransportKind.VERBS
                  ? " On iWARP, a plain sender is also cut off when it outruns the connector's"
                      + " buffers. Use --stream there."
                  : "");
      default -> "";
    };
  }
}
