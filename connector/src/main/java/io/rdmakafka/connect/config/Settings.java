package io.rdmakafka.connect.config;

import io.rdmakafka.connect.plain.RecordHeader;
import io.rdmakafka.connect.plain.RecordKey;
import io.rdmakafka.connect.pool.PoolPlan;
import io.rdmakafka.connect.settle.RepostOn;
import io.rdmakafka.transport.TransportKind;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigException;

/** A connector's settings, typed. {@link Definition} says what each means. */
public final class Settings {
  private final AbstractConfig values;

  /** Checks each setting alone, but not for {@link Conflicts}. */
  Settings(Map<String, String> properties) {
    values = new AbstractConfig(Definition.create(), properties, false);
  }

  /** Throws a {@link ConfigException} for a setting that is wrong, alone or beside another. */
  public static Settings of(Map<String, String> properties) {
    Map<String, String> conflicts = Conflicts.in(properties);
    if (!conflicts.isEmpty()) {
      throw new ConfigException(String.join(" ", conflicts.values()));
    }
    return new Settings(properties);
  }

  public String topic() {
    return values.getString(Definition.TOPIC);
  }

  public RecordKey key() {
    return Choice.parse(RecordKey.class, values.getString(Definition.RECORD_KEY));
  }

  public List<RecordHeader> headers() {
    return values.getList(Definition.RECORD_HEADERS).stream()
        .map(word -> Choice.parse(RecordHeader.class, word))
        .distinct()
        .toList();
  }

  public TransportKind transport() {
    return Choice.parse(TransportKind.class, values.getString(Definition.TRANSPORT));
  }

  public AddressPattern listenAddress() {
    return AddressPattern.parse(
        Objects.requireNonNullElse(values.getString(Definition.LISTEN_ADDRESS), ""));
  }

  public int listenPort() {
    return values.getInt(Definition.LISTEN_PORT);
  }

  public int bufferSize() {
    return values.getInt(Definition.BUFFER_SIZE);
  }

  public long poolBytes() {
    return (long) bufferCount() * bufferSize();
  }

  public PoolPlan poolPlan() {
    return new PoolPlan(bufferCount(), maxConnections());
  }

  public RepostOn repostOn() {
    return Choice.parse(RepostOn.class, values.getString(Definition.REPOST_ON));
  }

  public int maxInflightRecords() {
    return values.getInt(Definition.MAX_INFLIGHT_RECORDS);
  }

  public Duration keepaliveTimeout() {
    return Duration.ofMillis(values.getInt(Definition.KEEPALIVE_TIMEOUT_MS));
  }

  public Duration listenWait() {
    return Duration.ofMillis(values.getInt(Definition.LISTEN_WAIT_MS));
  }

  public Duration rnrDelay() {
    return Duration.ofNanos(Math.round(values.getDouble(Definition.RNR_DELAY_MS) * 1e6));
  }

  public Duration ackTimeout() {
    return Duration.ofMillis(values.getInt(Definition.ACK_TIMEOUT_MS));
  }

  int bufferCount() {
    return values.getInt(Definition.BUFFER_COUNT);
  }

  int maxConnections() {
    Integer chosen = values.getInt(Definition.MAX_CONNECTIONS);
    return chosen != null ? chosen : PoolPlan.defaultMaxConnections(bufferCount());
  }
}
