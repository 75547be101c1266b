package io.rdmakafka.protocol.sending;

import static io.rdmakafka.protocol.ViolationException.require;

import io.rdmakafka.protocol.Frame;
import io.rdmakafka.protocol.OutcomeRange;
import io.rdmakafka.protocol.Secret;
import io.rdmakafka.protocol.ViolationException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One incarnation of a stream, as its sender knows it. It outlives any connection. */
public final class StreamState {
  /** Who the sender is. The incarnation is random, and new for each. */
  public record Identity(
      String stream, UUID incarnation, String label, boolean resume, @Nullable Secret secret) {}

  final Identity identity;
  final PinnedConnector connector = new PinnedConnector();
  private final RecordLog log;
  private long epoch;
  private long start;
  private long doubtAtStart;
  private long sent;
  private long doubt;
  private long resent;

  public StreamState(Identity identity, RecordLog log) {
    this.identity = identity;
    this.log = log;
  }

  /** Append only once {@link #hasStarted}: the first welcome says where the numbers begin. */
  public RecordLog log() {
    return log;
  }

  public boolean hasStarted() {
    return epoch > 0;
  }

  /** How many of the input's records earlier incarnations have settled. */
  public long start() {
    return start;
  }

  /** The last of those that may be missing from Kafka, or 0. */
  public long doubtAtStart() {
    return doubtAtStart;
  }

  /** How many records were sent again, after reconnects. */
  public long resent() {
    return resent;
  }

  Frame.Hello hello(int replyBuffers, SenderSession.Target target) {
    return new Frame.Hello(
        identity.incarnation(),
        epoch,
        sent,
        log.released(),
        doubt,
        replyBuffers,
        identity.resume(),
        identity.stream(),
        identity.label(),
        connector.name(),
        connector.basePortAt(target));
  }

  void onWelcome(Frame.Welcome welcome) throws ViolationException {
    if (!hasStarted()) {
      require(identity.resume() || welcome.position() == 0, "a new stream is told to skip records");
      epoch = welcome.epoch();
      start = welcome.position();
      sent = start;
      doubtAtStart = welcome.doubt();
      doubt = doubtAtStart;
      log.startAfter(start);
      return;
    }
    require(welcome.epoch() == epoch, "a welcome changes the epoch");
    require(
        welcome.position() >= log.released() && welcome.position() <= sent,
        "a welcome's position is not between what was acknowledged and what was sent");
    log.seek(welcome.position());
  }

  /** Call after the cursor has passed so many records. */
  void onSent(int count) {
    resent += Math.max(0, Math.min(sent, log.cursor()) - (log.cursor() - count));
    sent = Math.max(sent, log.cursor());
  }

  /** Returns what became of each record that the ack settles, in order. */
  List<OutcomeRange> onAck(Frame.Ack ack) throws ViolationException {
    long through = log.released();
    require(ack.settled() >= through, "an ack goes back");
    require(ack.settled() <= log.cursor(), "an ack covers records that were not sent");
    List<OutcomeRange> ranges = new ArrayList<>();
    for (OutcomeRange miss : ack.misses()) {
      require(
          through < miss.first() && miss.first() <= miss.last() && miss.last() <= ack.settled(),
          "an ack's misses are out of order");
      addCommitted(through + 1, miss.first() - 1, ranges);
      ranges.add(miss);
      through = miss.last();
    }
    addCommitted(through + 1, ack.settled(), ranges);
    doubt = ack.misses().isEmpty() ? doubt : through;
    log.release(ack.settled());
    return ranges;
  }

  private static void addCommitted(long first, long last, List<OutcomeRange> ranges) {
    if (first <= last) {
      ranges.add(new OutcomeRange(first, last, OutcomeRange.Outcome.COMMITTED, ""));
    }
  }
}
