package io.rdmakafka.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Libraries load once in a process, so each case has a JVM of its own. */
class LoadingTest {
  @TempDir Path folder;

  /** Opens a transport, and then makes compiled code raise the SIGSEGV that the JVM relies on. */
  static final class Child {
    public static void main(String[] args) {
      System.setProperty(
          "os.arch", System.getenv().getOrDefault("PROCESSOR", System.getProperty("os.arch")));
      try {
        Transport.open(
                new TransportOptions(
                    TransportKind.valueOf(args[0]), InetAddress.getLoopbackAddress()))
            .close();
      } catch (TransportException e) {
        System.out.println(e.reason() + ": " + e.getMessage());
        return;
      }
      int sum = 0;
      for (int i = 0; i < 200_000; i++) {
        sum += length(args);
      }
      try {
        System.out.println(length(null) + sum);
      } catch (NullPointerException expected) {
        System.out.println("survived");
      }
    }

    private static int length(String[] array) {
      return array.length;
    }
  }

  private String runChild(TransportKind kind, Path nativeFolder, Map<String, String> environment)
      throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xbatch",
                "-Dio.rdmakafka.native.dir=" + nativeFolder,
                "-cp",
                System.getProperty("java.class.path"),
                Child.class.getName(),
                kind.name())
            .directory(folder.toFile())
            .redirectErrorStream(true);
    builder.environment().keySet().removeIf(name -> name.endsWith("_NO_BACKTRACE"));
    builder.environment().putAll(environment);
    return new String(builder.start().getInputStream().readAllBytes(), UTF_8);
  }

  @Test
  void libfabricLeavesTheJvmItsSignalsAndNoFileBehind() throws IOException {
    assertThat(runChild(TransportKind.FABRIC, folder, Map.of())).contains("survived");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void ioUringIsRefusedSinceItsReadsCannotBeChecked() throws IOException {
    assertThat(runChild(TransportKind.FABRIC, folder, Map.of("FI_TCP_IO_URING", "1")))
        .contains("FI_TCP_IO_URING is set", "Unset the variable");
  }

  @Test
  void unusableRdmaCoreNamesItsPackages() throws IOException {
    Files.createFile(folder.resolve("libibverbs.so.1"));

    assertThat(runChild(TransportKind.VERBS, folder, Map.of("LD_LIBRARY_PATH", folder.toString())))
        .contains("NO_LIBRARY", "libibverbs.so.1", "Install librdmacm1 and ibverbs-providers");
  }

  @Test
  void unusableLibfabricStopsOnlyItsOwnTransport() throws IOException {
    Files.createFile(folder.resolve("libfabric.so.1"));
    Map<String, String> environment = Map.of("LD_LIBRARY_PATH", folder.toString());

    assertThat(runChild(TransportKind.FABRIC, folder, environment))
        .contains("NO_LIBRARY", "Install libfabric1");
    assertThat(runChild(TransportKind.VERBS, folder, environment))
        .containsAnyOf("NO_DEVICE", "BAD_ADDRESS");
  }

  @Test
  void anotherProcessorIsNamedBesideThoseOfTheBuild() throws IOException {
    assertThat(runChild(TransportKind.FABRIC, folder, Map.of("PROCESSOR", "riscv64")))
        .contains(
            "NO_LIBRARY",
            "no native library for linux-riscv64",
            "built for linux-" + System.getProperty("os.arch"));
  }

  @Test
  void anUnusableFolderNamesThePropertyThatMovesIt() throws IOException {
    assertThat(runChild(TransportKind.FABRIC, folder.resolve("absent"), Map.of()))
        .contains("NO_LIBRARY", "absent", "-Dio.rdmakafka.native.dir");
  }
}
