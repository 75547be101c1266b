package io.rdmakafka.connect.config;

import static io.rdmakafka.connect.config.Validators.eachParsedBy;
import static io.rdmakafka.connect.config.ValueSpec.integer;
import static io.rdmakafka.connect.config.ValueSpec.list;
import static io.rdmakafka.connect.config.ValueSpec.oneOf;
import static io.rdmakafka.connect.config.ValueSpec.text;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;

import io.rdmakafka.connect.device.format.Checksum;
import io.rdmakafka.connect.device.format.FrameLength;
import java.util.List;

/** The settings for FPGAs and instruments, as a part of the {@link Definition}. */
final class DeviceDefinition {
  static final String ENDPOINTS = "rdma.endpoints";
  static final String ENDPOINT_TYPE = "rdma.endpoint.type";
  static final String CONTROL_PORT = "rdma.control.port";
  static final String CONTROL_ADDRESS = "rdma.control.address";
  static final String MULTICAST_GROUP = "rdma.multicast.group";
  static final String QKEY = "rdma.datagram.qkey";
  static final String RAW_PORTS = "rdma.raw.udp.ports";
  static final String SEQUENCE_FIELD = "rdma.sequence.field";
  static final String RING_SLOTS = "rdma.ring.slots";
  static final String SLOT_BYTES = "rdma.ring.slot.bytes";
  static final String SLOT_FIELD = "rdma.ring.slot.field";
  static final String FRAME_LENGTH = "rdma.ring.frame.length";
  static final String TRAILER_BYTES = "rdma.ring.trailer.bytes";
  static final String CHECKSUM_FIELD = "rdma.ring.checksum.field";
  static final String CHECKSUM = "rdma.ring.checksum";

  private DeviceDefinition() {}

  static void addTo(Definition to) {
    endpoints(to);
    rings(to);
    UdpSettings.addTo(to);
    RdmSettings.addTo(to);
    PullSettings.addTo(to);
  }

  private static void endpoints(Definition to) {
    to.group("Devices");
    to.define(
            ENDPOINTS,
            "Endpoints",
            MEDIUM,
            list(eachParsedBy(DeviceSettings::parseName, "names of " + DeviceSettings.NAME)))
        .doc(
            """
            The queue pairs to keep for devices that speak no rdma_cm, separated by commas. Of n \
            tasks, task i has the entries i, i + n and so on, counted from 0 through the endpoints, \
            then the multicast groups, raw ports, UDP ports, the RDM port and pulled devices.\
            """);
    to.define(
            ENDPOINT_TYPE,
            "Type of endpoint",
            MEDIUM,
            text("rc", new Choice(List.of("rc", "uc", "ud"))))
        .doc(
            """
            `rc` has one peer, which waits while there is no buffer. `uc` has one peer, which cannot \
            be slowed. `ud` takes datagrams from any sender that knows its number.\
            """);
    to.define(CONTROL_PORT, "Control port", MEDIUM, integer(null, 1, 65535))
        .doc(
            """
            The HTTP port on which task 0 shows, connects and resets its endpoints. Task i uses this \
            plus i. It obeys `rdma.allowed.senders` and `rdma.secret`.\
            """);
    to.define(CONTROL_ADDRESS, "Control address", MEDIUM, text("127.0.0.1", Validators.ADDRESS))
        .doc(
            """
            Where that port is, resolved on the worker that runs the task. It can be `0.0.0.0`. Off \
            loopback, it needs `rdma.secret` or `rdma.allowed.senders`.\
            """);
    to.define(
            MULTICAST_GROUP,
            "Multicast groups",
            MEDIUM,
            list(eachParsedBy(DeviceSettings::parseGroup, "multicast IP addresses")))
        .doc("Receives the UD datagrams sent to this group, or to several, separated by commas.");
    to.define(
            QKEY,
            "Q_Key",
            LOW,
            text("0x01234567", eachParsedBy(DeviceSettings::parseQkey, "0 to 0x7fffffff")))
        .doc(
            "The key that UD datagrams must carry. The card drops others. The default is"
                + " rdma_cm's.");
    to.define(
            RAW_PORTS,
            "Raw UDP ports",
            LOW,
            list(eachParsedBy(DeviceSettings::parsePort, "ports from 1 to 65535")))
        .doc(
            """
            Receives the plain UDP sent to these ports of `rdma.listen.address`, through raw-packet \
            queue pairs. This has never run on a card, and `rdma.udp.ports` needs no card at all.\
            """);
    to.define(
            SEQUENCE_FIELD,
            "Sequence number",
            MEDIUM,
            text(
                "",
                eachParsedBy(
                    DeviceSettings::parseField,
                    "a field, such as `immediate[31:8]` or `payload+0:be32`")))
        .doc(
            """
            Where a device counts its messages, so that the missing ones can be counted. Without it, \
            what the network or the card loses goes unseen.\
            """);
  }

  private static void rings(Definition to) {
    to.group("Write rings");
    to.define(RING_SLOTS, "Slots", MEDIUM, integer(null, 2, 4096))
        .doc(
            """
            Gives each `rc` or `uc` endpoint a pinned ring of so many slots. Its device WRITEs a frame \
            into each in turn, and ends the frame with a WRITE_WITH_IMM. Without it, devices SEND.\
            """);
    to.define(SLOT_BYTES, "Slot size", MEDIUM, integer(null, 1, 1 << 30))
        .doc("The distance from one slot to the next. By default a buffer and the trailer.");
    to.define(
            SLOT_FIELD,
            "Slot number",
            MEDIUM,
            text(
                "",
                eachParsedBy(
                    DeviceSettings::parseField,
                    "bits of the immediate, such as `immediate[11:0]`")))
        .doc(
            """
            Where the device names the slot that it has filled. Without it, frames take the slots in \
            order of arrival from slot 0, which only `rc` allows.\
            """);
    to.define(
            FRAME_LENGTH,
            "Length of a frame",
            MEDIUM,
            text(
                FrameLength.LAST_WRITE,
                eachParsedBy(
                    FrameLength::parse,
                    "last-write, a number of bytes, or a field such as `trailer+24:be64`")))
        .doc(
            "A frame begins where its slot does. `last-write` is the length of its"
                + " WRITE_WITH_IMM.");
    to.define(TRAILER_BYTES, "Trailer size", LOW, integer(0, 0, 1 << 20))
        .doc(
            "The bytes at the end of each slot that describe its frame. They are no part of a"
                + " record.");
    to.define(
            CHECKSUM_FIELD,
            "Checksum's place",
            LOW,
            text(
                "",
                eachParsedBy(
                    DeviceSettings::parseField, "a field of 32 bits, such as `trailer+8:be32`")))
        .doc(
            """
            Where the device puts a checksum of the frame. One that fails it is dropped. A ring on \
            `uc` needs it, unless `rdma.ring.checksum` is `none`.\
            """);
    to.define(CHECKSUM, "Checksum", LOW, oneOf(Checksum.CRC32))
        .doc(
            "`crc32` is that of Ethernet and zlib, `jamcrc` its inverse, and `crc32c` Castagnoli's."
                + " `none` allows a ring on `uc` without one, where a frame can be a mix of two"
                + " after an outage or an overrun.");
  }
}
