package io.rdmakafka.connect.config;

import static io.rdmakafka.connect.config.Definition.BUFFER_SIZE;
import static io.rdmakafka.connect.config.Definition.MAX_CONNECTIONS;
import static io.rdmakafka.connect.config.Definition.TRANSPORT;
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

import io.rdmakafka.connect.device.EndpointSpec;
import io.rdmakafka.connect.device.format.Checksum;
import io.rdmakafka.connect.device.format.FrameLength;
import io.rdmakafka.connect.device.format.NumberField;
import io.rdmakafka.connect.device.format.RingLayout;
import io.rdmakafka.connect.device.format.RoutingHeader;
import io.rdmakafka.connect.device.format.UdpPacket;
import io.rdmakafka.transport.InletOptions;
import io.rdmakafka.transport.TransportKind;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The {@link Conflicts} among the settings for devices. */
final class DeviceConflicts {
  /** A transport has room for 64 regions, and each ring is one. */
  private static final int MOST_IN_A_TASK = 48;

  private final Settings settings;
  private final DeviceSettings devices;
  private final List<EndpointSpec> specs;
  private final BiConsumer<String, String> report;

  DeviceConflicts(Settings settings, BiConsumer<String, String> report) {
    this.settings = settings;
    this.devices = settings.devices();
    this.specs = devices.specs();
    this.report = report;
  }

  void check() {
    checkUse();
    RdmSettings.check(settings, report);
    PullSettings.check(settings, report);
    if (!specs.isEmpty()) {
      checkPlacement();
      checkDatagrams(InletOptions.Type.UD, RoutingHeader.LARGEST_PACKET);
      checkDatagrams(InletOptions.Type.RAW, UdpPacket.LARGEST_PACKET);
      checkSequence(devices.field(SEQUENCE_FIELD));
    }
    RingLayout ring = devices.ring();
    if (ring != null) {
      checkSizes(ring);
      checkFields(ring);
    }
  }

  private void checkUse() {
    boolean verbs = settings.transport() == TransportKind.VERBS;
    onlyIf(verbs, TRANSPORT + "=verbs", ENDPOINTS, MULTICAST_GROUP, RAW_PORTS);
    onlyIf(settings.has(CONTROL_PORT), CONTROL_PORT, ENDPOINTS, CONTROL_ADDRESS);
    onlyIf(settings.has(ENDPOINTS), ENDPOINTS, ENDPOINT_TYPE, RING_SLOTS);
    onlyIf(
        !specs.isEmpty(),
        "rdma.endpoints, rdma.multicast.group, rdma.udp.ports or another kind of endpoint",
        CONTROL_PORT,
        SEQUENCE_FIELD);
    onlyIf(has(InletOptions.Type.UD), ENDPOINT_TYPE + "=ud or " + MULTICAST_GROUP, QKEY);
    onlyIf(devices.type() != InletOptions.Type.UD, ENDPOINT_TYPE + "=rc or uc", RING_SLOTS);
    onlyIf(
        settings.has(RING_SLOTS),
        RING_SLOTS,
        SLOT_BYTES,
        SLOT_FIELD,
        FRAME_LENGTH,
        TRAILER_BYTES,
        CHECKSUM_FIELD);
    if (devices.checksum() != Checksum.NONE) {
      onlyIf(settings.has(CHECKSUM_FIELD), CHECKSUM_FIELD, CHECKSUM);
    } else if (settings.has(CHECKSUM_FIELD)) {
      report.accept(
          CHECKSUM, "rdma.ring.checksum.field is set. Name its checksum, or remove the field.");
    } else {
      onlyIf(settings.has(RING_SLOTS), RING_SLOTS, CHECKSUM);
    }
  }

  private void checkPlacement() {
    Set<String> names = new HashSet<>();
    specs.stream()
        .filter(spec -> !names.add(spec.name()))
        .findFirst()
        .ifPresent(
            spec ->
                report.accept(
                    spec.setting(),
                    spec.name() + " is named twice. Each belongs to one task, so name it once."));
    int most = Math.min(MOST_IN_A_TASK, settings.maxConnections());
    if (settings.devicesInATask() > most) {
      report.accept(
          MAX_CONNECTIONS,
          "A task would have %d endpoints, groups and ports, but takes %d: at most %d, and each counts against rdma.max.connections. Raise that or tasks.max."
              .formatted(settings.devicesInATask(), most, MOST_IN_A_TASK));
    }
    Integer port = devices.controlPort();
    if (port != null) {
      Conflicts.checkPorts(settings, report, CONTROL_PORT, port);
    }
  }

