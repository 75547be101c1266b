package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The example's frames of 8 MiB on Soft-RoCE, where the sender's memory must be pinned. */
@LongRun
class PythonOnVerbsIT extends Cluster {
  private String python;

  /** The guest caches the host's files, so the package comes first. */
  @Override
  Site openSite() throws IOException, InterruptedException {
    Path folder = Files.createDirectory(testbed.folder().resolve("python"));
    python = new PythonPackage(testbed.host(), folder).installWheel();
    return Site.softRoce(testbed.bootGuest());
  }

  @Override
  Worker.Launch mainWorker() {
    return new Worker.Launch("worker-standalone.properties", false);
  }

  private Program sendFrames(Pipeline pipeline, int hardLimit) throws IOException {
    return site.machine()
        .start(
            "frames",
            List.of(
                "prlimit",
                "--memlock=%d:%d".formatted(8 << 20, hardLimit),
                "setpriv",
                "--bounding-set=-ipc_lock",
                python,
                PythonPackage.example("send_frames.py"),
                site.receiverIp() + ":" + pipeline.port));
  }

  @Test
  void theSenderPinsWhatTheHardLimitAllows() throws Exception {
    Pipeline pipeline =
        prepare(worker, "large-records.json", 1, "topic:max.message.bytes=68157440").start();

    Program tooLow = sendFrames(pipeline, 8 << 20);
    assertThat(tooLow.awaitEnd()).isEqualTo(1);
    assertThat(tooLow.output()).contains("RecordTooLargeError", "hard locked-memory limit");

    sendFrames(pipeline, 10 << 20).awaitSuccess();
    String checker = PythonPackage.example("check_frames.py");
    assertThat(testbed.host().run(python, checker, testbed.broker().address(), pipeline.name))
        .contains("All 10 frames are intact.");
  }
}
