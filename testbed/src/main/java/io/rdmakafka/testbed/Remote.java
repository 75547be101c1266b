package io.rdmakafka.testbed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Another host for senders, reached with ssh. It gets a copy of each file that a command names. */
public final class Remote extends Host {
  private final List<String> ssh = new ArrayList<>(List.of("ssh", "-o", "BatchMode=yes"));
  private final Set<String> copied = new HashSet<>();
  private final Path testbedFolder;
  private String copies = "";

  private Remote(List<String> sshArguments, Path testbedFolder) throws IOException {
    super(Files.createDirectory(testbedFolder.resolve("remote")));
    this.testbedFolder = testbedFolder;
    ssh.addAll(sshArguments);
  }

  /** Throws with what ssh says, if it cannot log in without asking. */
  public static Remote reach(List<String> sshArguments, Path testbedFolder) throws IOException {
    Remote remote = new Remote(sshArguments, testbedFolder);
    remote.copies = remote.runHere("\"$@\" 'mktemp -d -t rdma-kafka-XXXXXX'");
    return remote;
  }

  @Override
  public synchronized Program start(String name, List<String> command) throws IOException {
    StringJoiner line = new StringJoiner(" ", "ulimit -Sl hard; exec ", "");
    StringJoiner files = new StringJoiner(" ");
    for (String word : command) {
      StringJoiner classPath = new StringJoiner(":");
      for (String part : word.split(":", -1)) {
        classPath.add(relocate(part, files));
      }
      line.add(Program.quote(classPath.toString()));
    }
    if (files.length() > 0) {
      String unpack = Program.quote("tar -xC " + Program.quote(copies));
      runHere("tar -chC / " + files + " | \"$@\" " + unpack);
    }
    List<String> wrapped = new ArrayList<>(ssh);
    wrapped.add(1, "-tt"); // With a terminal, the program ends when its connection does.
    wrapped.add(line.toString());
    return super.start(name, wrapped);
  }

  @Override
  protected String javaProgram() {
    return "java";
  }

  @Override
  public String bootstrapServers(Broker broker) {
    return broker.addressForOthers();
  }

  @Override
  public synchronized void close() {
    super.close();
    try {
      runHere("\"$@\" " + Program.quote("rm -r " + Program.quote(copies)));
    } catch (IOException e) {
      System.err.println("The other host may still have " + copies + ". " + e.getMessage());
    }
  }

  /** Returns the word as the other host needs it, and notes a file that it does not have yet. */
  private String relocate(String word, StringJoiner toCopy) {
    if (!word.startsWith(Project.ROOT + "/") && !word.startsWith(testbedFolder + "/")) {
      return word;
    }
    String path = word.replaceFirst("/\\*$", "").substring(1);
    if (copied.add(path)) {
      toCopy.add(Program.quote(path));
    }
    return copies + word;
  }

  /** In the script, "$@" is ssh. Returns its standard output. */
  private String runHere(String script) throws IOException {
    List<String> command = new ArrayList<>(List.of("bash", "-o", "pipefail", "-c", script, "-"));
    command.addAll(ssh);
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    process.getOutputStream().close();
    String output = process.inputReader().lines().collect(Collectors.joining("\n"));
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(
          "`%s` failed. It must log in with a key, without asking."
              .formatted(String.join(" ", ssh)));
    }
    return output;
  }
}
