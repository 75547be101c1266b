package io.rdmakafka.connect.config;

import static io.rdmakafka.connect.config.Validators.TOPIC_NAME;
import static io.rdmakafka.connect.config.Validators.rule;
import static io.rdmakafka.connect.config.ValueSpec.integer;
import static io.rdmakafka.connect.config.ValueSpec.list;
import static io.rdmakafka.connect.config.ValueSpec.oneOf;
import static io.rdmakafka.connect.config.ValueSpec.text;
import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;
import static org.apache.kafka.common.config.ConfigDef.Type.DOUBLE;
import static org.apache.kafka.common.config.ConfigDef.Type.INT;
import static org.apache.kafka.common.config.ConfigDef.Type.LIST;
import static org.apache.kafka.common.config.ConfigDef.Type.LONG;
import static org.apache.kafka.common.config.ConfigDef.Type.PASSWORD;

import io.rdmakafka.connect.commit.RepostOn;
import io.rdmakafka.connect.net.AddressPattern;
import io.rdmakafka.connect.record.RecordHeader;
import io.rdmakafka.connect.record.RecordKey;
import io.rdmakafka.transport.TransportKind;
import io.rdmakafka.transport.TransportOptions;
import java.util.List;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.types.Password;

/** The settings' names, defaults and documentation. docs/settings.md is generated from here. */
public final class Definition {
  public static final String TOPIC = "topic";
  static final String RECORD_KEY = "record.key";
  static final String RECORD_HEADERS = "record.headers";
  public static final String TRANSPORT = "rdma.transport";
  static final String LISTEN_ADDRESS = "rdma.listen.address";
  static final String LISTEN_PORT = "rdma.listen.port";
  static final String BUFFER_COUNT = "rdma.buffer.count";
  static final String BUFFER_SIZE = "rdma.buffer.size";
  static final String REPOST_ON = "rdma.repost.on";
  static final String MAX_CONNECTIONS = "rdma.max.connections";
  static final String MAX_INFLIGHT_RECORDS = "rdma.max.inflight.records";
  static final String MAX_INFLIGHT_BYTES = "rdma.max.inflight.bytes";
  static final String SENDER_KINDS = "rdma.sender.kinds";
  static final String ALLOWED_SENDERS = "rdma.allowed.senders";
  static final String SECRET = "rdma.secret";
  static final String MAX_RECORD_BYTES = "rdma.max.record.bytes";
  static final String READ_BUFFER_BYTES = "rdma.read.buffer.bytes";
  static final String ALLOWED_TOPICS = "rdma.allowed.topics";
  static final String ALLOWED_PARTITIONS = "rdma.allowed.partitions";
  static final String MAX_TIMESTAMP_AHEAD_MS = "rdma.max.timestamp.ahead.ms";
  static final String HANDSHAKE_TIMEOUT_MS = "rdma.handshake.timeout.ms";
  static final String KEEPALIVE_TIMEOUT_MS = "rdma.keepalive.timeout.ms";
  static final String LISTEN_WAIT_MS = "rdma.listen.wait.ms";
  static final String RNR_DELAY_MS = "rdma.rnr.delay.ms";
  static final String ACK_TIMEOUT_MS = "rdma.ack.timeout.ms";
  static final String TRAFFIC_CLASS = "rdma.traffic.class";
  static final String JOURNAL_DIR = "rdma.journal.dir";
  static final String HOLD_MS = "rdma.hold.ms";

  private final ConfigDef definition = new ConfigDef();
  private String group = "";
  private int order;

  private Definition() {}

  public static ConfigDef create() {
    Definition settings = new Definition();
    settings.records();
    settings.listening();
    settings.access();
    settings.pool();
    settings.restarts();
    settings.streams();
    settings.timeouts();
    PayloadDefinition.addTo(settings);
    DeviceDefinition.addTo(settings);
    return settings.definition;
  }

