package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Worker;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Each kind of device, from the shipped configs, with the faults that lose nothing. */
abstract class SoftRoceDevices extends DeviceCluster {
  private static final Duration OUTAGE = Duration.ofSeconds(20);

  @Test
  @RunsWhole("device-rogue.json")
  void rogueIsConnectedByTheCommandAndKeepsItsImmediates() throws Exception {
    Pipeline pipeline = start(control, "device-rogue.json");
    Emulator device = emulate("rogue");
    JsonNode peer = new ObjectMapper().readTree(device.arm(endpointCommand("show", "fpga")));

    device.send(100); // Too early, so the card has to send these again.
    endpointCommand(
        "connect",
        "fpga",
        "--gid=" + site.senderIp(),
        "--qpn=" + peer.get("qpn"),
        "--psn=0xfffff0",
        "--dscp=26");

    long[] next = {0};
    pipeline.topic.read(
        100,
        record -> {
          long number = next[0]++;
          assertThat(device.check(record)).isEqualTo(number);
          assertThat(header(record, "rdma.immediate"))
              .isEqualTo("" + ((number << 8) | (number % 4)));
        });
  }

  @Test
  @RunsWhole("device-holoscan.json")
  void holoscanGoesRoundItsRingAndIsNeverTransmittedTo() throws Exception {
    Pipeline pipeline = start(control, "device-holoscan.json");
    String packetsSent = packetsSent();
    // This way round, the device endpoint is connected before the device is armed.
    JsonNode endpoint = control.connect("camera", "{\"gid\": \"::ffff:" + site.senderIp() + "\"}");
    Emulator device = emulate("holoscan-2.5");
    device.arm(endpoint);

    for (int first = 0; first < 12; first += 3) { // Too few at a time to lap the ring.
      device.send(3);
      expect(pipeline, device, "camera", first, 3);
    }

    assertThat(control.count("camera", "sequence-missing")).isZero();
    assertThat(packetsSent()).isEqualTo(packetsSent);
  }

  @Test
  @RunsWhole("device-feroce.json")
  void feroceSends() throws Exception {
    Pipeline pipeline = start(control, "device-feroce.json");
    Emulator device = connect(emulate("feroce"), control, "qp0");
    device.send(20);
    expect(pipeline, device, "qp0", 0, 20);
  }

  @Test
  @LongRun
  void aFrozenBrokerStallsSendsAndRingsOnRcAndNoRingFrameIsLostOrTorn() throws Exception {
    String small = "rdma.buffer.count=16";
    Pipeline sends = start(control, "device-rogue.json", small);
    Pipeline ring = startRcRing(secondControl, small);
    Emulator rogue = connect(emulate("rogue"), control, "fpga");
    Emulator writer = connect(emulate("rc-ring"), secondControl, "qp1");
    rogue.send(20);
    writer.send(20);
    expect(sends, rogue, "fpga", 0, 20);
    expect(ring, writer, "qp1", 0, 20);

    Program broker = testbed.broker().program();
    broker.signal("STOP");
    try {
      rogue.send(40);
      writer.send(40);
      Thread.sleep(OUTAGE.toMillis()); // The fault's length, and no wait for anything.
      assertThat(rogue.sent()).isBetween(21L, 20L + 16);
      assertThat(writer.sent()).isBetween(21L, 20L + 2 * 16); // Its shorter frames share buffers.
    } finally {
      broker.signal("CONT");
    }

    expect(sends, rogue, "fpga", 20, 40);
    expect(ring, writer, "qp1", 20, 40);
  }

  @Test
  void anRcDeviceCannotComeRoundToARingSlotThatIsNotCopied() throws Exception {
    Pipeline pipeline =
        startRcRing(
            control, "rdma.ring.slots=4", "rdma.ring.slot.bytes=" + Emulator.FEROCE_MESSAGE);
    Emulator device = connect(emulate("feroce-write"), control, "qp0");
    whileFrozen(
        () -> {
          device.send(30);
          device.program.awaitWhileRunning("three frames", () -> device.sent() >= 3);
          assertThat(device.sent()).isEqualTo(3);
        });
    expect(pipeline, device, "qp0", 0, 30);

    // A new run begins at offset 0, while the slot that is next still had frame 26.
    device.send(1);
    assertThat(control.awaitFailure("qp0")).contains("has not written all of it");
    assertThat(control.count("qp0", "messages-received")).isEqualTo(30);
  }

  @Test
  void sendsOnUcShareATaskWithAPlainSender() throws Exception {
    Pipeline pipeline =
        start(
            control,
            "verbs.json",
            "rdma.endpoints=adc",
            "rdma.endpoint.type=uc",
            "rdma.buffer.size=4096");
    Emulator device = connect(emulate("uc-send"), control, "adc");

    device.send(40); // Far more than a connection's reserved slots.
    expect(pipeline, device, "adc", 0, 40);

    pipeline.track(
        site.machine()
            .start(
                "rdma_client",
                List.of("rdma_client", "-s", site.receiverIp(), "-p", "" + pipeline.port)));
    assertThat(pipeline.topic.read(1).get(0).key()).isNull();
  }

