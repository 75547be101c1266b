package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmakafka.testbed.Wait;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Devices that overrun the task, or send what they should not. Each loss must be counted. */
abstract class SoftRoceDeviceLosses extends DeviceCluster {
  /** Ring slots of a few packets, and a pool that is soon full. */
  private Pipeline startSmallCamera(String... changes) throws Exception {
    return start(
        control,
        "device-holoscan.json",
        with(
            changes,
            "rdma.ring.slots=8",
            "rdma.ring.slot.bytes=8320",
            "rdma.buffer.count=16",
            "rdma.buffer.size=8320"));
  }

  private Pipeline startDatagrams(String... changes) throws Exception {
    return start(
        control,
        "device-multicast.json",
        with(
            changes,
            "rdma.multicast.group=",
            "rdma.endpoints=probe",
            "rdma.endpoint.type=ud",
            "rdma.buffer.count=16"));
  }

  @Test
  void anOverrunUcRingCountsEveryRingFrameThatItLoses() throws Exception {
    // With no checksum, nothing but the overrun detector keeps overwritten ring frames out of
    // Kafka.
    Pipeline pipeline = startSmallCamera("rdma.ring.checksum.field=", "rdma.ring.checksum=none");
    Emulator device = connect(emulate("holoscan"), control, "camera");

    overrun(pipeline, device, "camera");

    assertThat(control.count("camera", "endpoint-dropped-lapped")).isPositive();
    assertThat(control.count("camera", "endpoint-dropped-no-room")).isPositive();
  }

  @Test
  void overrunDatagramsAreCountedByTheirNumbers() throws Exception {
    Pipeline pipeline = startDatagrams();
    Emulator device = emulate("datagram");
    device.arm(control.show("probe"));

    overrun(pipeline, device, "probe");

    device.sendAll(1, "runt");
    control.awaitCount("probe", "endpoint-dropped-malformed", 1);
  }

  @Test
  void aDatagramFromOutsideTheAllowListIsDropped() throws Exception {
    Pipeline pipeline = startDatagrams("rdma.allowed.senders=203.0.113.0/24");
    Emulator device = emulate("datagram");
    device.arm(control.show("probe"));

    device.sendAll(3, "");

    control.awaitCount("probe", "endpoint-dropped-denied", 3);
    assertThat(pipeline.topic.size()).isZero();
  }

  @Test
  void aSpoiltUcRingFrameIsDroppedForItsCauseAndTheNextIsTaken() throws Exception {
    Pipeline pipeline = startSmallCamera();
    Emulator device = connect(emulate("holoscan"), control, "camera");
    device.sendAll(1, "");
    expect(pipeline, device, "camera", 0, 1);

    for (String fault : List.of("slot", "length", "hole", "outside", "")) {
      device.sendAll(1, fault);
    }

    expect(pipeline, device, "camera", 5, 1);
    assertThat(control.show("camera").get("counts").toString())
        .contains("slot-total\":1", "length-total\":1", "checksum-total\":1", "missing-total\":4");
  }

  @Test
  void aLostWriteIsFoundWithoutAChecksumOnEveryLap() throws Exception {
    Pipeline pipeline =
        startSmallCamera(
            "rdma.ring.checksum.field=", "rdma.ring.checksum=none", "rdma.ring.slots=3");
    Emulator device = connect(emulate("holoscan"), control, "camera");

    // Frame 0 has its hole in a new slot, and frame 4 where frame 1 was.
    device.sendAll(1, "hole");
    control.awaitCount("camera", "endpoint-dropped-incomplete", 1);
    for (int number = 1; number <= 2; number++) {
      device.sendAll(1, "");
      expect(pipeline, device, "camera", number, 1);
    }
    device.sendAll(2, "hole");
    control.awaitCount("camera", "endpoint-dropped-incomplete", 3);
    device.sendAll(1, "");
    expect(pipeline, device, "camera", 5, 1);
  }

  @Test
  void feroceFailsARingThatIsNotItsOwnAndNoWrongFrameIsKept() throws Exception {
    startRcRing(control, "rdma.buffer.count=64");
    Emulator device = connect(emulate("feroce-write"), control, "qp0");

    // The fifth frame overwrites the first, which then looks whole.
    whileFrozen(() -> device.sendAll(5, ""));

    assertThat(control.awaitFailure("qp0")).contains("rdma.ring.slot.bytes");
    control.awaitCount("qp0", "endpoint-dropped-incomplete", 4);
    assertThat(control.count("qp0", "endpoint-dropped-lapped")).isEqualTo(1);
    assertThat(control.count("qp0", "messages-received")).isZero();
  }