  private void records() {
    group("Records");
    define(
            TOPIC,
            "Topic",
            HIGH,
            text(ConfigDef.NO_DEFAULT_VALUE, rule(TOPIC_NAME, Validators::isTopic)))
        .doc("The topic that gets the records.");
    define(RECORD_KEY, "Key", MEDIUM, oneOf(RecordKey.ENDPOINT))
        .doc(
            """
            The record's key. Kafka keeps order only within a partition, so on a topic of several, \
            set this to keep a sender's records in order. `sender` is its IP address, and survives a \
            reconnect. `connection` is its address and port, and spreads the senders of one host. \
            `immediate` is the message's immediate as an unsigned number, or null if it had none. \
            `stream` is the stream's id, or null for a plain sender. `endpoint` is the name of a \
            device's endpoint or group, and gives other senders no key. A key that a stream's record \
            brings takes the place of this one.\
            """);
    define(RECORD_HEADERS, "Headers", MEDIUM, list(Choice.of(RecordHeader.values())))
        .doc(
            """
            The headers to add, separated by commas. `sender` adds `rdma.sender`, the IP address. \
            `connection` adds `rdma.connection`, the address and port. \
            `immediate` adds `rdma.immediate`, unsigned, where the message had one. \
            `receive-time` adds `rdma.receive.time.us`, microseconds since 1970 by the worker's \
            clock. For streams, `stream` adds `rdma.stream`, the id, and `sequence` adds \
            `rdma.sequence`, the record's number. For devices, `endpoint` adds `rdma.endpoint`, the \
            name. For plain senders and devices, `id` adds `rdma.id`, a text that only the repeats of \
            one record share. `part` adds `rdma.part`, which numbers the records of one Avro container \
            from 0. Headers slow small records down noticeably.\
            """);
  }

  private void listening() {
    group("Listening");
    define(TRANSPORT, "Transport", HIGH, oneOf(TransportKind.VERBS))
        .doc(
            """
            `verbs` uses an RDMA device through rdma-core. `fabric` uses libfabric over TCP, for \
            hosts with no device. Senders must use the same one.\
            """);
    define(LISTEN_ADDRESS, "Address", HIGH, text("", Validators.ADDRESS))
        .doc(
            """
            Where to listen, resolved on the worker that runs the task. By default, that worker's \
            only usable address. If it has several, `verbs` fails and lists them, and `fabric` takes \
            loopback. Where several match, others come before loopback, and IPv4 before IPv6. \
            `fabric` also takes `0.0.0.0`.\
            """);
    define(LISTEN_PORT, "Port", HIGH, integer(7471, 1, 65535))
        .doc("The port of task 0. Task i listens on this plus i.");
  }

  private void access() {
    group("Access");
    define(
            SENDER_KINDS,
            "Kinds of sender",
            MEDIUM,
            new ValueSpec(LIST, "plain,stream", Choice.of(SenderKind.values())))
        .doc(
            """
            The kinds of sender that may connect. Exactly-once support needs `stream` alone, since \
            plain senders cannot replay. A connector for devices alone can leave it empty.\
            """);
    define(
            ALLOWED_SENDERS,
            "Allowed senders",
            HIGH,
            list(
                Validators.eachParsedBy(
                    AddressPattern::parseBlock, "IP addresses and CIDR blocks")))
        .doc(
            """
            Who may connect, separated by commas. Others are refused before they are accepted. \
            It also covers devices, and those who use the control port. By default, anyone who can \
            reach a port.\
            """);
    define(
            SECRET,
            "Secret",
            HIGH,
            new ValueSpec(
                PASSWORD,
                null,
                rule(
                    "any text that is not empty",
                    value -> !(value instanceof Password secret && secret.value().isEmpty()))))
        .doc(
            """
            What a stream sender, or a user of the control port, must prove that it knows. It is never \
            sent. Setting it refuses plain senders, but not devices. It does not encrypt the traffic, so make it long and random.\
            """);
  }

