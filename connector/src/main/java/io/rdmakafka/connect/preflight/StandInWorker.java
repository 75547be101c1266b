package io.rdmakafka.connect.preflight;

import io.rdmakafka.connect.RdmaSourceTask;
import io.rdmakafka.connect.net.LocalAddresses;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportKind;
import java.net.InetAddress;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;

/**
 * Runs a real task that takes streams, with no worker and no Kafka, for {@code rdma-kafka
 * selftest}. Offsets are kept in memory, and no file is written. For one thread.
 */
public final class StandInWorker implements AutoCloseable {
  private static final String TOPIC = "selftest";
  private static final RecordMetadata WRITTEN =
      new RecordMetadata(new TopicPartition(TOPIC, 0), 0, 0, 0, 0, 0);

  private final Map<String, String> config;
  private final Map<Map<String, ?>, Map<String, Object>> offsets = new ConcurrentHashMap<>();
  private final int port;
  private RdmaSourceTask task = new RdmaSourceTask();

  /** Starts a task with the default pool, on a free port. */
  public StandInWorker(TransportKind transport, InetAddress address) throws TransportException {
    try (Transport trial = LocalAddresses.openSmallest(transport, address)) {
      port = trial.listen(0);
    }
    config =
        Map.of(
            "name",
            "selftest-" + port,
            "topic",
            TOPIC,
            "value.converter",
            "ByteArrayConverter",
            "rdma.transport",
            transport.toString(),
            "rdma.listen.address",
            Addresses.format(address),
            "rdma.listen.port",
            Integer.toString(port),
            "rdma.sender.kinds",
            "stream",
            "rdma.journal.dir",
            "none",
            "rdma.hold.ms",
            "0");
    restart();
  }

  public int port() {
    return port;
  }

  /** Polls once, treats the records as written with their offsets, and returns their values. */
  public List<byte[]> write() throws InterruptedException {
    List<SourceRecord> records = poll();
    Map<Map<String, ?>, SourceRecord> last = new HashMap<>();
    records.forEach(record -> last.put(record.sourcePartition(), record));
    last.forEach((stream, record) -> offsets.put(stream, Map.copyOf(record.sourceOffset())));
    records.forEach(record -> task.commitRecord(record, WRITTEN));
    return records.stream().map(record -> (byte[]) record.value()).toList();
  }

  /** Polls once and writes nothing, as a worker that is about to die. Returns how many it lost. */
  public int lose() throws InterruptedException {
    return poll().size();
  }

  /** Replaces the task with one that starts from the stored offsets. */
  public void restart() {
    task.stop();
    task = new RdmaSourceTask();
    task.initialize(new Context());
    task.start(config);
  }

  @Override
  public void close() {
    task.stop();
  }

  private List<SourceRecord> poll() throws InterruptedException {
    return Objects.requireNonNullElse(task.poll(), List.of());
  }

  private final class Context implements SourceTaskContext, OffsetStorageReader {
    @Override
    public Map<String, String> configs() {
      return config;
    }

    @Override
    public PluginMetrics pluginMetrics() {
      throw new UnsupportedOperationException("The task also runs on workers that have none.");
    }

    @Override
    public OffsetStorageReader offsetStorageReader() {
      return this;
    }

    @Override
    public <T> @Nullable Map<String, Object> offset(Map<String, T> partition) {
      return offsets.get(partition);
    }

    @Override
    public <T> Map<Map<String, T>, Map<String, Object>> offsets(
        Collection<Map<String, T>> partitions) {
      return partitions.stream()
          .filter(offsets::containsKey)
          .collect(Collectors.toMap(partition -> partition, offsets::get));
    }
  }
}
