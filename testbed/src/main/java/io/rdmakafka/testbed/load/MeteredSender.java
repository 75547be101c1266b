package io.rdmakafka.testbed.load;

import io.rdmakafka.sender.DeliveryCallback;
import io.rdmakafka.sender.SenderBuilder;
import io.rdmakafka.sender.StreamRecord;
import io.rdmakafka.sender.StreamSender;
import io.rdmakafka.testbed.Wait;
import java.io.Closeable;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * Sends numbered records through our library or a {@code KafkaProducer}. For the last four fifths,
 * it prints its Java threads' CPU time for a record or, at a set rate, the latency. All in ns.
 */
public final class MeteredSender extends LoadProgram {
  private interface Send {
    void accept(byte[] value) throws Exception;
  }

  private interface Flush {
    void run() throws Exception;
  }

  private record Client(Send send, Flush flush, Closeable sender) implements Closeable {
    @Override
    public void close() throws IOException {
      sender.close();
    }
  }

  /** Records a second. By default, as fast as they go. */
  @Option(names = "--rate")
  long rate;

  /** Our library's, in milliseconds. */
  @Option(names = "--linger")
  @Nullable Long linger;

  /** Chooses the producer. */
  @Option(names = "--kafka-topic")
  @Nullable String topic;

  @Option(names = "--kafka")
  Map<String, String> producerSettings = new HashMap<>();

  // Reports come in order, on one thread.
  private long[] reportedAt = {};
  private int reports;
  private volatile boolean failed;

  public static void main(String[] args) {
    new MeteredSender().runAndExit(args);
  }

  @Override
  public Integer call() throws Exception {
    reportedAt = new long[rate > 0 ? Math.toIntExact(count) : 0];
    long warmUp = count / 5;
    try (Client client = topic == null ? library() : producer(topic)) {
      send(client, 0, warmUp);
      ThreadMXBean threads = ManagementFactory.getThreadMXBean();
      long cpuBefore = sum(threads::getThreadCpuTime);
      long userBefore = sum(threads::getThreadUserTime);
      long start = send(client, warmUp, count);
      System.out.printf(
          "cpu %d.%nuser %d.%n",
          (sum(threads::getThreadCpuTime) - cpuBefore) / (count - warmUp),
          (sum(threads::getThreadUserTime) - userBefore) / (count - warmUp));
      if (rate > 0) {
        // From when each was due, not sent, so that a stall counts against all that it delays.
        long[] latencies =
            LongStream.range(warmUp, count)
                .map(number -> reportedAt[(int) number] - start - dueAfter(number - warmUp))
                .sorted()
                .toArray();
        System.out.println("least " + latencies[0] + ".");
        System.out.println("median " + latencies[latencies.length / 2] + ".");
        System.out.println("tail " + latencies[(int) (latencies.length * 0.99)] + ".");
      }
    }
    return failed || reports != count ? 1 : 0;
  }

  /** Waits for their reports, and returns when the first was due. */
  private long send(Client client, long first, long end) throws Exception {
    Numbered messages = new Numbered(size);
    byte[] message = new byte[size];
    long start = System.nanoTime();
    for (long number = first; number < end; number++) {
      for (long early;
          rate > 0 && (early = start + dueAfter(number - first) - System.nanoTime()) > 0; ) {
        LockSupport.parkNanos(early);
      }
      messages.fill(message, 0, 0, number);
      client.send.accept(message);
    }
    client.flush.run();
    return start;
  }

  private long dueAfter(long records) {
    return records * 1_000_000_000L / rate;
  }

  private void onReport(boolean committed) {
    if (!committed) {
      failed = true;
    }
    if (rate > 0) {
      reportedAt[reports] = System.nanoTime();
    }
    reports++;
  }

  private Client library() throws IOException, InterruptedException {
    SenderBuilder builder = stream("metered");
    StreamSender sender =
        (linger == null ? builder : builder.linger(Duration.ofMillis(linger))).connect();
    DeliveryCallback callback = report -> onReport(report.isCommitted());
    return new Client(
        value -> sender.send(StreamRecord.of(value), callback),
        () -> sender.flush(Wait.TIMEOUT),
        sender::close);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback hears of failures.
  private Client producer(String name) {
    ByteArraySerializer bytes = new ByteArraySerializer();
    KafkaProducer<byte[], byte[]> producer =
        new KafkaProducer<>(Map.copyOf(producerSettings), bytes, bytes);
    Callback callback = (metadata, failure) -> onReport(failure == null);
    return new Client(
        value -> producer.send(new ProducerRecord<>(name, 0, null, value), callback),
        producer::flush,
        producer);
  }

  /** Leaves out the compiler and the collector. The producer gives both more to do than we do. */
  private static long sum(LongUnaryOperator clock) {
    return LongStream.of(ManagementFactory.getThreadMXBean().getAllThreadIds()).map(clock).sum();
  }
}
