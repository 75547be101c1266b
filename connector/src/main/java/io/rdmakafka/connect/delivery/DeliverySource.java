package io.rdmakafka.connect.delivery;

import java.util.function.Consumer;

/** Where a task gets deliveries: from its receiver, or from a journal. */
public interface DeliverySource {
  /** So many of the oldest become suspects, each of which costs a round trip to Kafka. */
  int MAX_SUSPECTS = 1000;

  /** Passes on the oldest deliveries, until either limit is reached. */
  void take(Consumer<Delivery> taker, int maxCount, long maxBytes);

  /** The task's thread calls this with one whose last record it has made. */
  default void onPolled(Delivery delivery) {}

  /** Any thread calls this with one that is settled. A second or a late call does nothing. */
  void release(Delivery delivery);
}