  private void checkDatagrams(InletOptions.Type type, int largest) {
    if (has(type) && settings.bufferSize() < largest) {
      report.accept(
          BUFFER_SIZE,
          "rdma.buffer.size is %d, but a packet can take %d with its headers, and one that does not fit stops all the rest. Raise it to that."
              .formatted(settings.bufferSize(), largest));
    }
  }

  private void checkSequence(@Nullable NumberField field) {
    NumberField.Place place = field == null ? NumberField.Place.PAYLOAD : field.place();
    if (place == NumberField.Place.TRAILER
        && specs.stream().anyMatch(spec -> spec.ring() == null)) {
      report.accept(
          SEQUENCE_FIELD,
          "Only rings have a trailer. Put rdma.sequence.field in the payload or the immediate.");
    } else if (place == NumberField.Place.IMMEDIATE
        && !specs.stream().allMatch(EndpointSpec::hasImmediates)) {
      report.accept(
          SEQUENCE_FIELD,
          "UDP has no immediate, and nor has a READ. Put rdma.sequence.field in the payload.");
    }
  }

  private void checkSizes(RingLayout ring) {
    if (ring.bytes() > Integer.MAX_VALUE) {
      report.accept(
          RING_SLOTS,
          "%d slots of %d bytes are %d MiB, but a ring must stay below 2 GiB. Lower rdma.ring.slots or rdma.ring.slot.bytes."
              .formatted(ring.slots(), ring.slotBytes(), ring.bytes() >> 20));
    }
    if (Math.max(1, ring.largestFrame()) > ring.room()) {
      report.accept(
          SLOT_BYTES,
          "A slot of %d bytes has no room for a frame and a trailer of %d. Raise rdma.ring.slot.bytes, or check rdma.ring.frame.length."
              .formatted(ring.slotBytes(), ring.trailerBytes()));
    } else if (ring.largestFrame() > settings.bufferSize()) {
      report.accept(
          BUFFER_SIZE,
          "Each frame is copied into a buffer, and can have %d bytes, but rdma.buffer.size is %d. Raise it to that."
              .formatted(ring.largestFrame(), settings.bufferSize()));
    }
  }

  private void checkFields(RingLayout ring) {
    NumberField slot = ring.slotField();
    if (slot == null && devices.type() == InletOptions.Type.UC) {
      report.accept(
          SLOT_FIELD,
          "On uc, one lost frame would shift the order of arrival for good. Set"
              + " rdma.ring.slot.field.");
    } else if (slot != null
        && (slot.place() != NumberField.Place.IMMEDIATE || (1L << slot.bits()) < ring.slots())) {
      report.accept(
          SLOT_FIELD,
          "rdma.ring.slot.field must be bits of the immediate, and enough for %d slots. Widen it, or lower rdma.ring.slots."
              .formatted(ring.slots()));
    }
    NumberField checksum = ring.checksumField();
    if (checksum != null
        && (checksum.place() == NumberField.Place.PAYLOAD || checksum.bits() != Integer.SIZE)) {
      report.accept(
          CHECKSUM_FIELD,
          "rdma.ring.checksum.field must have 32 bits, in the trailer or the immediate.");
    }
    checkInTrailer(ring, CHECKSUM_FIELD, checksum);
    checkInTrailer(ring, SEQUENCE_FIELD, ring.sequenceField());
    if (ring.length() instanceof FrameLength.InTrailer length) {
      checkInTrailer(ring, FRAME_LENGTH, length.field());
    }
  }

  private void checkInTrailer(RingLayout ring, String name, @Nullable NumberField field) {
    if (field != null
        && field.place() == NumberField.Place.TRAILER
        && field.end() > ring.trailerBytes()) {
      report.accept(
          name,
          "%s ends at byte %d of the trailer, but rdma.ring.trailer.bytes is %d. Move the first or raise the second."
              .formatted(name, field.end(), ring.trailerBytes()));
    }
  }

  private boolean has(InletOptions.Type type) {
    return specs.stream().anyMatch(spec -> spec.type() == type);
  }

  private void onlyIf(boolean holds, String condition, String... names) {
    Conflicts.onlyIf(settings, report, holds, condition, names);
  }
}
