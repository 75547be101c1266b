package io.rdmakafka.connect.delivery;

import io.rdmakafka.connect.buffer.BufferPool;
import io.rdmakafka.connect.buffer.SlotPacker;
import io.rdmakafka.connect.metrics.Metric;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.protocol.receiving.StreamBatch;
import io.rdmakafka.transport.Region;
import java.security.SecureRandom;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where deliveries change threads: in order from the receiver's to the task's, and once settled,
 * from any thread back. The pool bounds their number.
 */
public final class DeliveryQueue implements DeliverySource {
  /** Each takes heap, which a large pool of short messages would otherwise fill. */
  private static final int MOST_PACKED_MESSAGES = 250_000;

  private final MetricRegistry metrics;
  private final Runnable wakeReceiver;

  // The receiver thread's own.
  private final BufferPool pool;
  private final SlotPacker packer;
  private boolean packing;
  private final UnsettledDeliveries unsettled;
  private final List<Delivery> batch = new ArrayList<>();

  /** From a random start, so that it tells the messages of different receivers apart. */
  private long nextSequence = new SecureRandom().nextLong() >>> 2;

  private long batchMicros;
  private long batchBytes;
  private List<Delivery> takenBack = new ArrayList<>();

  // Guarded by this.
  private final Queue<Delivery> published = new ArrayDeque<>();

  // Guarded by a lock of their own, so that the producer's thread never waits for the task's.
  private final Object releaseLock = new Object();
  private List<Delivery> released = new ArrayList<>();
  private boolean wakeOnRelease;
  private volatile boolean wakeIsDue;

  public DeliveryQueue(
      BufferPool pool,
      UnsettledDeliveries unsettled,
      MetricRegistry metrics,
      Runnable wakeReceiver) {
    this.pool = pool;
    packer = new SlotPacker(pool.allocator(), pool.slotSize());
    this.unsettled = unsettled;
    this.metrics = metrics;
    this.wakeReceiver = wakeReceiver;
  }

  // On the way out.

  /** Says whether a plain message may leave its slot for another, before it is settled. */
  public void setPacking(boolean packing) {
    this.packing = packing;
  }

  /**
   * Adds a plain message, from this place in the pool, to the batch that the next {@link #publish}
   * passes on. It is in the journal when this returns.
   */
  public void addPlain(
      int offset, int length, OptionalLong immediate, Origin origin, long slotHandle) {
    SlotPacker.Place place =
        packing && unsettled.size() < MOST_PACKED_MESSAGES
            ? packer.place(offset, length, slotHandle)
            : new SlotPacker.Place(offset, slotHandle);
    if (place.offset() != offset) {
      pool.region().copy(offset, place.offset(), length);
    }
    add(pool.region(), place.offset(), length, immediate, origin, place.slotHandle(), null);
  }

  /** Adds a stream's frame, or the large record that it announced, to that batch. */
  public void addFrame(
      Region region, int offset, int length, Origin origin, long slotHandle, StreamBatch records) {
    add(region, offset, length, OptionalLong.empty(), origin, slotHandle, records);
  }

  /** All of a batch shares one time. */
  private void add(
      Region region,
      int offset,
      int length,
      OptionalLong immediate,
      Origin origin,
      long slotHandle,
      @Nullable StreamBatch records) {
    if (batch.isEmpty()) {
      batchMicros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }
    Delivery delivery =
        new Delivery(
            region,
            null,
            offset,
            length,
            immediate,
            origin,
            batchMicros,
            slotHandle,
            unsettled.nextIndexIn(slotHandle),
            records,
            nextSequence++,
            false);
    batch.add(delivery);
    batchBytes += length;
    unsettled.add(delivery);
  }

  public void publish() {
    if (batch.isEmpty()) {
      return;
    }
    metrics.add(Metric.MESSAGES_RECEIVED_TOTAL, batch.size());
    metrics.add(Metric.BYTES_RECEIVED_TOTAL, batchBytes);
    metrics.drainBatch.record(batch.size());
    synchronized (this) {
      published.addAll(batch);
      notifyAll();
    }
    batch.clear();
    batchBytes = 0;
  }

  /** Waits until there is something to take, or the time is up. */
  public synchronized void await(long timeoutMillis) throws InterruptedException {
    long left = TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
    long deadline = System.nanoTime() + left;
    while (published.isEmpty() && left > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
      left = deadline - System.nanoTime();
    }
  }

  @Override
  public synchronized void take(Consumer<Delivery> taker, int maxCount, long maxBytes) {
    long bytes = 0;
    for (int count = Math.min(maxCount, published.size()); count > 0 && bytes < maxBytes; count--) {
      bytes += published.element().length();
      taker.accept(published.remove());
    }
  }

  @Override
  public void onPolled(Delivery delivery) {
    unsettled.onPolled(delivery);
  }

  /** Only the receiver thread may ask. */
  public int slotsAwaitingCommit() {
    return unsettled.slotsAwaitingCommit();
  }

  public synchronized boolean isEmpty() {
    return published.isEmpty();
  }

  /**
   * Queues every unsettled plain message again, for the next task, and passes on the deliveries of
   * streams, whose senders send them again. The receiver calls it when its task has stopped.
   */
  public synchronized void requeue(boolean suspects, Consumer<Delivery> ofStreams) {
    publish();
    published.clear();
    published.addAll(unsettled.renew(suspects ? MAX_SUSPECTS : 0, ofStreams));
  }

  // On the way back.

  /** Lets a delivery's slot be reposted. Call {@link #wakeIfReleased} afterwards. */
  @Override
  public void release(Delivery delivery) {
    // The wall clock can be set back.
    metrics.commitLatency.record(
        Math.max(0, System.currentTimeMillis() - delivery.receivedMicros() / 1000));
    synchronized (releaseLock) {
      released.add(delivery);
      if (wakeOnRelease) {
        wakeOnRelease = false;
        wakeIsDue = true;
      }
    }
  }

  /** Wakes the receiver if it waits for a release. That is a system call, so hold no lock. */
  public void wakeIfReleased() {
    if (wakeIsDue) {
      wakeIsDue = false;
      wakeReceiver.run();
    }
  }

  /** Gives the receiver what was released, and returns how many. */
  public int takeBack(Consumer<Delivery> receiver) {
    List<Delivery> spare = takenBack;
    synchronized (releaseLock) {
      takenBack = released;
      released = spare;
      wakeOnRelease = false;
    }
    int count = takenBack.size();
    for (int i = 0; i < count; i++) {
      if (unsettled.remove(takenBack.get(i))) {
        receiver.accept(takenBack.get(i));
      }
    }
    takenBack.clear();
    return count;
  }

  /** Asks to be woken by the next release. Returns false if one is already waiting. */
  public boolean armWakeUp() {
    synchronized (releaseLock) {
      wakeOnRelease = released.isEmpty();
      return wakeOnRelease;
    }
  }
}
