package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Users' own projects, in an empty folder, that depend on the installed libraries. */
class DependentProjectsIT extends Cluster {
  /**
   * The scratch repository links to the user's own for everything but our group, so that nothing is
   * downloaded twice, nothing is installed there, and an earlier install cannot stand in.
   */
  private static final String INSTALL_JARS =
      """
      mkdir -p repository/io checkout
      find "$1/" -mindepth 1 -maxdepth 1 ! -name io -exec ln -st repository {} +
      find "$1/io/" -mindepth 1 -maxdepth 1 ! -name rdmakafka -exec ln -st repository/io {} +
      tar -C "$0" --exclude=target --exclude=.git -c . | tar -C checkout -x
      maven checkout install -Dmaven.test.skip --projects sender --also-make
      rm -rf checkout
      """;

  private static final String POM =
      """
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>example</groupId>
        <artifactId>camera</artifactId>
        <version>1</version>
        <properties><maven.compiler.release>17</maven.compiler.release></properties>
        <dependencies>%s</dependencies>
      </project>
      """;

  private static final String RUN_CAMERA =
      """
      plugins=org.apache.maven.plugins
      maven camera $plugins:maven-compiler-plugin:3.14.1:compile \\
        $plugins:maven-dependency-plugin:3.8.1:copy-dependencies
      java -cp 'camera/target/classes:camera/target/dependency/*' Camera
      """;

  @TempDir Path folder;

  @Override
  Worker.Launch mainWorker() {
    return new Worker.Launch("worker-standalone.properties", false);
  }

  /** Runs in the empty folder, with the checkout as $0. */
  private String shell(String script, Object argument) throws Exception {
    String start =
        """
        cd "$2"
        maven() { (cd "$1"; mvn --batch-mode --quiet -Dmaven.repo.local="$OLDPWD/repository" "${@:2}"); }
        """;
    return testbed
        .host()
        .run(
            "bash",
            "-ec",
            start + script,
            Project.ROOT.toString(),
            argument.toString(),
            folder.toString());
  }

  private void write(String name, String content) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, content);
  }

  private static String firstExampleOfTheManual(String language) throws IOException {
    Matcher example =
        Pattern.compile("(?s)```" + language + "\n(.*?)```")
            .matcher(Files.readString(Project.ROOT.resolve("docs/streams.md")));
    assertThat(example.find()).as("an example in " + language).isTrue();
    return example.group(1);
  }

  @Test
  void aMavenProjectRunsTheManualsExample() throws Exception {
    closeAfterTest(() -> shell("rm -rf repository", "")); // JUnit would warn of each link.
    shell(INSTALL_JARS, System.getProperty("localRepository"));
    Pipeline pipeline = prepare(worker, "streams.json", 1).start();
    write("camera/pom.xml", POM.formatted(firstExampleOfTheManual("xml")));
    write(
        "camera/src/main/java/Camera.java",
        firstExampleOfTheManual("java")
                .replace(
                    "try (",
                    "class Camera { public static void main(String[] a) throws Exception {"
                        + " byte[] image = {'h', 'i'}; try (")
                .replace("192.0.2.1:7471,192.0.2.2:7471", "127.0.0.1:" + pipeline.port)
                .replace(".connect()", ".transport(TransportKind.FABRIC).connect()")
            + "}}");

    shell(RUN_CAMERA, "");

    assertThat(pipeline.topic.read(2))
        .map(record -> List.of(text(record.key()), text(record.value()), header(record, "unit")))
        .containsOnly(List.of("left", "hi", "mV"));
    assertThat(shell("ls camera/target/dependency | sed 's/-[0-9.]*jar$//'", "").lines())
        .containsExactlyInAnyOrder("rdma-kafka-sender", "rdma-kafka-protocol", "rdma-transport");
    String list = "for jar in repository/io/rdmakafka/*/*/*-$1.jar; do unzip -Z1 $jar; done";
    assertThat(shell(list, "sources").lines())
        .contains(
            "io/rdmakafka/sender/StreamSender.java",
            "io/rdmakafka/transport/PlainSender.java",
            "io/rdmakafka/protocol/Records.java");
    assertThat(shell(list, "javadoc").lines())
        .contains(
            "io/rdmakafka/sender/StreamSender.html", "io/rdmakafka/transport/PlainSender.html");
  }

  /** {@link CLibraryIT} runs the static library's target. This one needs no LD_LIBRARY_PATH. */
  @Test
  void aCMakeProjectFindsTheSharedLibraryInAMovedPrefix() throws Exception {
    Pipeline pipeline = prepare(worker, "streams.json", 1).start();
    write(
        "camera/CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.16)
        project(camera C)
        find_package(rdmakafka REQUIRED)
        add_executable(camera first_record.c)
        target_link_libraries(camera rdmakafka::rdmakafka)
        """);
    shell(
        """
        cmake --install "$1" --prefix "$PWD/installed"
        mv installed moved
        cp "$0/sender/c/examples/first_record.c" camera
        cmake -S camera -B build -DCMAKE_PREFIX_PATH="$PWD/moved"
        cmake --build build
        """,
        Project.C_BUILD);

    assertThat(shell("ldd build/camera; build/camera 127.0.0.1:$1 transport=fabric", pipeline.port))
        .contains(folder.resolve("moved").toString(), "Kafka has the record.");
    assertThat(text(pipeline.topic.read(1).get(0).value())).isEqualTo("hello");
  }
}
