package io.rdmakafka.connect.config;

import io.rdmakafka.connect.buffer.PoolLayout;
import io.rdmakafka.connect.commit.RepostOn;
import io.rdmakafka.connect.net.AddressPattern;
import io.rdmakafka.connect.payload.avro.AvroEncoding;
import io.rdmakafka.connect.receive.ReceiverOptions;
import io.rdmakafka.connect.receive.connection.AccessRules;
import io.rdmakafka.connect.receive.connection.ConnectionOptions;
import io.rdmakafka.connect.record.PlainOptions;
import io.rdmakafka.connect.record.RecordFields;
import io.rdmakafka.connect.record.RecordHeader;
import io.rdmakafka.connect.record.RecordKey;
import io.rdmakafka.connect.record.SizeLimit;
import io.rdmakafka.connect.record.StreamOptions;
import io.rdmakafka.protocol.Frame;
import io.rdmakafka.protocol.Placement;
import io.rdmakafka.protocol.Records;
import io.rdmakafka.protocol.Secret;
import io.rdmakafka.protocol.Text;
import io.rdmakafka.protocol.receiving.SessionOptions;
import io.rdmakafka.transport.TransportKind;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** A connector's settings, typed. {@link Definition} says what each means. */
public final class Settings {
  private static final int DEFAULT_MAX_RECORD_BYTES = 1 << 20;
  private static final long DEFAULT_INFLIGHT_BYTES = 128 << 20;

  private final ParsedConfig values;
  private final ConnectSettings connect;

  /** Checks each setting alone, but not for {@link Conflicts}. */
  public Settings(Map<String, String> properties) {
    values = new ParsedConfig(properties);
    connect = new ConnectSettings(properties);
  }

  /** Throws a {@link ConfigException} for a setting that is wrong, alone or beside another. */
  public static Settings of(Map<String, String> properties) {
    Map<String, String> conflicts = Conflicts.in(properties);
    if (!conflicts.isEmpty()) {
      throw new ConfigException(String.join(" ", conflicts.values()));
    }
    return new Settings(properties);
  }

  public PayloadSettings payload() {
    return new PayloadSettings(values, connect);
  }

  public TopicSettings topics() {
    return new TopicSettings(this, connect);
  }

  public JournalSettings journal() {
    return new JournalSettings(values, connect);
  }

  public DeviceSettings devices() {
    return new DeviceSettings(values);
  }

  public ReceiverOptions receiver(int task, int tasks) {
    Duration keepalive = millis(Definition.KEEPALIVE_TIMEOUT_MS);
    return new ReceiverOptions(
        connectorName(),
        new ReceiverOptions.Listen(
            transport(),
            listenAddress(),
            listenPort() + task,
            millis(Definition.LISTEN_WAIT_MS),
            Duration.ofNanos(Math.round(values.getDouble(Definition.RNR_DELAY_MS) * 1e6)),
            values.getInt(Definition.TRAFFIC_CLASS)),
        new ReceiverOptions.Memory(
            new PoolLayout(bufferCount(), maxConnections()),
            bufferSize(),
            readBufferBytes(),
            repostOn() == RepostOn.RECORD_COMMIT),
        new AccessRules(allowedSenders(), takes(SenderKind.PLAIN), takes(SenderKind.STREAM)),
        new ConnectionOptions(
            keepalive,
            millis(Definition.HANDSHAKE_TIMEOUT_MS),
            millis(Definition.ACK_TIMEOUT_MS),
            transport() == TransportKind.VERBS && !keepalive.isZero()),
        new SessionOptions(
            Text.clip(connectorName(), Frame.MAX_NAME_BYTES),
            new Placement(tasks, listenPort()),
            task,
            bufferSize(),
            recordLimit().bytes(),
            secret(),
            toleratesErrors()),
        devices().optionsOf(task, tasks, allowedSenders()),
        devices().controlOf(task, allowedSenders(), secret()),
        journal().optionsOf(connectorName(), task),
        millis(Definition.HOLD_MS));
  }

  public PlainOptions plainRecords() {
    PayloadSettings payload = payload();
    return new PlainOptions(payload.topics(), payload.splitter(), recordFields());
  }

  public StreamOptions streamRecords() {
    return new StreamOptions(
        topic(),
        allowedTopics(),
        allowedPartitions(),
        recordLimit(),
        values.getLong(PayloadDefinition.TIMESTAMP_MIN),
        values.getLong(Definition.MAX_TIMESTAMP_AHEAD_MS),
        recordFields(),
        toleratesErrors(),
        new Transforms(connect).mayFilter());
  }

  /** Without devices, or with connections, every task that is allowed has work. */
  public int usefulTasks(int allowed) {
    return takesConnections() ? allowed : Math.min(allowed, devices().specs().size());
  }

  public String topic() {
    return values.getString(Definition.TOPIC);
  }

  public RecordKey key() {
    return values.choice(RecordKey.class, Definition.RECORD_KEY);
  }

