package io.rdmakafka.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.rdmakafka.testbed.Ports;
import io.rdmakafka.testbed.Project;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the build hands to users. */
class PackagingIT {
  @TempDir Path folder;

  private static String run(String... command) throws IOException {
    return new String(
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .start()
            .getInputStream()
            .readAllBytes(),
        UTF_8);
  }

  private static List<String> find(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.toList();
    }
  }

  @Test
  void theSbomAndTheNoticesAccountForEveryJar() throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(Project.pluginZip())) {
      Path plugin = list(zip.getPath("/")).get(0);
      String notices = Files.readString(plugin.resolve("doc/THIRD-PARTY.md"));
      List<String> jars = new ArrayList<>(List.of(plugin.getFileName() + ".jar"));
      for (var part :
          new ObjectMapper()
              .readTree(Files.readString(plugin.resolve("sbom.cdx.json")))
              .get("components")) {
        String name = part.get("name").asText();
        jars.add(name + "-" + part.get("version").asText() + ".jar");
        if (!part.get("group").asText().equals("io.rdmakafka")) {
          assertThat(notices).contains("`" + name + "`");
        }
      }

      assertThat(list(plugin.resolve("lib")))
          .map(jar -> jar.getFileName().toString())
          .hasSameElementsAs(jars);
      assertThat(plugin.resolve("manifest.json")).content().doesNotContain("${");
      assertThat(plugin.resolve("doc/CHANGELOG.md")).exists();
    }
  }

  /** It fails after a build without the cross compiler, which scripts/test installs. */
  @ParameterizedTest
  @CsvSource({"amd64, X86-64, 4096", "aarch64, AArch64, 65536"})
  void eachNativeLibraryIsShippedAndNeedsOnlyAnOldGlibc(
      String processor, String machine, int largestPage) throws IOException {
    String name = "io/rdmakafka/transport/linux-" + processor + "/librdmakafka_jni.so";
    Path library = folder.resolve("library");
    try (FileSystem cli = FileSystems.newFileSystem(Project.CLI_JAR);
        FileSystem zip = FileSystems.newFileSystem(Project.pluginZip())) {
      Files.copy(cli.getPath(name), library);
      Path plugin = list(zip.getPath("/")).get(0);
      Path transport =
          list(plugin.resolve("lib")).stream()
              .filter(jar -> jar.toString().contains("/rdma-transport-"))
              .findAny()
              .orElseThrow();
      try (FileSystem jar = FileSystems.newFileSystem(transport)) {
        assertThat(Files.readAllBytes(jar.getPath(name))).isEqualTo(Files.readAllBytes(library));
      }
      assertThat(plugin.resolve("manifest.json")).content().contains("linux-" + processor);
    }
    String headers = run("env", "LC_ALL=C", "readelf", "-hldVW", library.toString());

    assertThat(headers).containsPattern("Machine: .*" + machine);
    assertThat(find("Shared library: \\[(\\S+)]", headers))
        .isNotEmpty()
        .allMatch(needed -> needed.matches("(libc|libdl|libpthread|ld-linux).*"));
    assertThat(find("GLIBC_2\\.(\\d+)", headers))
        .isNotEmpty()
        .allMatch(minor -> Integer.parseInt(minor) <= 31);
    assertThat(find("(?m)^ +LOAD .* (0x\\w+)$", headers))
        .isNotEmpty()
        .allMatch(alignment -> Integer.decode(alignment) >= largestPage);
  }

  @Test
  void aBuildWithoutAWorkingCrossCompilerSaysSoAndKeepsNoEarlierLibrary() throws IOException {
    String host = System.getProperty("os.arch");
    String other = host.equals("amd64") ? "aarch64" : "amd64";
    Path output = folder.resolve("output");
    Files.createFile(
        Files.createDirectories(output.resolve("linux-" + other)).resolve("librdmakafka_jni.so"));
    Files.createSymbolicLink(
        folder.resolve(other.replace("amd64", "x86_64") + "-linux-gnu-gcc"), Path.of("/bin/false"));

    String said =
        run(
            "env",
            "PATH=" + folder + ":" + System.getenv("PATH"),
            "cmake",
            "-DJAVA_HOME=" + System.getProperty("java.home"),
            "-DHOST=" + host,
            "-DBUILD=" + folder,
            "-DOUTPUT=" + output,
            "-P",
            Project.ROOT.resolve("native/cmake/build-jni.cmake").toString());

    assertThat(said).contains("will not run on linux-" + other, "install gcc-");
    assertThat(output.resolve("linux-" + host + "/librdmakafka_jni.so")).isNotEmptyFile();
    assertThat(output.resolve("linux-" + other)).doesNotExist();
    assertThat(output.resolve("platforms.properties")).hasContent("native.platforms=linux-" + host);
  }

  @Test
  void theCommandRunsFromACopyThroughALink() throws IOException {
    Path home = Files.createDirectory(folder.resolve("a folder"));
    for (String name : List.of("rdma-kafka", "rdma-kafka.jar")) {
      Files.copy(
          Project.CLI_JAR.resolveSibling(name),
          home.resolve(name),
          StandardCopyOption.COPY_ATTRIBUTES);
    }
    String link =
        Files.createSymbolicLink(folder.resolve("link"), home.resolve("rdma-kafka")).toString();
    // They make the doctor use Avro, and name Kafka's classes, whose packages are moved.
    Path config =
        Files.writeString(
            folder.resolve("a config"),
            """
            {"topic": "t", "rdma.transport": "fabric", "rdma.listen.address": "127.0.0.1", "rdma.listen.port": %d,
             "payload.format": "avro", "payload.avro.schema": "{\\"type\\": \\"int\\", \\"logicalType\\": \\"date\\"}",
             "key.converter": "ByteArrayConverter", "value.converter": "JsonConverter"}
            """
                .formatted(Ports.claim(1)));
    Path bare = Files.writeString(folder.resolve("bare.properties"), "name=n\ntopic=t\n");

    assertThat(run(link, "doctor", "--config", config.toString()))
        .startsWith("ok       config")
        .endsWith("The connector can run here.\n");
    assertThat(run(link, "doctor", "--config", bare.toString()))
        .contains(
            "Add key.converter=org.apache.kafka.connect.converters.ByteArrayConverter ",
            "Add value.converter=org.apache.kafka.connect.converters.ByteArrayConverter ");
  }

  /** It reports a setting that it would ignore only as a warning, so it must say nothing. */
  @Test
  void systemdFindsNoFaultInTheUnit() throws IOException {
    String name = "kafka-connect-rdma.service";
    // It checks that the program exists.
    String unit =
        Files.readString(Project.config("deploy/" + name))
            .replace("/opt/kafka/bin/connect-distributed.sh", "/bin/true");
    Path copy = Files.writeString(folder.resolve(name), unit);

    assertThat(
            run(
                "bash",
                "-c",
                "systemd-analyze verify --recursive-errors=no \"$0\"; echo $?",
                copy.toString()))
        .isEqualTo("0\n");
  }
}
