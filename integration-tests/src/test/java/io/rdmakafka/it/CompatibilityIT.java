package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Worker;
import io.rdmakafka.testbed.load.Load;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The one ZIP on each kind of worker that the manual promises. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CompatibilityIT {
  private static final String STANDALONE = "worker-standalone.properties";

  private Containers containers;

  @BeforeAll
  void startBroker() throws Exception {
    containers = new Containers();
  }

  @AfterAll
  void stopBroker() {
    if (containers != null) {
      containers.close();
    }
  }

  private Pipeline start(Container machine, Worker worker, String file, String... changes)
      throws Exception {
    return new Pipeline(
            containers.testbed, containers.siteOf(machine.spec.name()), worker, file, 1, changes)
        .start();
  }

  /** Each two of the three choices meet once. */
  @ParameterizedTest
  @CsvSource({
    "3.9, 17, exactly-once",
    "3.9, 25, standalone",
    "4.4, 25, distributed",
    "4.4, 17, standalone"
  })
  void bothKindsOfSenderPass(String kafka, int java, String mode) throws Exception {
    Path jars = kafka.equals("3.9") ? Container.OLDEST_KAFKA : Container.NEWEST_KAFKA;
    try (Container machine =
        containers.add(
            new Container.Spec("kafka" + kafka.charAt(0) + "-java" + java, java, jars, false))) {
      Worker worker =
          containers.testbed.startWorker(
              machine, new Worker.Launch("worker-" + mode + ".properties", false));
      assertThat(worker.api().call("GET", "/").get("version").asText()).startsWith(kafka + ".");
      assertThat(machine.run("java", "-version")).contains("version \"" + java);

      try (Pipeline bytes = start(machine, worker, "fabric.json");
          Pipeline typed = start(machine, worker, "json.json")) {
        bytes.pass(new Load(2, 500, 100));
        bytes.pass(Load.ofStreams(2, 20, 200_000));
        Path json = Files.writeString(containers.testbed.folder().resolve("json"), "{\"a\":1}");
        typed.stream("s", json).awaitSuccess();
        assertThat(typed.topic.read(1).get(0).value()).asString().isEqualTo("{\"a\":1}");
      }
    }
  }

  @Test
  void twoVersionsRunInOneWorker() throws Exception {
    Path plugins = containers.testbed.folder().resolve("plugins");
    Path later = copyAsVersion(plugins, "99.0.0");
    try (Container machine = containers.add(new Container.Spec("two-versions"))) {
      Worker worker =
          containers.testbed.startWorker(
              machine,
              new Worker.Launch(
                  STANDALONE, Map.of("plugin.path", plugins + "," + later), false, List.of()));
      List<String> versions =
          worker.api().call("GET", "/connector-plugins").findParents("class").stream()
              .filter(plugin -> plugin.get("class").asText().endsWith("RdmaSourceConnector"))
              .map(plugin -> plugin.get("version").asText())
              .toList();
      assertThat(versions).hasSize(2).contains("99.0.0");

      try (Pipeline one =
              start(machine, worker, "fabric.json", "connector.plugin.version=" + versions.get(0));
          Pipeline two =
              start(
                  machine, worker, "fabric.json", "connector.plugin.version=" + versions.get(1))) {
        one.pass(Load.ofStreams(1, 100, 100));
        two.pass(Load.ofStreams(1, 100, 100));
        assertThat(
                machine
                    .run(
                        "grep",
                        "-o",
                        "librdmakafka_jni[0-9]*",
                        "/proc/" + worker.program().pid() + "/maps")
                    .lines()
                    .distinct())
            .hasSize(2);
      }
    }
  }

  @Test
  void aNoexecTemporaryFolderIsExplainedAndCanBeLeft() throws Exception {
    try (Container machine =
        containers.add(new Container.Spec("noexec", 17, Container.NEWEST_KAFKA, true))) {
      Program doctor = machine.startCli(List.of("doctor", "--transport=fabric"));
      assertThat(doctor.awaitEnd()).isEqualTo(1);
      assertThat(doctor.output()).contains("noexec", "-Dio.rdmakafka.native.dir");

      List<String> elsewhere =
          List.of("env", "JAVA_TOOL_OPTIONS=-Dio.rdmakafka.native.dir=/var/tmp");
      Worker worker =
          containers.testbed.startWorker(
              machine, new Worker.Launch(STANDALONE, Map.of(), false, elsewhere));
      try (Pipeline pipeline = start(machine, worker, "fabric.json")) {
        pipeline.pass(new Load(1, 100, 100));
      }
    }
  }

  /** Returns a second plugin path, with the same jars under another version. */
  private static Path copyAsVersion(Path plugins, String version) throws IOException {
    Path copy =
        Files.createDirectories(plugins.resolveSibling("plugins-" + version).resolve("rdma"));
    try (Stream<Path> jars =
        Files.find(plugins, 3, (path, attributes) -> path.getParent().endsWith("lib"))) {
      for (Path jar : jars.toList()) {
        try (FileSystem entries =
            FileSystems.newFileSystem(Files.copy(jar, copy.resolve(jar.getFileName())))) {
          Path manifest = entries.getPath("META-INF/MANIFEST.MF");
          Files.writeString(
              manifest,
              Files.readString(manifest)
                  .replaceFirst("(Implementation-Version: ).*", "$1" + version));
        }
      }
    }
    return copy.getParent();
  }
}
