package io.rdmakafka.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.Test;

/** Makes each step of an open and a listen fail in turn, in a JVM that is short of descriptors. */
class FabricStartTest {
  @Test
  void aStartThatFailsHalfWayNamesTheCauseAndLeaksNoDescriptor() throws Exception {
    Process child =
        new ProcessBuilder(
                "prlimit",
                "--nofile=256",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                // The JVM must open no file of its own meanwhile, as it does for a cgroup's limits.
                "-XX:-UseContainerSupport",
                "-Xint",
                "-cp",
                System.getProperty("java.class.path"),
                FabricStartTest.class.getName())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    String output = new String(child.getInputStream().readAllBytes(), UTF_8);

    assertThat(child.waitFor()).as(output).isZero();
    assertThat(output).contains("Cannot open libfabric", "Cannot listen", "Listening");
    assertThat(output.lines())
        .allMatch(
            line -> line.matches("Leaked 0\\. (Listening|.*Raise the limit on open files.*)"));
  }

  public static void main(String[] arguments) throws IOException {
    // These load the libraries and the classes, which takes descriptors too.
    start();
    TransportException unused = new TransportException(TransportException.Reason.MISUSE, "");
    Deque<FileInputStream> held = new ArrayDeque<>();
    for (int spare = 0; spare < 24; spare++) {
      takeAll(held);
      for (int i = 0; i < spare; i++) {
        held.pop().close();
      }
      String outcome = start();
      int leaked = spare - takeAll(held);
      while (!held.isEmpty()) {
        held.pop().close();
      }
      System.out.println("Leaked " + leaked + ". " + outcome);
    }
  }

  private static String start() {
    try (Transport transport =
        Transport.open(
            new TransportOptions(TransportKind.FABRIC, InetAddress.getLoopbackAddress()))) {
      transport.listen(0);
      return "Listening";
    } catch (TransportException e) {
      return e.getMessage();
    }
  }

  private static int takeAll(Deque<FileInputStream> held) {
    for (int taken = 0; ; taken++) {
      try {
        held.push(new FileInputStream("/dev/null"));
      } catch (FileNotFoundException noneLeft) {
        return taken;
      }
    }
  }
}