  private void streams() {
    group("Streams");
    define(MAX_RECORD_BYTES, "Largest record", MEDIUM, integer(null, 1, 1 << 30))
        .doc(
            """
            The most bytes in a stream's record: its value, key and headers. A larger one is refused \
            alone, as is one that the producer could not send. By default 1 MiB, or the buffer size if \
            that is more. Raise `producer.override.max.request.size`, \
            `producer.override.buffer.memory` and the topic's `max.message.bytes` with it: validation \
            refuses a value that the producer could not send.\
            """);
    define(READ_BUFFER_BYTES, "Memory for large records", LOW, integer(null, 1))
        .doc(
            """
            Where a task keeps the records that are larger than a buffer, from their READ until they \
            are settled. Pinned on `verbs`. By default a quarter of the pool, or the largest record if \
            that is more.\
            """);
    define(
            ALLOWED_TOPICS,
            "Allowed topics",
            MEDIUM,
            list(
                rule(
                    "names of " + TOPIC_NAME,
                    value ->
                        value instanceof List<?> names
                            && names.stream().allMatch(Validators::isTopic))))
        .doc(
            """
            The topics, beside `topic`, that a record may name. One that names another is refused, \
            and so is one for a topic that does not exist and would not be created.\
            """);
    define(ALLOWED_PARTITIONS, "Allowed partitions", LOW, integer(0, 0))
        .doc(
            """
            A record may name a partition below this number. It is refused for any other, and for one \
            that its topic does not have.\
            """);
    define(
            MAX_TIMESTAMP_AHEAD_MS,
            "Timestamps ahead",
            LOW,
            new ValueSpec(LONG, 3_000_000L, Validators.atLeast(0)))
        .doc(
            """
            How far a record's own timestamp may lie ahead of the worker's clock; beyond that, it is \
            refused. The topic's `message.timestamp.after.max.ms` applies too, which is an hour from \
            Kafka 4.0.\
            """);
  }

  private void pool() {
    group("Pool");
    define(BUFFER_COUNT, "Buffers", HIGH, integer(512, 1, 1 << 18))
        .doc(
            """
            The receive buffers of one task. Together they hold all that waits for Kafka. \
            On `verbs` they are pinned in memory. A task's pool must stay below 2 GiB.\
            """);
    define(BUFFER_SIZE, "Buffer size", HIGH, integer(68 * 1024, 1))
        .doc(
            """
            The bytes in one buffer, and so the largest plain message; a larger one ends its \
            connection. Streams need 40 or more, and their records may be larger than a buffer.\
            """);
    define(REPOST_ON, "Repost on", MEDIUM, oneOf(RepostOn.RECORD_COMMIT))
        .doc(
            """
            When a message gives up its room in the pool. `record-commit`: once the broker has its record. \
            `offset-commit`: once Connect has also stored the record's offset. Each message then keeps a \
            whole buffer, and at most one pool of them moves in each `offset.flush.interval.ms` of the worker.\
            """);
    define(MAX_CONNECTIONS, "Connections", MEDIUM, integer(null, 1, 32768))
        .doc(
            """
            The most senders connected to one task; further ones are refused. Each needs a buffer of \
            its own. By default a quarter of the buffers, but no more than 64, and no fewer than 4 \
            if there are as many buffers. Each endpoint, multicast group and UDP port counts as one, \
            and is added to the default.\
            """);
    define(MAX_INFLIGHT_RECORDS, "Records in flight", LOW, integer(100_000, 1))
        .doc(
            """
            The most records of one task that Connect keeps on the heap: those that Kafka has not yet \
            committed, and the later ones of the same stream, or of plain senders, behind them.\
            """);
    define(
            MAX_INFLIGHT_BYTES,
            "Heap in flight",
            LOW,
            new ValueSpec(LONG, null, Validators.orUnset(Validators.atLeast(1))))
        .doc(
            """
            About how much heap the values of those records may take. Decoded ones are many times \
            their payloads. By default 128 MiB, or the pool and the memory for large records if that is more.\
            """);
  }

