package io.rdmakafka.testbed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What a process has used so far, and its memory now. */
public record Usage(long userNanos, long cpuNanos, long residentBytes) {
  private static final long NANOS_A_TICK = 10_000_000;

  public static Usage ofThisProcess() throws IOException {
    return parse(
        Files.readString(Path.of("/proc/self/stat"))
            + Files.readString(Path.of("/proc/self/status")));
  }

  /** Takes a process's stat, and then its status. */
  static Usage parse(String files) {
    // Fields 14 and 15, counted from 3, which follows the name.
    String[] stat = files.substring(files.indexOf(") ") + 2).split(" ", -1);
    long user = Long.parseLong(stat[11]) * NANOS_A_TICK;
    long system = Long.parseLong(stat[12]) * NANOS_A_TICK;
    long residentKib = Long.parseLong(files.replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1"));
    return new Usage(user, user + system, residentKib * 1024);
  }
}
