package io.rdmakafka.connect.producer;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds polls back until Kafka has taken the first record for a topic, or for a partition that
 * records name. A broker takes any sequence number from a producer that is new to a partition. If
 * it refuses the first batch and takes the second, the producer retries the first for ever
 * (KAFKA-15591).
 *
 * <p>It watches the producer and not the callbacks, which wait for a transaction's end. Only the
 * task's thread calls it.
 */
public final class FirstBatchGate {
  /**
   * All waits of one period share this, so that a partition that is away, or a long linger, cannot
   * hold up a task with many partitions for long.
   */
  static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(3);

  static final long PERIOD_NANOS = TimeUnit.MINUTES.toNanos(1);

  private static final Integer ANY_PARTITION = -1;

  private enum State {
    OPEN,
    /** A first record is in the current poll. */
    POLLED,
    /** Connect has passed it to the producer, which may have waited for metadata before that. */
    SENT
  }

  private final @Nullable BooleanSupplier producerHasBatches;
  private final Map<String, Set<Integer>> seen = new HashMap<>();
  private State state = State.OPEN;
  private long lastPollNanos;
  private long periodBeganNanos;
  private long waitedNanos;

  /** It stays open if the producer cannot be watched. */
  public FirstBatchGate(@Nullable BooleanSupplier producerHasBatches) {
    this.producerHasBatches = producerHasBatches;
  }

  public static FirstBatchGate of(TaskProducer producer) {
    return new FirstBatchGate(producer.hasOwnMetrics() ? producer::hasBatches : null);
  }

  /** Call on entering {@code poll()}. */
  public void onPoll(long nowNanos) {
    if (state == State.OPEN) {
      return;
    } else if (state == State.SENT) {
      waitedNanos += nowNanos - lastPollNanos;
    } else if (waitedNanos == 0 || nowNanos - periodBeganNanos >= PERIOD_NANOS) {
      periodBeganNanos = nowNanos;
      waitedNanos = 0;
    }
    lastPollNanos = nowNanos;
    state = State.SENT;
    if (waitedNanos >= MAX_WAIT_NANOS
        || !Objects.requireNonNull(producerHasBatches).getAsBoolean()) {
      state = State.OPEN;
    }
  }

  /** Call for each record that joins a poll. */
  public void onRecord(String topic, @Nullable Integer partition) {
    if (producerHasBatches != null
        && seen.computeIfAbsent(topic, first -> new HashSet<>())
            .add(Objects.requireNonNullElse(partition, ANY_PARTITION))) {
      state = State.POLLED;
    }
  }

  /** A topic that is created again has forgotten the producer. */
  public void onDeleted(String topic) {
    seen.remove(topic);
  }

  public boolean isClosed() {
    return state != State.OPEN;
  }
}
