package io.rdmakafka.connect.config;

import static io.rdmakafka.connect.config.DeviceDefinition.CHECKSUM;
import static io.rdmakafka.connect.config.DeviceDefinition.CHECKSUM_FIELD;
import static io.rdmakafka.connect.config.DeviceDefinition.CONTROL_ADDRESS;
import static io.rdmakafka.connect.config.DeviceDefinition.CONTROL_PORT;
import static io.rdmakafka.connect.config.DeviceDefinition.ENDPOINTS;
import static io.rdmakafka.connect.config.DeviceDefinition.ENDPOINT_TYPE;
import static io.rdmakafka.connect.config.DeviceDefinition.FRAME_LENGTH;
import static io.rdmakafka.connect.config.DeviceDefinition.MULTICAST_GROUP;
import static io.rdmakafka.connect.config.DeviceDefinition.QKEY;
import static io.rdmakafka.connect.config.DeviceDefinition.RAW_PORTS;
import static io.rdmakafka.connect.config.DeviceDefinition.RING_SLOTS;
import static io.rdmakafka.connect.config.DeviceDefinition.SEQUENCE_FIELD;
import static io.rdmakafka.connect.config.DeviceDefinition.SLOT_BYTES;
import static io.rdmakafka.connect.config.DeviceDefinition.SLOT_FIELD;
import static io.rdmakafka.connect.config.DeviceDefinition.TRAILER_BYTES;

import io.rdmakafka.connect.control.ControlOptions;
import io.rdmakafka.connect.device.DeviceOptions;
import io.rdmakafka.connect.device.EndpointSpec;
import io.rdmakafka.connect.device.format.Checksum;
import io.rdmakafka.connect.device.format.FrameLength;
import io.rdmakafka.connect.device.format.NumberField;
import io.rdmakafka.connect.device.format.RingLayout;
import io.rdmakafka.connect.net.AddressPattern;
import io.rdmakafka.protocol.Secret;
import io.rdmakafka.transport.InletOptions;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The settings for devices, typed. {@link DeviceDefinition} says what each means. */
public final class DeviceSettings {
  static final String NAME = "up to 64 letters, digits, underscores and hyphens";

  private final ParsedConfig values;

  DeviceSettings(ParsedConfig values) {
    this.values = values;
  }

  /** Those of the whole connector. */
  public List<EndpointSpec> specs() {
    List<EndpointSpec> specs = new ArrayList<>();
    RingLayout ring = ring();
    values
        .getList(ENDPOINTS)
        .forEach(name -> specs.add(EndpointSpec.ofQueuePair(name, type(), ring)));
    values.getList(MULTICAST_GROUP).forEach(ip -> specs.add(EndpointSpec.ofGroup(parseGroup(ip))));
    values.getList(RAW_PORTS).forEach(port -> specs.add(EndpointSpec.ofRawPort(parsePort(port))));
    specs.addAll(UdpSettings.specs(values));
    specs.addAll(RdmSettings.specs(values));
    specs.addAll(PullSettings.specs(values));
    return specs;
  }

  /** Each belongs to exactly one task. */
  public List<EndpointSpec> specsOf(int task, int tasks) {
    List<EndpointSpec> all = specs();
    return IntStream.range(0, all.size())
        .filter(i -> i % tasks == task)
        .mapToObj(all::get)
        .toList();
  }

  DeviceOptions optionsOf(int task, int tasks, Predicate<InetAddress> allowed) {
    return new DeviceOptions(
        specsOf(task, tasks),
        parseQkey(values.getString(QKEY)),
        socketBytes(),
        field(SEQUENCE_FIELD),
        allowed);
  }

  /** How much the kernel is asked to queue for each UDP port. */
  public int socketBytes() {
    return UdpSettings.socketBytes(values);
  }

  /** Null if the control port is off. */
  @Nullable ControlOptions controlOf(
      int task, Predicate<InetAddress> allowed, @Nullable Secret secret) {
    Integer first = controlPort();
    return first == null
        ? null
        : new ControlOptions(controlAddress(), first + task, allowed, secret);
  }

  public @Nullable Integer controlPort() {
    return values.getInt(CONTROL_PORT);
  }

  public AddressPattern controlAddress() {
    return AddressPattern.parse(values.text(CONTROL_ADDRESS));
  }

  InletOptions.Type type() {
    return values.choice(InletOptions.Type.class, ENDPOINT_TYPE);
  }

  Checksum checksum() {
    return values.choice(Checksum.class, CHECKSUM);
  }

  /** Tells whether a device that cannot be slowed writes frames that have no checksum. */
  boolean hasUncheckedRing() {
    return type() == InletOptions.Type.UC && ring() != null && field(CHECKSUM_FIELD) == null;
  }

  @Nullable RingLayout ring() {
    Integer slots = values.getInt(RING_SLOTS);
    if (slots == null) {
      return null;
    }
    int trailer = values.getInt(TRAILER_BYTES);
    long byDefault = (long) values.getInt(Definition.BUFFER_SIZE) + trailer;
    return new RingLayout(
        slots,
        Objects.requireNonNullElse(
            values.getInt(SLOT_BYTES), (int) Math.min(byDefault, Integer.MAX_VALUE)),
        trailer,
        field(SLOT_FIELD),
        FrameLength.parse(values.getString(FRAME_LENGTH)),
        field(CHECKSUM_FIELD),
        checksum(),
        field(SEQUENCE_FIELD));
  }

  static @Nullable NumberField parseField(String text) {
    NumberField field = text.isEmpty() ? null : NumberField.parse(text);
    if (field != null && field.place() == NumberField.Place.PRIVATE) {
      throw new IllegalArgumentException(
          "Only rdma.pull.address and rdma.pull.key can be in the private data.");
    }
    return field;
  }

  static String parseName(String text) {
    if (!text.matches("[\\w-]{1,64}")) {
      throw new IllegalArgumentException("A name has " + NAME + ".");
    }
    return text;
  }

  static InetAddress parseGroup(String text) {
    InetAddress group = AddressPattern.parseIp(text);
    if (!group.isMulticastAddress()) {
      throw new IllegalArgumentException("Give a multicast address, such as 239.1.2.3.");
    }
    return group;
  }

  static int parsePort(String text) {
    if (!text.matches("[1-9]\\d{0,4}") || Integer.parseInt(text) > 65535) {
      throw new IllegalArgumentException("A port is from 1 to 65535.");
    }
    return Integer.parseInt(text);
  }

  /** Keys with the highest bit set are kept for privileged programs. */
  static int parseQkey(String text) {
    if (!text.matches("0[xX]\\p{XDigit}{1,8}|0|[1-9]\\d{0,9}")
        || Long.decode(text) > Integer.MAX_VALUE) {
      throw new IllegalArgumentException("Give a number from 0 to 0x7fffffff.");
    }
    return Integer.decode(text);
  }

  @Nullable NumberField field(String name) {
    return parseField(values.text(name));
  }
}
