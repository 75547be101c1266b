package io.rdmakafka.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/**
 * A process on a {@link Machine}. It is followed through files in the testbed's folder, which works
 * alike on the host and in the guest.
 */
public final class Program {
  private final Machine machine;
  private final Path base;

  Program(Machine machine, Path base) {
    this.machine = machine;
    this.base = base;
  }

  /** Writes the script that runs the command. */
  Path writeScript(List<String> command) throws IOException {
    return Files.writeString(
        file("sh"),
        """
        %s >%s 2>&1 </dev/null &
        echo $! >%s
        wait $! 2>/dev/null
        echo $? >%s
        """
            .formatted(
                command.stream().map(Program::quote).collect(Collectors.joining(" ")),
                quote(file("log").toString()),
                quote(file("pid").toString()),
                quote(file("status").toString())));
  }

  public String pid() throws IOException, InterruptedException {
    Wait.until(this + " to start", () -> read("pid").endsWith("\n"));
    return read("pid").strip();
  }

  /** Standard output and standard error so far. */
  public String output() throws IOException {
    return read("log");
  }

  /** The number in its line "NAME 123.", which it must have printed. */
  public long figure(String name) throws IOException {
    return greatest(name)
        .orElseThrow(
            () -> new IOException("%s printed no %s. See %s".formatted(this, name, logFile())));
  }

  /** The same for a count that it prints as it grows, and which starts at 0. */
  public long countSoFar(String name) throws IOException {
    return greatest(name).orElse(0);
  }

  public long residentBytes() throws IOException, InterruptedException {
    return Long.parseLong(machine.run("ps", "-o", "rss=", "-p", pid()).strip()) * 1024;
  }

  public Path logFile() {
    return file("log");
  }

  public boolean hasEnded() throws IOException {
    return read("status").endsWith("\n");
  }

  /** Returns the exit status. */
  public int awaitEnd() throws IOException, InterruptedException {
    Wait.until(this + " to end", this::hasEnded);
    return Integer.parseInt(read("status").strip());
  }

  /** Returns the output, or throws with it. */
  public String awaitSuccess() throws IOException, InterruptedException {
    if (awaitEnd() != 0) {
      throw failure();
    }
    return output();
  }

  /** Waits for something that this program should bring about, but not past its end. */
  public void awaitWhileRunning(String what, Wait.Condition condition)
      throws IOException, InterruptedException {
    Wait.until(
        what,
        () -> {
          boolean ended = hasEnded();
          boolean holds = condition.holds();
          if (ended && !holds) {
            throw failure();
          }
          return holds;
        });
  }

  public void awaitOutput(String text) throws IOException, InterruptedException {
    awaitWhileRunning(this + " to print \"" + text + "\"", () -> output().contains(text));
  }

  /** Takes a name as {@code kill} does, such as STOP. */
  public void signal(String name) throws IOException, InterruptedException {
    machine.run("kill", "-" + name, pid());
  }

  public void signalIfRunning(String name) throws IOException, InterruptedException {
    if (!hasEnded()) {
      machine.start("kill", List.of("kill", "-" + name, pid())).awaitEnd();
    }
  }

  public void kill() throws IOException, InterruptedException {
    signalIfRunning("KILL");
    awaitEnd();
  }

  @Override
  public String toString() {
    return base.getFileName().toString();
  }

  private OptionalLong greatest(String name) throws IOException {
    return output()
        .lines()
        .filter(line -> line.matches(name + " \\d+\\."))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .max();
  }

  private IOException failure() throws IOException {
    String output = output();
    return new IOException(
        "%s ended with status %s:%n%s"
            .formatted(
                this,
                read("status").strip(),
                output.substring(Math.max(0, output.length() - 3000))));
  }

  private Path file(String suffix) {
    return Path.of(base + "." + suffix);
  }

  private String read(String suffix) throws IOException {
    return Files.exists(file(suffix)) ? new String(Files.readAllBytes(file(suffix)), UTF_8) : "";
  }

  static String quote(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }
}
