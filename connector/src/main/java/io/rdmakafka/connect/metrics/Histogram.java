package io.rdmakafka.connect.metrics;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;

/**
 * Counts values up to fixed bounds. Unlike Kafka's percentiles, such counts add up over tasks and
 * over time. Any thread may call it.
 */
public final class Histogram {
  private final String name;
  private final long[] bounds;
  private final AtomicLongArray counts;
  private final AtomicLong sum = new AtomicLong();

  Histogram(String name, long... bounds) {
    this.name = name;
    this.bounds = bounds;
    this.counts = new AtomicLongArray(bounds.length + 1);
  }

  public void record(long value) {
    int bucket = 0;
    while (bucket < bounds.length && value > bounds[bucket]) {
      bucket++;
    }
    counts.incrementAndGet(bucket);
    sum.addAndGet(value);
  }

  void forEachAttribute(BiConsumer<String, LongSupplier> action) {
    for (int i = 0; i < bounds.length; i++) {
      int last = i;
      action.accept(name + "-le-" + bounds[i], () -> countThrough(last));
    }
    action.accept(name + "-le-inf", () -> countThrough(bounds.length));
    action.accept(name + "-sum", sum::get);
  }

  private long countThrough(int last) {
    long count = 0;
    for (int bucket = 0; bucket <= last; bucket++) {
      count += counts.get(bucket);
    }
    return count;
  }
}
