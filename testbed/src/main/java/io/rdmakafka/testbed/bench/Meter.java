package io.rdmakafka.testbed.bench;

import io.rdmakafka.testbed.JvmMetrics;
import io.rdmakafka.testbed.Topic;
import io.rdmakafka.testbed.Wait;
import io.rdmakafka.testbed.bench.LoadRunner.Observer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Follows one run as its topic grows, and measures its steady part. That lies between two looks at
 * the topic, each with its own time and count, so the pause between looks adds no error.
 */
final class Meter {
  /** Before this share of the records, connections and compilers warm up. */
  private static final double FROM = 0.25;

  /** Early enough that the sender is still running at the next look. */
  private static final double TO = 0.9;

  private static final long PAUSE_MILLIS = 40;
  private static final String RECORD_THREADS =
      "rdma-.*|task-thread-.*|kafka-producer-network-thread.*";
  private static final String COMPILERS = "C[12] Compiler.*";

  /** All counters at one moment. The task's own count of records goes with the allocation. */
  private record Reading(
      long nanos,
      double records,
      Map<Metric, CpuTimes> processes,
      long idleTicks,
      long allTicks,
      long allocated,
      double polled) {}

  private final Topic topic;
  private final long total;
  private final Map<Metric, String> pids;
  private final @Nullable JvmMetrics worker;

  /**
   * Prepares to measure.
   *
   * @param pids those of the worker, the broker and the sender that run on this host
   * @param worker null if no task writes the topic
   */
  Meter(Topic topic, long total, Map<Metric, String> pids, @Nullable JvmMetrics worker) {
    this.topic = topic;
    this.total = total;
    this.pids = pids;
    this.worker = worker;
  }

  /** Returns once all records are in Kafka. */
  Sample follow(Observer observer) throws IOException, InterruptedException {
    await(FROM * total, observer);
    Reading first = read();
    await(TO * total, observer);
    Reading last = read();
    await((double) total, observer);
    if (last.records <= first.records) {
      throw new IOException("The run was too short to time on this machine. Raise --length.");
    }
    return between(first, last);
  }

  private static Sample between(Reading first, Reading last) {
    Map<Metric, Double> values = new EnumMap<>(Metric.class);
    last.processes.forEach(
        (process, times) -> {
          CpuTimes earlier = first.processes.get(process);
          if (earlier != null) {
            divide(process, times.since(earlier))
                .forEach((part, nanos) -> values.put(part, nanos / (last.records - first.records)));
          }
        });
    values.put(Metric.RATE, (last.records - first.records) * 1e9 / (last.nanos - first.nanos));
    values.put(
        Metric.IDLE, 100.0 * (last.idleTicks - first.idleTicks) / (last.allTicks - first.allTicks));
    if (last.polled > first.polled) {
      values.put(Metric.HEAP, (last.allocated - first.allocated) / (last.polled - first.polled));
    }
    return new Sample(values);
  }

  private static Map<Metric, Long> divide(Metric process, CpuTimes used) {
    long whole = used.process().total();
    return switch (process) {
      case WORKER ->
          Map.of(
              process,
              whole,
              Metric.RECEIVER_USER,
              used.of("rdma-receiver.*").user(),
              Metric.RECEIVER_KERNEL,
              used.of("rdma-receiver.*").kernel(),
              Metric.TASK,
              used.of("task-thread.*").total(),
              Metric.PRODUCER_USER,
              used.of("kafka-producer.*").user(),
              Metric.PRODUCER_KERNEL,
              used.of("kafka-producer.*").kernel(),
              Metric.COLLECTOR,
              used.of("GC Thread.*|G1 .*|VM Thread").total(),
              Metric.COMPILER,
              used.of(COMPILERS).total());
      case SENDER ->
          Map.of(
              process,
              whole,
              Metric.SENDER_KERNEL,
              used.process().kernel(),
              Metric.SENDER_COMPILER,
              used.of(COMPILERS).total());
      default -> Map.of(process, whole);
    };
  }

  /** Records flow meanwhile, so they are counted before and after the counters are read. */
  private Reading read() throws IOException {
    long before = topic.size();
    long start = System.nanoTime();
    Map<Metric, CpuTimes> processes = new EnumMap<>(Metric.class);
    pids.forEach(
        (process, pid) -> {
          CpuTimes times = CpuTimes.read(pid, process != Metric.BROKER);
          if (times != null) {
            processes.put(process, times);
          }
        });
    // Its first line has user, nice, system, idle, iowait, irq, softirq and stolen time.
    long[] ticks =
        Arrays.stream(Files.readAllLines(Path.of("/proc/stat")).get(0).split(" +"))
            .skip(1)
            .limit(8)
            .mapToLong(Long::parseLong)
            .toArray();
    double records = (before + topic.size()) / 2.0;
    long nanos = start + (System.nanoTime() - start) / 2;
    long allocated = 0;
    double polled = 0;
    if (worker != null) {
      long[] threads = worker.threadIds(RECORD_THREADS);
      polled = worker.recordsPolled(topic.name()) / 2.0;
      allocated = worker.allocatedBytes(threads);
      polled += worker.recordsPolled(topic.name()) / 2.0;
    }
    return new Reading(
        nanos,
        records,
        processes,
        ticks[3] + ticks[4],
        Arrays.stream(ticks).sum(),
        allocated,
        polled);
  }

  private void await(double wanted, Observer observer) throws IOException, InterruptedException {
    long previous = 0;
    long lastProgress = System.nanoTime();
    for (long size; System.nanoTime() - lastProgress < Wait.TIMEOUT.toNanos(); previous = size) {
      size = topic.size();
      observer.onSize(size);
      if (size >= wanted) {
        return;
      }
      lastProgress = size > previous ? System.nanoTime() : lastProgress;
      Thread.sleep(PAUSE_MILLIS);
    }
    throw new IOException("The run stalled at %d of %d records.".formatted(previous, total));
  }
}
