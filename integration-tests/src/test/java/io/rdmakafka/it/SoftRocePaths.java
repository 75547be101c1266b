package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.load.Load;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a RoCE network asks of both ends: one traffic class, and one MTU. */
abstract class SoftRocePaths extends Cluster {
  private GuestSwitch network() {
    return new GuestSwitch(site.machine());
  }

  private Path largeRecord() throws IOException {
    return Files.write(newFile(), new byte[8000]);
  }

  @Test
  void eachEndMarksItsOwnPackets() throws Exception {
    Pipeline pipeline = start("rdma.traffic.class=106");
    Program tap = pipeline.track(network().watchTrafficClasses());

    pipeline.stream("s", largeRecord(), "--whole-file", "--traffic-class=32").awaitSuccess();

    assertThat(tap.awaitSuccess().lines())
        .containsExactly("watching", site.receiverIp() + " 106", site.senderIp() + " 32");
    assertThat(pipeline.awaitLog("traffic class is 32, and not 106", 1)).contains(site.senderIp());
  }

  @Test
  @LongRun
  void aPlainSenderAndTheCLibraryTakeATrafficClassToo() throws Exception {
    Pipeline pipeline = start("rdma.traffic.class=106");

    pipeline.send(0, List.of("--traffic-class=40"), bytes("a")).awaitSuccess();
    pipeline
        .start(new Load(1, 1, 100, Load.Kind.C_STREAMS), "--set=traffic.class=48")
        .awaitSuccess();

    pipeline.awaitLog("traffic class is 40,", 1);
    pipeline.awaitLog("traffic class is 48,", 1);
  }

  @Test
  void theDoctorFindsASwitchThatDropsLargePackets() throws Exception {
    Pipeline pipeline = start();
    assertThat(pipeline.doctor().awaitSuccess()).contains("ok       mtu");
    closeAfterTest(network().limitMtu(1500));

    Program doctor = pipeline.doctor();

    assertThat(doctor.awaitEnd()).isEqualTo(1);
    assertThat(doctor.output()).contains("ok       plain", "FAILED   mtu", "every switch");
    assertThat(pipeline.logLines("Dropped sender")).isEmpty();
  }

  @Test
  @LongRun
  void bothEndsNameAnMtuThatDiffers() throws Exception {
    Pipeline pipeline = start("rdma.sender.kinds=stream");
    site.machine().run("ip", "link", "set", "va", "mtu", "1500");
    closeAfterTest(network().limitMtu(1500));
    closeAfterTest(() -> site.machine().run("ip", "link", "set", "va", "mtu", "9000"));

    Program sender = pipeline.stream("s", largeRecord(), "--whole-file");
    Program doctor = pipeline.doctor();

    sender.awaitWhileRunning("the cause", () -> sender.output().contains("RDMA MTU of 4096 bytes"));
    pipeline.awaitLog("RDMA MTU of 4096 bytes, but this port's is 1024", 1);
    assertThat(doctor.awaitEnd()).isEqualTo(1);
    assertThat(doctor.output()).contains("FAILED   mtu");
  }
}
