package io.rdmakafka.connect;

import io.rdmakafka.connect.commit.TrackedRecord;
import io.rdmakafka.connect.config.Settings;
import io.rdmakafka.connect.config.Warnings;
import io.rdmakafka.connect.metrics.WorkerMetrics;
import io.rdmakafka.connect.producer.TaskProducer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes Connect's calls to a {@link RunningTask}. They can come before the start and after the
 * stop.
 */
public final class RdmaSourceTask extends SourceTask {
  static final String INDEX = "task.index";
  static final String COUNT = "task.count";

  private static final Logger log = LoggerFactory.getLogger(RdmaSourceTask.class);

  /** Connect abandons a task that is slow to stop, and starts its successor beside it. */
  private static final Map<List<String>, RunningTask> RUNNING = new ConcurrentHashMap<>();

  private volatile @Nullable RunningTask run;

  @Override
  public String version() {
    return WorkerMetrics.VERSION;
  }

  @Override
  public void start(Map<String, String> properties) {
    Settings settings = Settings.of(properties);
    try {
      int index = Integer.parseInt(properties.getOrDefault(INDEX, "0"));
      int count = Integer.parseInt(properties.getOrDefault(COUNT, "1"));
      TaskProducer producer = new TaskProducer(properties, index);
      Warnings.in(properties, producer.knownSettings()).forEach(warning -> log.warn("{}", warning));
      List<String> id = List.of(settings.connectorName(), Integer.toString(index));
      RunningTask abandoned = RUNNING.remove(id);
      if (abandoned != null) {
        abandoned.stopForSuccessor();
      }
      RunningTask started = new RunningTask(settings, index, count, context, producer);
      run = started;
      RUNNING.put(id, started);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectException("Interrupted while waiting for the port.", e);
    }
  }

  @Override
  public @Nullable List<SourceRecord> poll() throws InterruptedException {
    RunningTask current = run;
    List<SourceRecord> records = current == null ? List.of() : current.poll();
    return records.isEmpty() ? null : records;
  }

  @Override
  public void commitRecord(SourceRecord record, @Nullable RecordMetadata metadata) {
    RunningTask current = run;
    if (current != null && record instanceof TrackedRecord tracked) {
      current.onCallback(tracked, metadata != null);
    }
  }

  @Override
  public void commit() {
    RunningTask current = run;
    if (current != null) {
      current.onCommit();
    }
  }

  @Override
  public void stop() {
    RunningTask current = run;
    if (current != null) {
      current.stop();
      RUNNING.values().remove(current);
    }
  }
}
