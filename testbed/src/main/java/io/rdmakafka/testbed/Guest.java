package io.rdmakafka.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** The machine of {@code scripts/guest}, booted once and then told on its console what to run. */
public final class Guest extends Machine {
  public static final String RECEIVER_IP = "198.51.100.1";
  public static final String SENDER_IP = "198.51.100.2";

  static final String HOST_IP = "203.0.113.100";

  /** Fixed at the boot. Each worker takes one or two for good, and the long run starts many. */
  private static final int EXPOSED_PORTS = 24;

  private static final String RUN_SCRIPTS =
      "touch \"$0\"; while read -r script; do bash \"$script\" & done";

  private final Queue<Integer> exposedPorts = new ArrayDeque<>();
  private final Process emulator;

  Guest(Path folder, Broker broker) throws IOException {
    super(Files.createDirectory(folder.resolve("guest")));
    List<String> command =
        new ArrayList<>(List.of("setsid", Project.ROOT.resolve("scripts/guest").toString()));
    command.addAll(List.of("--stdin", "--timeout", "0", "--write", folder.toString()));
    command.addAll(List.of("--reach", Integer.toString(broker.portForOthers())));
    while (exposedPorts.size() < EXPOSED_PORTS) {
      int port = Ports.claim(1);
      exposedPorts.add(port);
      command.addAll(List.of("--expose", Integer.toString(port)));
    }
    command.addAll(List.of("bash", "-c", RUN_SCRIPTS, this.folder.resolve("ready").toString()));
    emulator =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(this.folder.resolve("console.log").toFile())
            .start();
  }

  void awaitBoot() throws IOException, InterruptedException {
    Wait.until(
        "the guest to boot",
        () -> {
          if (!emulator.isAlive()) {
            throw new IOException(
                "The guest did not boot:\n" + Files.readString(folder.resolve("console.log")));
          }
          return Files.exists(folder.resolve("ready"));
        });
  }

  @Override
  protected void launch(Path script) throws IOException {
    emulator.getOutputStream().write((script + "\n").getBytes(UTF_8));
    emulator.getOutputStream().flush();
  }

  /** Under emulation, verifying, optimising and compiling cold code cost more than they earn. */
  @Override
  protected List<String> jvmFlags() {
    return List.of(
        "-XX:TieredStopAtLevel=1",
        "-XX:CompileThresholdScaling=10",
        "-XX:+UseSerialGC",
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:-BytecodeVerificationRemote");
  }

  @Override
  public int serverPort() {
    return exposedPorts.remove();
  }

  @Override
  public String serverAddress() {
    return "203.0.113.15";
  }

  @Override
  public void close() {
    List<ProcessHandle> below = emulator.descendants().toList();
    emulator.destroy();
    below.forEach(ProcessHandle::destroyForcibly);
    emulator.onExit().join();
  }
}
