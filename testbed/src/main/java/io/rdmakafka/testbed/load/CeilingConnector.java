package io.rdmakafka.testbed.load;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;

/**
 * The fastest that a source can be: it makes one sender's load from nothing, and waits for none.
 */
public final class CeilingConnector extends SourceConnector {
  private Map<String, String> config = Map.of();

  /** Turns one of our configs into the ceiling's, with the same converters and producer. */
  public static void adapt(Map<String, String> config, long count, int size) {
    config.put("connector.class", CeilingConnector.class.getName());
    config.put("producer.override.interceptor.classes", ""); // Ours is in the other plugin.
    if (size < 64 << 10) {
      // With a full queue of small records, G1 would copy each of them, and lower the ceiling.
      config.put("producer.override.buffer.memory", Integer.toString(8 << 20));
    }
    config.put("count", Long.toString(count));
    config.put("size", Integer.toString(size));
  }

  @Override
  public String version() {
    return "1";
  }

  @Override
  public void start(Map<String, String> properties) {
    config = properties;
  }

  @Override
  public Class<? extends Task> taskClass() {
    return Maker.class;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return List.of(config);
  }

  @Override
  public void stop() {}

  @Override
  public ConfigDef config() {
    return new ConfigDef();
  }

  /** The task. */
  public static final class Maker extends SourceTask {
    private static final Map<String, ?> PARTITION = Map.of("task", 0);
    private static final int POLL_BYTES = 1 << 20;

    private Numbered messages = new Numbered(Numbered.HEADER_BYTES);
    private @Nullable Readings readings;
    private String topic = "";
    private int perPoll;
    private long count;
    private long made;

    @Override
    public String version() {
      return "1";
    }

    @Override
    public void start(Map<String, String> properties) {
      int size = Integer.parseInt(properties.get("size"));
      messages = new Numbered(size);
      perPoll = Math.max(1, (int) (POLL_BYTES / RecordSize.mean(size)));
      count = Long.parseLong(properties.get("count"));
      topic = String.valueOf(properties.get("topic"));
      String format = properties.get("payload.format");
      readings = format == null ? null : Readings.valueOf(format.toUpperCase(Locale.ROOT));
    }

    @Override
    public List<SourceRecord> poll() throws InterruptedException {
      if (made == count) {
        Thread.sleep(100);
      }
      Map<String, ?> offset = Map.of("made", made);
      List<SourceRecord> records = new ArrayList<>(perPoll);
      for (; records.size() < perPoll && made < count; made++) {
        records.add(
            readings != null
                ? readings.record(made, PARTITION, offset, topic)
                : new SourceRecord(
                    PARTITION, offset, topic, Schema.BYTES_SCHEMA, messages.create(0, made)));
      }
      return records;
    }

    @Override
    public void stop() {}
  }
}
