package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.JvmMetrics;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Wait;
import io.rdmakafka.testbed.Worker;
import io.rdmakafka.testbed.load.Load;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Plain senders on verbs, with the worker and the senders in the guest. */
abstract class SoftRoceDelivery extends DeliveryContract {
  /** Starts rdma-core's example, which sends 16 zero bytes and then waits for a reply. */
  private Program startRdmaClient(Pipeline pipeline) throws IOException {
    return pipeline.track(
        site.machine()
            .start(
                "rdma_client",
                List.of("rdma_client", "-s", site.receiverIp(), "-p", "" + pipeline.port)));
  }

  @Test
  void anUnchangedRdmaProgramReachesKafka() throws Exception {
    Pipeline pipeline = start("rdma.listen.address=va");

    Program client = startRdmaClient(pipeline);

    assertThat(pipeline.topic.read(1).get(0).value()).isEqualTo(new byte[16]);
    assertThat(client.hasEnded()).isFalse();
  }

  @Test
  @LongRun
  void theKeepaliveDropsADeadHostButNotAnIdleProgram() throws Exception {
    Pipeline pipeline =
        start("rdma.keepalive.timeout.ms=4000", "rdma.buffer.count=2", "rdma.ack.timeout.ms=4000");
    // It connects from the receiver's own address, so its packets never cross the link we cut.
    startRdmaClient(pipeline);
    pipeline.topic.read(1);
    pipeline.connectIdleSender();

    AutoCloseable silence = new GuestSwitch(site.machine()).silenceSenders();
    try (silence) {
      assertThat(pipeline.awaitLog("Dropped sender", 1))
          .contains(site.senderIp(), "4000 ms", "rdma.keepalive.timeout.ms");
    }

    pipeline.pass(new Load(1, 100, 100));
    assertThat(pipeline.logLines("sender " + site.receiverIp())).isEmpty();
  }

  @Test
  void anAddressThatIsNotOneDevicesListsThoseThatAre() throws Exception {
    String usable = "198.51.100.1 (va)";
    assertThat(prepare(worker, "verbs.json", 1, "rdma.listen.address=127.0.0.1").startAndFail())
        .contains("127.0.0.1 belongs to no RDMA device", "rdma.listen.address", usable);
    assertThat(prepare(worker, "verbs.json", 1, "rdma.listen.address=").startAndFail())
        .contains("found 2", usable, "198.51.100.2 (vb)");
  }

  @Test
  void aWorkerThatCannotSeeTheDevicesSaysSoAndOffersFabric() throws Exception {
    // As in a container that was not given them.
    site.machine().run("mount", "-t", "tmpfs", "none", "/dev/infiniband");
    closeAfterTest(() -> site.machine().run("umount", "/dev/infiniband"));

    assertThat(prepare(worker, "verbs.json", 1).startAndFail())
        .contains("give a container /dev/infiniband", "rdma.transport=fabric");
  }

  @Test
  void aPoolLargerThanTheDeviceAllowsIsExplained() throws Exception {
    assertThat(
            prepare(worker, "verbs.json", 1, "rdma.buffer.count=40000", "rdma.buffer.size=2048")
                .startAndFail())
        .contains("40704 entries", "rxea allows 32767", "rdma.buffer.count (40000)");
  }

  @Test
  void aTakenPortIsExplained() throws Exception {
    int port = start().port;

    Pipeline second =
        prepare(worker, "verbs.json", 1, "rdma.listen.port=" + port, "rdma.listen.wait.ms=200");

    assertThat(second.startAndFail()).contains("Port " + port, "is taken", "rdma.listen.port");
  }

  @Test
  void aLowLockedMemoryLimitIsExplainedAndASmallerPoolRunsPacedByOffsets() throws Exception {
    // The deleted connectors of earlier tests keep their pools while their devices are connected.
    site.machine().run("find", "/var/tmp", "-name", "*.hold", "-delete");
    JvmMetrics metrics = closeAfterTest(worker.jvmMetrics());
    Wait.until("the holds to end", () -> metrics.ofWorker("receivers-held") == 0);
    String process = "--pid=" + worker.program().pid();
    site.machine().run("prlimit", process, "--memlock=8388608:");
    closeAfterTest(() -> site.machine().run("prlimit", process, "--memlock=unlimited:"));

    assertThat(prepare(worker, "offset-commit.json", 1).startAndFail())
        .contains("Cannot pin 34 MiB", "is 8 MiB", "LimitMEMLOCK", "rdma.buffer.count (512)");

    prepare(worker, "offset-commit.json", 1, "rdma.buffer.count=64")
        .start()
        .pass(new Load(2, 100, 100));
  }

  @Test
  @LongRun
  void anOrdinaryUserUnderTheUsualLimitIsToldWhatToChangeAndAPoolThatFitsWorks() throws Exception {
    int limit = 8 << 20;
    Worker ordinary =
        startExtraWorker(
            new Worker.Launch(
                "worker-distributed.properties",
                Map.of(),
                false,
                OrdinaryUser.wrapper(site.machine(), limit)));
    OrdinaryUser.assertRuns(site.machine(), ordinary.program(), limit);

    assertThat(prepare(ordinary, "verbs.json", 1).startAndFail())
        .contains("Cannot pin", "is 8 MiB", "ulimit -l", "LimitMEMLOCK", "rdma.buffer.count");

    // Over half of the limit, so it fits only if no earlier start has left its memory pinned.
    Pipeline pipeline = prepare(ordinary, "verbs.json", 1, "rdma.buffer.count=64").start();
    pipeline.restartTask();
    Program refused = sendWith64KibLockable(pipeline);
    assertThat(refused.awaitEnd()).isEqualTo(1);
    assertThat(refused.output()).contains("Cannot pin 4 MiB", "is 64 KiB", "--send-buffer");
    sendWith64KibLockable(pipeline, "--send-buffer=32768").awaitSuccess();
    assertThat(text(pipeline.topic.read(1).get(0).value())).isEqualTo("fits");
  }

  private Program sendWith64KibLockable(Pipeline pipeline, String... options) throws Exception {
    List<String> arguments =
        new ArrayList<>(List.of("-jar", Project.CLI_JAR.toString(), "send", "--plain"));
    arguments.addAll(site.senderOptions(pipeline.port));
    arguments.addAll(List.of(options));
    arguments.add(Files.writeString(newFile(), "fits").toString());
    List<String> command = OrdinaryUser.wrapper(site.machine(), 64 << 10);
    command.addAll(site.machine().java(arguments));
    return pipeline.track(site.machine().start("rdma-kafka", command));
  }
}