  private void restarts() {
    group("Restarts");
    define(
            JOURNAL_DIR,
            "Journal folder",
            MEDIUM,
            ValueSpec.optionalText(
                rule(
                    "an absolute path, or none",
                    value -> value instanceof String text && text.matches("(?i)none|/[^\\x00]*|"))))
        .doc(
            """
            Where a task keeps the messages of plain senders and devices until Kafka has them, in a \
            file of about the pool's size. Only the worker's user may own it. By default the worker's \
            environment variable `RDMA_KAFKA_JOURNAL_DIR`, or else `/var/tmp/kafka-connect-rdma-UID`, \
            with that user's id. `none` turns the journal off, and a task that is not restarted \
            in place then loses them.\
            """);
    define(HOLD_MS, "Hold", MEDIUM, integer(300_000, 0))
        .doc(
            """
            How long plain senders and devices stay connected after their task has stopped or failed, \
            for a restart on the same worker. The port and the pool stay in use for that time, unless \
            another task needs the port. 0 disconnects them at once.\
            """);
  }

  private void timeouts() {
    group("Timeouts");
    define(
            KEEPALIVE_TIMEOUT_MS,
            "Keepalive timeout",
            MEDIUM,
            new ValueSpec(
                INT,
                30_000,
                rule(
                    "0, or 2000 and more",
                    value -> value instanceof Integer n && (n == 0 || n >= 2000))))
        .doc(
            """
            About how long a sender's host may answer nothing before its connection is dropped and \
            its buffers freed. The card or kernel answers, so an idle program stays connected. \
            A READ of a large record may stand still for as long. \
            0 turns it off, for a sender that must not be transmitted to.\
            """);
    define(HANDSHAKE_TIMEOUT_MS, "Handshake timeout", LOW, integer(10_000, 1))
        .doc(
            """
            How long a stream sender may take from connecting until it is let in. That includes a read \
            of its offset, and on a takeover the wait for its predecessor's records. It then tries \
            again. On `fabric`, it also ends a TCP connection that sends no connection request.\
            """);
    define(LISTEN_WAIT_MS, "Wait for the port", LOW, integer(10_000, 0, 60_000))
        .doc(
            "How long a starting task waits for a taken port, which its predecessor may still"
                + " hold.");
    define(
            RNR_DELAY_MS,
            "Retry delay",
            LOW,
            new ValueSpec(
                DOUBLE,
                0.64,
                rule(
                    "0.01 to 655", value -> value instanceof Double ms && ms >= 0.01 && ms <= 655)))
        .doc(
            """
            On `verbs`, how long a sender that finds no buffer waits before its card tries again. \
            Rounded up to a value that the card can express.\
            """);
    define(ACK_TIMEOUT_MS, "ACK timeout", LOW, integer(0, 0))
        .doc(
            """
            On `verbs`, how long our card waits for an acknowledgement before it sends a READ, an \
            ack or a keepalive again. Set it above the round trip of a long link. Rounded up \
            to a value that the card can express. 0 takes the route's value.\
            """);
    define(TRAFFIC_CLASS, "Traffic class", LOW, integer(0, 0, TransportOptions.MAX_TRAFFIC_CLASS))
        .doc(
            """
            On `verbs`, the traffic class of the packets that the connector sends: four times the \
            DSCP, plus the ECN bits. A lossless RoCE network names one, often 106. Senders need it \
            too, since each end marks its own packets. 0 answers each sender in its own class.\
            """);
  }

  void group(String name) {
    group = name;
  }

  /** A setting that lacks only its documentation. */
  interface Undocumented {
    void doc(String documentation);
  }

  Undocumented define(String name, String title, Importance importance, ValueSpec value) {
    return documentation ->
        definition.define(
            name,
            value.type(),
            value.byDefault(),
            value.validator(),
            importance,
            documentation,
            group,
            ++order,
            ConfigDef.Width.MEDIUM,
            title,
            value.validator() instanceof Choice choice ? choice : null);
  }
}
