package io.rdmakafka.connect.metrics;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;

/** The values of one task's metrics. Any thread may call it, and none waits. */
public final class MetricRegistry {
  public final Histogram drainBatch = new Histogram("drain-batch", 1, 4, 16, 64, 128);
  public final Histogram commitLatency =
      new Histogram("commit-latency-ms", 1, 2, 5, 10, 25, 50, 100, 250, 1000, 5000, 30_000);

  private final Map<Metric, AtomicLong> values = new EnumMap<>(Metric.class);
  private final Map<Metric, LongSupplier> clocks = new ConcurrentHashMap<>();

  public MetricRegistry() {
    for (Metric metric : Metric.values()) {
      values.put(metric, new AtomicLong());
    }
  }

  public void count(Metric metric) {
    add(metric, 1);
  }

  public void add(Metric metric, long amount) {
    cell(metric).addAndGet(amount);
  }

  public void set(Metric metric, long value) {
    cell(metric).set(value);
  }

  /** Adds the calling thread's processor time to a metric from now on. */
  public void timeThisThread(Metric metric) {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long id = Thread.currentThread().getId();
    long start = threads.getThreadCpuTime(id) - 1_000_000 * read(metric);
    clocks.put(metric, () -> (threads.getThreadCpuTime(id) - start) / 1_000_000);
  }

  void forEachAttribute(BiConsumer<String, LongSupplier> action) {
    for (Metric metric : Metric.values()) {
      action.accept(metric.attribute(), () -> read(metric));
    }
    drainBatch.forEachAttribute(action);
    commitLatency.forEachAttribute(action);
  }

  public long read(Metric metric) {
    LongSupplier clock = clocks.get(metric);
    // The clock of a thread that has ended reads -1.
    return clock == null
        ? cell(metric).get()
        : cell(metric).accumulateAndGet(clock.getAsLong(), Math::max);
  }

  private AtomicLong cell(Metric metric) {
    return Objects.requireNonNull(values.get(metric));
  }
}
