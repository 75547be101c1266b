package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.rdmakafka.testbed.Ports;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * A passive device on Soft-RoCE. Its memory is no FIFO, so a repeated or a lost READ shows only in
 * the switch's count of requests.
 */
abstract class SoftRocePulls extends DeviceCluster {
  private static final String CONFIG = "device-pull.json";
  private static final int FRAME = 65536;
  private static final String FAILED = "has failed after";
  private static final String ONE_FRAME = "rdma.pull.interval.ms=3600000";

  /** The program in emulator/, and where its memory is. */
  private record Device(Program program, String address, String key) {}

  private int devicePort;
  private GuestSwitch network;

  @BeforeEach
  void choosePort() throws IOException {
    devicePort = Ports.claim(1);
    network = new GuestSwitch(site.machine());
  }

  @Test
  @RunsWhole(CONFIG)
  void withHalfASecondOfDelayEachReadIsSentOnceAndBecomesARecordThroughAStop() throws Exception {
    Device device = startDevice(FRAME);
    Program tap = watchReads();
    closeAfterTest(network.impair("delay 500ms"));
    Pipeline pipeline = pull().start();
    expectFrames(pipeline, 6, FRAME);

    pipeline.stop();
    device.program.awaitOutput("has left");
    assertThat(pipeline.logLines("are kept in")).as("the last READs' journal").hasSize(1);
    assertThat(pipeline.logLines(FAILED)).isEmpty();
    device.program.kill();
    pipeline.order("resume");

    List<String> reads = readsSeenBy(tap);
    expectFrames(pipeline, reads.size(), FRAME);
    pipeline.stop();
    assertThat(reads).doesNotHaveDuplicates().hasSize((int) pipeline.topic.size());
    assertThat(pipeline.logLines("cut off")).isEmpty();
  }

  @Test
  void aDeviceThatComesBackIsReadWithItsNewKey() throws Exception {
    Device first = startDevice(FRAME);
    Pipeline pipeline =
        pull(ONE_FRAME, "rdma.pull.address=private+16:le64", "rdma.pull.key=private+24:le32")
            .start();
    expectFrames(pipeline, 1, FRAME);

    first.program.kill();
    assertThat(pipeline.awaitLog(FAILED, 1)).contains("The peer closed", "connects again");
    Device second = startDevice(FRAME);

    expectFrames(pipeline, 2, FRAME);
    assertThat(second.key).isNotEqualTo(first.key);
  }

  @Test
  void aWrongKeyIsNamed() throws Exception {
    Device device = startDevice(FRAME);
    String wrong = "%#x".formatted(Long.decode(device.key) ^ 1);

    Pipeline pipeline =
        pull("rdma.pull.address=" + Long.decode(device.address), "rdma.pull.key=" + wrong).start();

    assertThat(pipeline.awaitLog(FAILED, 1))
        .contains("refused", "rdma.pull.address=" + device.address, "rdma.pull.key=" + wrong);
    assertThat(pipeline.topic.size()).isZero();
  }

  @Test
  @LongRun
  void aWrongLengthIsNamed() throws Exception {
    startDevice(FRAME - 1);

    Pipeline pipeline = pull().start();

    assertThat(pipeline.awaitLog(FAILED, 1)).contains("refused", "rdma.pull.bytes=" + FRAME);
    assertThat(pipeline.topic.size()).isZero();
  }

  @Test
  @LongRun
  void aTimeoutThatIsTooShortIsExplainedAndCountedAndRepeatsNothing() throws Exception {
    startDevice(FRAME);
    Program tap = watchReads();
    closeAfterTest(network.impair("delay 1s"));

    Pipeline pipeline = pull("rdma.pull.timeout.ms=100").start();

    assertThat(pipeline.awaitLog(FAILED, 1)).contains("rdma.pull.timeout.ms=100", "raise");
    pipeline.awaitLog("READ was cut off", 1);
    Wait.until("a second connection's READs", () -> readsSeenBy(tap).size() > 2);
    assertThat(readsSeenBy(tap)).doesNotHaveDuplicates();
  }

