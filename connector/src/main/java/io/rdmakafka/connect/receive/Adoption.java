package io.rdmakafka.connect.receive;

import java.util.IntSummaryStatistics;
import org.jspecify.annotations.Nullable;

/** Decides whether a new task can take over a receiver, with its senders and its messages. */
final class Adoption {
  private Adoption() {}

  /** Finishes the sentence "It cannot, since ...", or returns null. */
  static @Nullable String objection(ReceiverOptions opened, ReceiverOptions next) {
    String difference = next.journal().differenceFrom(opened.journal().settings());
    if (difference != null) {
      return "its messages were meant for other settings: " + difference;
    } else if (opened.listen().transport() != next.listen().transport()) {
      return "the transport has changed";
    } else if (opened.listen().trafficClass() != next.listen().trafficClass()) {
      return "the traffic class has changed";
    } else if (!opened.listen().rnrDelay().equals(next.listen().rnrDelay())
        || !opened.connections().equals(next.connections())) {
      return "a timeout of its connections has changed";
    }
    return hasRoom(opened, next) ? null : "the task needs another pool";
  }

  /** The memory is registered, and the queues are sized, when the transport opens. */
  private static boolean hasRoom(ReceiverOptions opened, ReceiverOptions next) {
    ReceiverOptions.Memory has = opened.memory();
    ReceiverOptions.Memory needs = next.memory();
    IntSummaryStatistics hasExtra = ListeningTransport.extraReceives(opened);
    IntSummaryStatistics needsExtra = ListeningTransport.extraReceives(next);
    // A device's endpoint needs nothing but slots and its extra receives.
    int senders = needs.pool().maxConnections() - next.devices().endpoints().size();
    return has.pool().slots() == needs.pool().slots()
        && has.bufferSize() == needs.bufferSize()
        && (opened.devices().pulls() || !next.devices().pulls())
        && senders <= has.pool().maxConnections()
        && needsExtra.getSum() <= hasExtra.getSum()
        && needsExtra.getMax() <= Math.max(0, hasExtra.getMax())
        && (!next.access().takesStreams()
            || (opened.access().takesStreams()
                && needs.readBufferBytes() <= has.readBufferBytes()));
  }
}
