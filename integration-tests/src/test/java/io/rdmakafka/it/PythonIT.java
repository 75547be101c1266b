package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.Ports;
import io.rdmakafka.testbed.Project;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The installed Python package: its own tests, its example, and each way to install it. */
class PythonIT extends Cluster {
  @TempDir static Path outside;
  private PythonPackage pythonPackage;
  private String python;

  @BeforeAll
  void install() throws Exception {
    pythonPackage = new PythonPackage(testbed.host(), outside);
    python = pythonPackage.installWheel();
  }

  private void passTests(String interpreter) throws Exception {
    testbed
        .host()
        .run(
            "env",
            "TEST_CONNECT=" + worker.api().url(),
            "TEST_WORKER_PID=" + worker.program().pid(),
            "TEST_BROKER=" + testbed.broker().address(),
            "TEST_CONFIG=" + Project.config("large-records.json"),
            "TEST_PORT=" + Ports.claim(2),
            interpreter,
            "-B",
            "-m",
            "pytest",
            "--quiet",
            "--tb=short",
            "-pno:cacheprovider",
            Project.PYTHON.resolve("tests").toString());
  }

  private void passExample(String interpreter) throws Exception {
    Pipeline pipeline =
        prepare(worker, "large-records.json", 1, "topic:max.message.bytes=68157440").start();
    String sender = PythonPackage.example("send_frames.py");
    String checker = PythonPackage.example("check_frames.py");
    assertThat(testbed.host().run(interpreter, sender, "127.0.0.1:" + pipeline.port, "fabric"))
        .isEqualTo("Kafka has 10 frames.\n");
    assertThat(testbed.host().run(interpreter, checker, testbed.broker().address(), pipeline.name))
        .contains("Frame 9: (2048, 2048) uint16", "All 10 frames are intact.");
  }

  @Test
  void itsTestsPass() throws Exception {
    passTests(python);
  }

  @Test
  void theExamplesFramesArriveIntact() throws Exception {
    passExample(python);
  }

  @Test
  void theWheelIsTypedAndHasTheProjectsVersion() throws Exception {
    assertThat(pythonPackage.shell("unzip -l dist/*.whl")).contains("py.typed", "_native.pyi");
    String version =
        testbed.host().run(python, "-c", "import rdmakafka; print(rdmakafka.__version__)").strip();
    assertThat(Project.pluginZip().toString()).endsWith("-" + version + ".zip");
    assertThat(pythonPackage.shell("ls dist")).contains("rdmakafka-" + version + ".tar.gz");
  }

  /** The repository is made from the working tree, so that what is not yet committed counts. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "dist/*.tar.gz",
        "./clone/sender/python",
        "\"git+file://$PWD/origin#subdirectory=sender/python\""
      })
  @LongRun
  void pipInstallsItFrom(String source) throws Exception {
    pythonPackage.shell(
        """
        rm -rf origin clone
        git init --quiet --bare origin
        git --git-dir=origin --work-tree="$checkout" add --all
        git --git-dir=origin --work-tree="$checkout" -c user.name=test \\
          -c user.email=test@localhost commit --quiet --no-verify --no-gpg-sign --message=test
        git clone --quiet origin clone
        """);
    String installed = pythonPackage.install(source);
    pythonPackage.shell("rm -rf origin clone");
    passExample(installed);
  }

  @Test
  @LongRun
  void itsTestsPassOnANewerPythonAndNumPy() throws Exception {
    String newer = System.getProperty("newer.python");
    assertThat(newer).as("-Dnewer.python, which scripts/test --long sets").isNotNull();
    pythonPackage.shell(
        """
        '%s' -m venv --system-site-packages --without-pip newer
        newer/bin/python -m pip install --no-build-isolation dist/*.tar.gz
        """
            .formatted(newer));
    passTests(outside.resolve("newer/bin/python").toString());
  }
}