  @Test
  @RunsWhole("device-multicast.json")
  void twoConnectorsOnOneGroupBothGetEachDatagramOnce() throws Exception {
    Pipeline first = prepare(worker, "device-multicast.json", 1).start();
    Pipeline second =
        prepare(
                worker,
                "device-multicast.json",
                1,
                "rdma.buffer.count=256",
                "rdma.multicast.group=239.1.2.4,239.1.2.3",
                "tasks.max=2")
            .start();
    first.awaitLog("has joined its group", 3);
    Emulator device = emulate("datagram");
    device.tell("arm 239.1.2.3 16777215 " + 0x01234567);

    device.sendAll(40, "");

    expect(first, device, "239.1.2.3", 0, 40);
    expect(second, device, "239.1.2.3", 0, 40);
    assertThat(second.topic.size()).isEqualTo(40);
  }

  @Test
  void rcDevicesRideThroughARestartAndAChangedListOfEndpoints() throws Exception {
    Pipeline pipeline = startRcRing(control, "rdma.buffer.count=16", "rdma.endpoints=a,b");
    Emulator device = connect(emulate("rc-ring"), control, "a");
    JsonNode before = control.show("a");
    pipeline.pause();
    device.send(40);
    device.program.awaitWhileRunning("some frames", () -> device.sent() >= 4);

    worker.api().call("POST", "/connectors/" + pipeline.name + "/tasks/0/restart");
    pipeline.order("resume");
    expect(pipeline, device, "a", 0, 40);

    pipeline.update("rdma.endpoints", "c,d,a");
    pipeline.awaitLog("Listening on", 3);
    device.send(20);
    expect(pipeline, device, "a", 40, 20);
    JsonNode after = control.show("a");
    assertThat(List.of("epoch", "local", "ring"))
        .allMatch(key -> after.get(key).equals(before.get(key)));
    assertThat(control.show("b").toString()).contains("has no endpoint b. It has c, d, a");
    Emulator added = connect(emulate("rc-ring"), control, "d");
    added.send(20);
    expect(pipeline, added, "d", 0, 20);

    pipeline.update("rdma.allowed.senders", "203.0.113.0/24");
    pipeline.awaitLog("no longer in rdma.allowed.senders", 2);
    pipeline.update("rdma.allowed.senders", "198.51.100.0/24,203.0.113.0/24");
    pipeline.awaitLog(pipeline.name + "-0} Source task finished initialization", 5);
    connect(emulate("rc-ring"), control, "c");
    pipeline.update("rdma.secret", "tin lantern");
    pipeline.awaitLog("before rdma.secret was changed", 1);
  }

  @Test
  void theExampleScriptArmsTheDeviceAgainAfterARestartAndAfterAFailure() throws Exception {
    Pipeline pipeline =
        start(
            control,
            "device-rogue.json",
            "rdma.secret=tin lantern",
            "rdma.buffer.count=64",
            "rdma.hold.ms=0");
    Emulator device = emulate("rogue");
    pipeline.track(
        site.machine()
            .start(
                "rearm",
                List.of(
                    "env",
                    "RDMA_KAFKA_SECRET=tin lantern",
                    Project.config("rearm.py").toString(),
                    guest().serverAddress() + ":" + control.port(),
                    "fpga",
                    "--arm=bash -c '" + device.scriptThatTells("arm $RDMA_GID $RDMA_QPN") + "'",
                    "--start=bash -c '" + device.scriptThatTells("send 20") + "'")));
    expect(pipeline, device, "fpga", 0, 20);

    pipeline.restartTask();
    expect(pipeline, device, "fpga", 20, 20);

    device.tell("send 1 oversized");
    assertThat(pipeline.awaitLog("Endpoint fpga has failed", 1)).contains("raise rdma.buffer.size");
    expect(pipeline, device, "fpga", 40, 20);
  }

  /** The recipe in docs/devices.md. Each of the guest's two cards stands for one host. */
  @Test
  @LongRun
  void aCaptureHostWithAWorkerOfItsOwnLeavesTheOthersEndpointsAlone() throws Exception {
    String pool = "rdma.buffer.count=64";
    Pipeline here = start(control, "device-rogue.json", pool, "rdma.endpoints=east");
    Emulator east = connect(emulate("rogue"), control, "east");

    Worker other = startExtraWorker(new Worker.Launch("worker-standalone.properties", false));
    start(
        other,
        secondControl,
        "device-rogue.json",
        pool,
        "rdma.endpoints=west",
        "topic=" + here.name,
        "rdma.listen.address=" + site.senderIp());
    Emulator west = connect(emulate("rogue", site.receiverIp()), secondControl, "west");
    west.send(20);
    expect(here, west, "west", 0, 20);
    other.program().kill();

    east.send(20);
    expect(here, east, "east", 0, 20);
  }

  private JsonNode endpointCommand(String... words) throws IOException, InterruptedException {
    List<String> arguments = new ArrayList<>(List.of("endpoint"));
    arguments.addAll(List.of(words));
    arguments.add("--control=127.0.0.1:" + control.port());
    return new ObjectMapper().readTree(testbed.host().startCli(arguments).awaitSuccess());
  }

  private String packetsSent() throws IOException, InterruptedException {
    return site.machine().run("cat", "/sys/class/infiniband/rxea/ports/1/hw_counters/sent_pkts");
  }
}
