package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoIT {
  @TempDir Path folder;
  @TempDir Path temporary;
  private Process demo;

  private void startDemo(String... arguments) throws IOException {
    // A process started in the background ignores SIGINT, and its children inherit that.
    ProcessBuilder builder =
        new ProcessBuilder("env", "--default-signal=INT", Project.ROOT + "/scripts/demo");
    builder.command().addAll(List.of(arguments));
    builder.environment().put("TMPDIR", temporary.toString());
    builder.environment().put("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1");
    demo =
        builder
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("output").toFile())
            .start();
  }

  private String output() throws IOException {
    return Files.readString(folder.resolve("output"));
  }

  @AfterEach
  void stopDemo() throws InterruptedException {
    demo.destroy();
    demo.waitFor();
  }

  @Test
  void showsAUsersFileFromKafkaAndCleansUp() throws Exception {
    Files.writeString(folder.resolve("my data.txt"), "first\r\n\r\nthird");

    startDemo("my data.txt");

    assertThat(demo.waitFor()).as(output()).isZero();
    assertThat(output()).contains("Transport: ", " first\n", " third\n", "3 of 3 records");
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  @LongRun
  void showsDatagramsFromNetcat() throws Exception {
    startDemo("--udp");

    assertThat(demo.waitFor()).as(output()).isZero();
    assertThat(output()).contains("nc -u", " shot 1\n", " shot 100\n", "100 of 100 records");
  }

  @Test
  @LongRun
  void killsTheWorkerInMidRunAndLosesNothing() throws Exception {
    startDemo("--kill-worker");
    assertThat(demo.waitFor()).as(output()).isZero();
    assertThat(output()).contains("in mid-run", "1,000,000 of 1,000,000", "Nothing was lost");
  }

  @Test
  @LongRun
  void aPlainSenderRidesThroughARestart() throws Exception {
    startDemo("--restart-task");

    assertThat(demo.waitFor()).as(output()).isZero();
    assertThat(output()).contains("in mid-run", "200,000 of 200,000", "Nothing was lost");
  }

  @Test
  void keepStaysUpUntilCtrlCAndThenLeavesNothing() throws Exception {
    startDemo("--keep", "--config", Project.config("offset-commit.json").toString());
    Wait.until("the demo", () -> output().contains("Up until Ctrl-C") || !demo.isAlive());
    assertThat(output()).contains("worker-offset-commit.properties", "20,000 of 20,000");
    List<ProcessHandle> started = demo.descendants().toList();

    new ProcessBuilder("kill", "-INT", Long.toString(demo.pid())).start().waitFor();

    assertThat(demo.waitFor()).isEqualTo(130);
    assertThat(started).isNotEmpty().noneMatch(ProcessHandle::isAlive);
    assertThat(temporary).isEmptyDirectory();
  }
}
