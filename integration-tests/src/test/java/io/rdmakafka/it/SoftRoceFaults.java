package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.Program;
import java.util.List;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Faults of the link and the device, under load. The worst come last. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class SoftRoceFaults extends Cluster {
  private Pipeline pipeline;

  private Flow startFlow() throws Exception {
    pipeline =
        prepare(
                worker,
                "streams.json",
                1,
                "rdma.buffer.count=16",
                "rdma.max.connections=16",
                "rdma.buffer.size=16384",
                "rdma.keepalive.timeout.ms=5000")
            .start();
    return pipeline.startFlow(4, 1000, "--progress-timeout-ms=10000").awaitProgress();
  }

  private GuestSwitch network() {
    return new GuestSwitch(site.machine());
  }

  @Test
  @Order(1)
  void onePacketInAHundredIsLost() throws Exception {
    Flow flow = startFlow();

    closeAfterTest(network().impair("loss 1%"));
    flow.awaitWhileRunning("lost packets", () -> network().lostPackets() >= 10);

    assertThat(flow.finish()).isZero();
  }

  @Test
  @Order(2)
  void theSendersFallSilentAndComeBack() throws Exception {
    Flow flow = startFlow();

    AutoCloseable silence = network().silenceSenders();
    try (silence) {
      assertThat(pipeline.awaitLog("Dropped sender", 1)).contains(site.senderIp(), "is down");
    }

    assertThat(flow.awaitProgress().finish()).isZero();
  }

  @Test
  @Order(3)
  @LongRun
  void theLinkGoesDownAndUp() throws Exception {
    Flow flow = startFlow();

    AutoCloseable outage = network().pullCable();
    try (outage) {
      pipeline.awaitLog("The RDMA port went down", 1);
      pipeline.awaitLog("Dropped sender", 1);
    }
    pipeline.awaitLog("The RDMA port is up again", 1);

    assertThat(flow.awaitProgress().finish()).isZero();
    assertThat(pipeline.logLines("Listening on")).hasSize(1);
  }

  @Test
  @Order(4)
  void aRemovedDeviceFailsTheTaskAndARestartLosesNothing() throws Exception {
    Flow flow = startFlow();

    Program removal = site.machine().start("removal", List.of("rdma", "link", "delete", "rxea"));
    assertThat(pipeline.awaitFailure()).contains("rxea failed or was removed");
    removal.awaitSuccess();
    site.machine().run("rdma", "link", "add", "rxea", "type", "rxe", "netdev", "va");
    pipeline.restartTask();

    flow.awaitProgress().finish();
  }

  @Test
  @Order(5)
  void aCrashLeavesAFullPoolInTheJournal() throws Exception {
    pipeline =
        start(
            "rdma.buffer.count=64",
            "rdma.buffer.size=2048",
            "rdma.max.connections=1",
            "record.headers=id");
    NumberedSender sender = new NumberedSender(site, pipeline);
    sender.fillPool(pipeline, 64);
    String file =
        pipeline.awaitLog("Keeping plain messages in", 1).replaceAll(".* in (\\S*) .*", "$1");
    pipeline.awaitLog("Back-pressure has begun", 1);

    worker.program().kill();

    sender.awaitDisconnect();
    String dump = site.machine().startCli(List.of("journal", "dump", file)).awaitSuccess();
    assertThat(sender.inKafka() + dump.lines().filter(line -> line.startsWith("{")).count())
        .isEqualTo(sender.acknowledged());
  }
}
