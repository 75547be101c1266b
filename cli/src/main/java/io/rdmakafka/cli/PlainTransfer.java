package io.rdmakafka.cli;

import io.rdmakafka.transport.PlainSender;
import io.rdmakafka.transport.TransportException;
import java.io.IOException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Sends messages on one plain connection, and says how it went. */
final class PlainTransfer implements MessageReader.Sink {
  private final PlainSender sender;
  private final Target target;
  private final @Nullable Long immediate;
  private final long startNanos = System.nanoTime();
  private long bytes;

  PlainTransfer(PlainSender sender, Target target, @Nullable Long immediate) {
    this.sender = sender;
    this.target = target;
    this.immediate = immediate;
  }

  @Override
  public void accept(byte[] source, int start, int length) throws IOException {
    if (immediate == null) {
      sender.send(source, start, length);
    } else {
      sender.send(source, start, length, immediate.intValue());
    }
    bytes += length;
  }

  @Override
  public void beforeBlocking() throws IOException {
    sender.flush();
  }

  String summary() {
    double seconds = (System.nanoTime() - startNanos) / 1e9;
    return String.format(
        Locale.ROOT,
        "Sent %d messages (%d bytes) to %s in %.2f s, %.0f messages/s.%nSent is not committed: they"
            + " reached the connector's buffers, and a plain sender is not told when Kafka has"
            + " them.",
        sender.sent(),
        bytes,
        target,
        seconds,
        sender.sent() / seconds);
  }

  String explain(TransportException failure) {
    String advice =
        switch (failure.reason()) {
          case MESSAGE_TOO_LARGE -> " Raise the connector's rdma.buffer.size.";
          case CLOSED_BY_PEER, CONNECTION_BROKEN ->
              " The connector does that when its task stops, or when a message is larger than"
                  + " rdma.buffer.size; the worker's log says which.";
          default -> "";
        };
    return "Lost the connection to %s. %s%s%nAt least the first %d messages were sent, and perhaps more. Sent is not committed."
        .formatted(target, failure.getMessage(), advice, sender.sent());
  }
}
