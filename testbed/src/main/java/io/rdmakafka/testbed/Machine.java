package io.rdmakafka.testbed;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Where workers and senders run: this host, or the guest. Closing it ends all that it started. */
public abstract sealed class Machine implements AutoCloseable permits Host, Guest {
  final Path folder;
  private int programs;

  Machine(Path folder) {
    this.folder = folder;
  }

  public synchronized Program start(String name, List<String> command) throws IOException {
    Program program = new Program(this, folder.resolve(name + "-" + ++programs));
    launch(program.writeScript(command));
    return program;
  }

  /** Runs a command to its successful end, and returns its output. */
  public String run(String... command) throws IOException, InterruptedException {
    return start("command", List.of(command)).awaitSuccess();
  }

  /** Returns the command that runs Java here with these arguments. */
  public List<String> java(List<String> arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(jvmFlags());
    command.addAll(arguments);
    return command;
  }

  /** Starts {@code rdma-kafka}. */
  public Program startCli(List<String> arguments) throws IOException {
    List<String> all = new ArrayList<>(List.of("-jar", Project.CLI_JAR.toString()));
    all.addAll(arguments);
    return start("rdma-kafka", java(all));
  }

  /** Starts a main class of the testbed that needs no more than the command's own libraries. */
  public Program startMain(Class<?> main, List<String> arguments) throws IOException {
    List<String> all =
        new ArrayList<>(
            List.of("-cp", Project.TESTBED_JAR + ":" + Project.CLI_JAR, main.getName()));
    all.addAll(arguments);
    return start(main.getSimpleName(), java(all));
  }

  @Override
  public abstract void close();

  abstract void launch(Path script) throws IOException;

  abstract List<String> jvmFlags();

  /** Returns a port on which a server here is reachable as the host's 127.0.0.1. */
  abstract int serverPort() throws IOException;

  /** The address to which such a server binds. */
  abstract String serverAddress();

  abstract String bootstrapServers(Broker broker);
}
