package io.rdmakafka.testbed;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads a topic from its beginning, as a user's consumer would. For one thread. */
public final class Topic implements AutoCloseable {
  private final String name;
  private final List<TopicPartition> partitions;
  private final KafkaConsumer<byte[], byte[]> consumer;

  Topic(String bootstrapServers, String name, int partitionCount) {
    this.name = name;
    partitions =
        IntStream.range(0, partitionCount).mapToObj(i -> new TopicPartition(name, i)).toList();
    consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                bootstrapServers,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "allow.auto.create.topics",
                "false",
                "fetch.max.wait.ms",
                "100",
                "receive.buffer.bytes",
                "-1",
                "max.poll.records",
                "10000"),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer());
    consumer.assign(partitions);
  }

  public String name() {
    return name;
  }

  /** The number of records, on a topic without transactions. */
  public long size() {
    return consumer.endOffsets(partitions).values().stream().mapToLong(Long::longValue).sum();
  }

  /** Passes on what has come since the last call, waiting only briefly. Returns how many. */
  public int poll(Consumer<ConsumerRecord<byte[], byte[]>> action) {
    var records = consumer.poll(Duration.ofMillis(200));
    records.forEach(action);
    return records.count();
  }

  /** Passes on the next {@code count} records, and fails if fewer come or more are seen. */
  public void read(long count, Consumer<ConsumerRecord<byte[], byte[]>> action) throws IOException {
    long seen = 0;
    long lastProgress = System.nanoTime();
    while (seen < count && System.nanoTime() - lastProgress < Wait.TIMEOUT.toNanos()) {
      int polled = poll(action);
      seen += polled;
      lastProgress = polled > 0 ? System.nanoTime() : lastProgress;
    }
    if (seen != count) {
      throw new IOException("Expected %d records in %s, but read %d.".formatted(count, name, seen));
    }
  }

  /** Passes on all that is committed by now, and returns how many. */
  public long readToEnd(Consumer<ConsumerRecord<byte[], byte[]>> action) throws IOException {
    long seen = 0;
    long deadline = System.nanoTime() + Wait.TIMEOUT.toNanos();
    for (long end = size(); partitions.stream().mapToLong(consumer::position).sum() < end; ) {
      if (System.nanoTime() - deadline > 0) {
        throw new IOException("The end of " + name + " was not reached in time.");
      }
      seen += poll(action);
    }
    return seen;
  }

  public List<ConsumerRecord<byte[], byte[]>> read(int count) throws IOException {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    read(count, records::add);
    return records;
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO)); // It has nothing to commit.
  }
}