  private RecordFields recordFields() {
    boolean hasParts = payload().avro().encoding() == AvroEncoding.CONTAINER;
    List<RecordHeader> headers =
        values.getList(Definition.RECORD_HEADERS).stream()
            .map(word -> Choice.parse(RecordHeader.class, word))
            // A container's records share one sequence, so that alone would make them look like
            // repeats.
            .flatMap(
                header ->
                    header == RecordHeader.SEQUENCE && hasParts
                        ? Stream.of(header, RecordHeader.PART)
                        : Stream.of(header))
            .distinct()
            .toList();
    return new RecordFields(
        key(), headers, connect.inputOf("key.converter"), connect.inputOf("header.converter"));
  }

  public TransportKind transport() {
    return values.choice(TransportKind.class, Definition.TRANSPORT);
  }

  public AddressPattern listenAddress() {
    return AddressPattern.parse(values.text(Definition.LISTEN_ADDRESS));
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

  public RepostOn repostOn() {
    return values.choice(RepostOn.class, Definition.REPOST_ON);
  }

  public int maxInflightRecords() {
    return values.getInt(Definition.MAX_INFLIGHT_RECORDS);
  }

  public long maxInflightBytes() {
    return Objects.requireNonNullElse(
        values.getLong(Definition.MAX_INFLIGHT_BYTES),
        Math.max(DEFAULT_INFLIGHT_BYTES, poolBytes() + readBufferBytes()));
  }

  public String connectorName() {
    return Objects.requireNonNullElse(connect.properties().get("name"), "");
  }

  /** Tells whether senders of this kind may connect. */
  public boolean takes(SenderKind kind) {
    return values.getList(Definition.SENDER_KINDS).stream().anyMatch(kind.name()::equalsIgnoreCase)
        && (kind == SenderKind.PLAIN ? secret() == null : bufferSize() >= Frame.MIN_BUFFER_BYTES);
  }

  public Predicate<InetAddress> allowedSenders() {
    List<AddressPattern.Block> blocks =
        values.getList(Definition.ALLOWED_SENDERS).stream()
            .map(AddressPattern::parseBlock)
            .toList();
    return peer -> blocks.isEmpty() || blocks.stream().anyMatch(block -> block.contains(peer));
  }

  public @Nullable Secret secret() {
    Password secret = values.getPassword(Definition.SECRET);
    return secret == null ? null : new Secret(secret.value());
  }

  /** The lowest of the limits on a stream's record. */
  public SizeLimit recordLimit() {
    int own =
        Objects.requireNonNullElse(
            chosenRecordBytes(), Math.max(DEFAULT_MAX_RECORD_BYTES, bufferSize()));
    return Stream.concat(
            Stream.of(new SizeLimit(own, Definition.MAX_RECORD_BYTES + "=" + own)),
            KafkaLimit.all(connect).stream().map(KafkaLimit::onRecords))
        .min(Comparator.comparingInt(SizeLimit::bytes))
        .orElseThrow();
  }

  public int readBufferBytes() {
    return Objects.requireNonNullElse(
        values.getInt(Definition.READ_BUFFER_BYTES),
        (int) Math.max(recordLimit().bytes() + Records.HEADER_BYTES, poolBytes() / 4));
  }

  public List<String> allowedTopics() {
    return values.getList(Definition.ALLOWED_TOPICS);
  }

  public int allowedPartitions() {
    return values.getInt(Definition.ALLOWED_PARTITIONS);
  }

  public boolean toleratesErrors() {
    return connect.toleratesErrors();
  }

  public boolean supportsExactlyOnce() {
    return !takesWhatCannotReplay() && !toleratesErrors();
  }

  /** Tells whether a setting differs from its default. */
  boolean has(String name) {
    return values.has(name);
  }

  boolean hasDevices() {
    return !devices().specs().isEmpty();
  }

  boolean takesConnections() {
    return takes(SenderKind.PLAIN) || takes(SenderKind.STREAM);
  }

  public boolean takesWhatCannotReplay() {
    return takes(SenderKind.PLAIN) || hasDevices();
  }

  boolean makesKeys() {
    return key() == RecordKey.ENDPOINT ? hasDevices() : key() != RecordKey.NONE;
  }

  long tasks() {
    return Math.max(1, connect.number("tasks.max").orElse(1));
  }

  int devicesInATask() {
    return (int) ((devices().specs().size() + tasks() - 1) / tasks());
  }

  private Duration millis(String name) {
    return Duration.ofMillis(values.getInt(name));
  }

  @Nullable Integer chosenRecordBytes() {
    return values.getInt(Definition.MAX_RECORD_BYTES);
  }

  public int bufferCount() {
    return values.getInt(Definition.BUFFER_COUNT);
  }

  int maxConnections() {
    Integer chosen = values.getInt(Definition.MAX_CONNECTIONS);
    int senders = takesConnections() ? PoolLayout.defaultMaxConnections(bufferCount()) : 0;
    return chosen != null
        ? chosen
        : Math.max(1, Math.min(bufferCount(), senders + devicesInATask()));
  }
}