  @Test
  void anRcEndpointThatIsMisusedFailsAloneAndIsReset() throws Exception {
    Pipeline pipeline =
        startRcRing(control, "rdma.buffer.count=32", "rdma.ring.slot.field=immediate[7:0]");
    Emulator good = connect(emulate("rc-ring"), control, "qp0");
    Emulator bad = connect(emulate("rc-ring"), control, "qp1");

    bad.tell("send 1 outside");
    assertThat(control.awaitFailure("qp1")).contains("Reset the endpoint");

    JsonNode withOthersKey = control.reset("qp1");
    ((ObjectNode) withOthersKey.get("ring")).set("rkey", control.show("qp0").at("/ring/rkey"));
    control.connect("qp1", bad.arm(withOthersKey));
    bad.send(1);
    control.awaitFailure("qp1");

    control.reset("qp1");
    assertThat(control.connect("qp1", "{\"gid\": \"198.51.100.77\", \"qpn\": 1}").toString())
        .contains("finds no path");
    assertThat(control.connect("qp0", "{\"gid\": \"198.51.100.2\", \"qpn\": 1}").toString())
        .contains("Reset it first");
    connect(bad, control, "qp1");
    bad.sendAll(2, "");
    expect(pipeline, bad, "qp1", 0, 2);
    bad.tell("send 1 slot");
    assertThat(control.awaitFailure("qp1")).contains("not the next");
    assertThat(control.show("qp1").get("counts").toString())
        .contains("failures-total\":3", "slot-total\":1");

    good.sendAll(20, "");
    expect(pipeline, good, "qp0", 0, 20);
    assertThat(pipeline.logLines("Listening on")).hasSize(1);
  }

  @Test
  void aRejectedPayloadStopsAnRcDeviceButNotOneOnUc() throws Exception {
    String[] json = {
      "payload.format=json", "value.converter=JsonConverter", "rdma.buffer.count=16"
    };
    start(control, "device-rogue.json", json);
    Pipeline unpaced =
        start(secondControl, "device-rogue.json", with(json, "rdma.endpoint.type=uc"));

    connect(emulate("rogue"), control, "fpga").send(1);
    assertThat(control.awaitFailure("fpga")).contains("payload.on.error");

    Emulator device = connect(emulate("uc-send"), secondControl, "fpga");
    for (int sent = 1; sent <= 2; sent++) {
      device.send(1);
      unpaced.awaitLog("Rejected a payload", sent + 1);
    }
    assertThat(secondControl.show("fpga").get("state").asText()).isEqualTo("ready");
  }

  @Test
  void aDeviceWithoutRawPacketsSaysSo() throws Exception {
    Pipeline pipeline =
        prepare(
            worker,
            "device-multicast.json",
            1,
            "rdma.multicast.group=",
            "rdma.raw.udp.ports=9000",
            "rdma.buffer.size=9216",
            "rdma.buffer.count=16");

    assertThat(pipeline.startAndFail()).contains("rxea refuses raw-packet queue pairs");
    assertThat(pipeline.logLines("never run on a card")).hasSize(1);
  }

  /** Overruns a running task, a frozen one and a paused one. Then the books must balance. */
  private void overrun(Pipeline pipeline, Emulator device, String name) throws Exception {
    device.sendAll(1, "");
    expect(pipeline, device, name, 0, 1);

    // The first burst only laps a ring. The second also uses up all of its receives.
    for (int burst : new int[] {40, 400}) {
      whileFrozen(() -> device.sendAll(burst, ""));
      device.sendAll(100, "");
    }
    pipeline.pause();
    for (int burst = 0; burst < 8; burst++) {
      device.sendAll(4, "");
    }
    pipeline.order("resume");

    // The last frame may be lost too, so go on until one is not.
    List<Long> numbers = new ArrayList<>(List.of(0L));
    long overrun = device.sent();
    Wait.until(
        "a frame from after the overrun",
        () -> {
          device.sendAll(1, "");
          pipeline.topic.poll(record -> numbers.add(device.check(record)));
          return numbers.get(numbers.size() - 1) >= overrun;
        });
    Wait.until(
        "the last frames that were received",
        () -> {
          pipeline.topic.poll(record -> numbers.add(device.check(record)));
          JsonNode counts = control.show(name).get("counts");
          if (counts.get("messages-received-total").asInt() != numbers.size()) {
            return false;
          }
          long missing = counts.path("sequence-missing-total").asLong();
          assertThat(missing).isGreaterThan(400 - 16);
          assertThat(numbers.size() + missing).isEqualTo(numbers.get(numbers.size() - 1) + 1);
          return true;
        });
    assertThat(numbers).isSorted().doesNotHaveDuplicates();
  }
}
