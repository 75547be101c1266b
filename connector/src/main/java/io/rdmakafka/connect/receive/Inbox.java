package io.rdmakafka.connect.receive;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Filled slots, in order, from the receiver thread to the task's. The pool bounds their number. */
public final class Inbox {
  private final Queue<Delivery> deliveries = new ArrayDeque<>();
  private @Nullable ConnectException failure;

  synchronized void addAll(List<Delivery> batch) {
    deliveries.addAll(batch);
    notifyAll();
  }

  synchronized void fail(ConnectException cause) {
    failure = cause;
    notifyAll();
  }

  /** Waits until there is something to take, or the time is up. */
  public synchronized void await(long timeoutMillis) throws InterruptedException {
    long left = TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
    long deadline = System.nanoTime() + left;
    while (deliveries.isEmpty() && failure == null && left > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
      left = deadline - System.nanoTime();
    }
  }

  /**
   * Moves the oldest deliveries, until either limit is reached.
   *
   * @throws ConnectException if the receiver has failed, once all that it delivered is taken
   */
  public synchronized void drainTo(Queue<Delivery> taker, int maxCount, long maxBytes) {
    if (deliveries.isEmpty() && failure != null) {
      throw failure;
    }
    long bytes = 0;
    for (int count = Math.min(maxCount, deliveries.size());
        count > 0 && bytes < maxBytes;
        count--) {
      bytes += deliveries.element().length();
      taker.add(deliveries.remove());
    }
  }

  public synchronized List<Delivery> remaining() {
    return List.copyOf(deliveries);
  }
}
