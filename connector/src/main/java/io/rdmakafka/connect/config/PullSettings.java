package io.rdmakafka.connect.config;

import static io.rdmakafka.connect.config.Validators.eachParsedBy;
import static io.rdmakafka.connect.config.ValueSpec.integer;
import static io.rdmakafka.connect.config.ValueSpec.list;
import static io.rdmakafka.connect.config.ValueSpec.text;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;

import io.rdmakafka.connect.device.EndpointSpec;
import io.rdmakafka.connect.device.PullOptions;
import io.rdmakafka.connect.device.format.NumberField;
import io.rdmakafka.transport.EndpointDetails;
import io.rdmakafka.transport.HostAndPort;
import io.rdmakafka.transport.TransportKind;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;

/** The settings for passive devices that a task READs, and their conflicts. */
final class PullSettings {
  static final String FROM = "rdma.pull.from";
  static final String BYTES = "rdma.pull.bytes";
  static final String ADDRESS = "rdma.pull.address";
  static final String KEY = "rdma.pull.key";
  static final String TIMEOUT_MS = "rdma.pull.timeout.ms";
  static final String INTERVAL_MS = "rdma.pull.interval.ms";

  private PullSettings() {}

  static void addTo(Definition to) {
    to.group("Pulling");
    to.define(FROM, "Device", MEDIUM, list(eachParsedBy(HostAndPort::parse, "`HOST:PORT`")))
        .doc(
            """
            On `verbs`, a device that never sends. A task connects to it through rdma_cm, and READs \
            frame after frame. Several, separated by commas, share the settings below, and each \
            belongs to one task.\
            """);
    to.define(BYTES, "Frame size", MEDIUM, integer(null, 1))
        .doc("The length of a frame, which is one message. It must fit `rdma.buffer.size`.");
    to.define(
            ADDRESS,
            "Remote address",
            MEDIUM,
            text(
                "",
                eachParsedBy(
                    text -> parse(text, Long.SIZE),
                    "a number, or a field such as `private+0:be64`")))
        .doc(
            """
            Where in the device's memory each frame begins: a decimal or `0x` hexadecimal number, or \
            the field of the accept's private data in which the device gives it.\
            """);
    to.define(
            KEY,
            "Remote key",
            MEDIUM,
            text(
                "",
                eachParsedBy(
                    text -> parse(text, Integer.SIZE),
                    "a number, or a field such as `private+8:le32`")))
        .doc("The key of that memory, written in the same way.");
    to.define(TIMEOUT_MS, "READ timeout", LOW, integer(8000, 1, 3_600_000))
        .doc(
            """
            How long the device may hold a READ. The connection then ends, and the task connects \
            again. A stop waits half as long for all outstanding READs.\
            """);
    to.define(INTERVAL_MS, "Interval", LOW, integer(0, 0))
        .doc(
            """
            For memory that is a snapshot, the time from one frame to the next. The card may then \
            repeat a READ. 0 is for a FIFO, which is read as fast as Kafka commits, and never twice.\
            """);
  }

  /** A config that lacks a part still gets its specs, so that its other conflicts are found. */
  static List<EndpointSpec> specs(ParsedConfig values) {
    return values.getList(FROM).stream()
        .map(
            device ->
                new PullOptions(
                    HostAndPort.parse(device),
                    Objects.requireNonNullElse(values.getInt(BYTES), 1),
                    parse(values.text(ADDRESS), Long.SIZE),
                    parse(values.text(KEY), Integer.SIZE),
                    Duration.ofMillis(values.getInt(TIMEOUT_MS)),
                    Duration.ofMillis(values.getInt(INTERVAL_MS))))
        .map(EndpointSpec::ofPull)
        .toList();
  }

  static void check(Settings settings, BiConsumer<String, String> report) {
    Conflicts.onlyIf(
        settings,
        report,
        settings.transport() == TransportKind.VERBS,
        Definition.TRANSPORT + "=verbs",
        FROM);
    Conflicts.onlyIf(
        settings, report, settings.has(FROM), FROM, BYTES, ADDRESS, KEY, TIMEOUT_MS, INTERVAL_MS);
    for (String needed : List.of(BYTES, ADDRESS, KEY)) {
      if (settings.has(FROM) && !settings.has(needed)) {
        report.accept(needed, FROM + " needs " + needed + ".");
      }
    }
    settings.devices().specs().stream()
        .map(EndpointSpec::pull)
        .filter(Objects::nonNull)
        .mapToInt(PullOptions::frameBytes)
        .filter(bytes -> bytes > settings.bufferSize())
        .findFirst()
        .ifPresent(
            bytes ->
                report.accept(
                    Definition.BUFFER_SIZE,
                    "Each frame is read into one buffer, and rdma.pull.bytes is %d, but rdma.buffer.size is %d. Raise it to that."
                        .formatted(bytes, settings.bufferSize())));
  }

  private static PullOptions.Value parse(String text, int bits) {
    if (text.isEmpty()) {
      return new PullOptions.Value(0, null);
    } else if (text.matches("0[xX]\\p{XDigit}{1,32}|0|[1-9]\\d{0,31}")) {
      BigInteger number =
          text.matches("0[xX].*") ? new BigInteger(text.substring(2), 16) : new BigInteger(text);
      if (number.bitLength() <= bits) {
        return new PullOptions.Value(number.longValue(), null);
      }
    } else if (text.matches("(?i)private\\+\\d{1,3}:(u8|[bl]e(16|24|32|40|48|56|64))")) {
      NumberField field = NumberField.parse(text);
      if (field.bits() <= bits && field.end() <= EndpointDetails.REPLY_BYTES) {
        return new PullOptions.Value(0, field);
      }
    }
    throw new IllegalArgumentException(
        "Give up to %1$d bits: a decimal number, a hexadecimal one after 0x, or a field within the accept's %2$d bytes, such as private+0:be%1$d or private+8:le%1$d."
            .formatted(bits, EndpointDetails.REPLY_BYTES));
  }
}