  /** Soft-RoCE does not restart its timer for such READs, so it would fire in the midst of one. */
  @Test
  @LongRun
  void singleReadsOfOnePacketOutlastTheTimeout() throws Exception {
    startDevice(FRAME);
    closeAfterTest(network.impair("delay 500ms"));

    Pipeline pipeline =
        pull("rdma.buffer.count=1", "rdma.pull.bytes=512", "rdma.pull.timeout.ms=2000").start();

    expectFrames(pipeline, 20, 512);
    assertThat(pipeline.logLines(FAILED)).isEmpty();
  }

  @Test
  @LongRun
  void aFrameAboveTheCardsLargestMessageArrivesWhole() throws Exception {
    int bytes = (8 << 20) + 12345;
    startDevice(bytes);

    Pipeline pipeline =
        pull(
                ONE_FRAME,
                "rdma.pull.timeout.ms=60000",
                "rdma.pull.bytes=" + bytes,
                "rdma.buffer.size=" + bytes,
                "rdma.buffer.count=2",
                "producer.override.max.request.size=" + 2 * bytes,
                "topic:max.message.bytes=" + 2 * bytes)
            .start();

    expectFrames(pipeline, 1, bytes);
    assertThat(pipeline.logLines(FAILED)).isEmpty();
  }

  @Test
  @LongRun
  void theDoctorShowsTheAddressAndTheKeyWithoutAReadAndLeavesARunningTaskAlone() throws Exception {
    Device device = startDevice(FRAME);
    Program tap = watchReads();
    Pipeline pipeline = pull(ONE_FRAME);
    Path config = Files.write(newFile(), new ObjectMapper().writeValueAsBytes(pipeline.config));

    assertThat(doctor(config))
        .contains("ok       pull", "at %s with the key %s".formatted(device.address, device.key));
    device.program.awaitOutput("has left");

    expectFrames(pipeline.start(), 1, FRAME);
    assertThat(doctor(config)).contains("warning  pull", "Not tried");
    assertThat(readsSeenBy(tap)).hasSize(1);
    assertThat(device.program.output().lines().filter(line -> line.contains("come"))).hasSize(2);
  }

  private String doctor(Path config) throws Exception {
    Program doctor = site.machine().startCli(List.of("doctor", "--config=" + config));
    doctor.awaitEnd();
    return doctor.output().replaceAll("\n +", " ");
  }

  private Device startDevice(int bytes) throws Exception {
    Path path = Project.ROOT.resolve("integration-tests/target/emulator/passive_device");
    Program program =
        site.machine()
            .start("device", List.of("" + path, site.senderIp(), "" + devicePort, "" + bytes));
    closeAfterTest(program::kill);
    program.awaitOutput("\n");
    String[] memory = program.output().split("\\s", 3);
    return new Device(program, memory[0], memory[1]);
  }

  private Pipeline pull(String... changes) throws Exception {
    String from = "rdma.pull.from=" + site.senderIp() + ":" + devicePort;
    return prepare(worker, CONFIG, 1, with(changes, from));
  }

  private Program watchReads() throws Exception {
    Program tap = network.watchReads();
    closeAfterTest(tap::kill);
    return tap;
  }

  private static List<String> readsSeenBy(Program tap) throws IOException {
    return tap.output().lines().filter(line -> line.startsWith("read ")).toList();
  }

  /** Waits until the topic has had at least so many, and checks every byte. */
  private static void expectFrames(Pipeline pipeline, int count, int bytes) throws Exception {
    Wait.until(count + " records", () -> pipeline.topic.size() >= count);
    byte[] frame = new byte[bytes];
    for (int i = 0; i < bytes; i++) {
      frame[i] = (byte) (i % 251);
    }
    pipeline.topic.readToEnd(
        record ->
            assertThat(Arrays.mismatch(record.value(), frame))
                .as("the first wrong byte")
                .isEqualTo(-1));
  }
}
