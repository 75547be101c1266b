package io.rdmakafka.testbed.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The CPU time that a process on this host and each of its threads have used, from /proc. */
record CpuTimes(Times process, Map<String, Times> threads) {
  private static final long NANOS_A_TICK = 10_000_000;

  /** In nanoseconds. The kernel keeps the first 15 characters of a name. */
  record Times(String name, long user, long kernel) {
    /** Reads a stat file. The name is in brackets, and may itself hold any character. */
    static Times parse(String stat) {
      int close = stat.lastIndexOf(')');
      String[] fields = stat.substring(close + 2).split(" ", -1);
      return new Times(
          stat.substring(stat.indexOf('(') + 1, close),
          Long.parseLong(fields[11]) * NANOS_A_TICK,
          Long.parseLong(fields[12]) * NANOS_A_TICK);
    }

    long total() {
      return user + kernel;
    }

    private Times since(@Nullable Times earlier) {
      return earlier == null ? this : new Times(name, user - earlier.user, kernel - earlier.kernel);
    }
  }

  /** Returns null if the process has ended. */
  static @Nullable CpuTimes read(String pid, boolean withThreads) {
    Path folder = Path.of("/proc", pid);
    Times process = read(folder);
    String[] ids = withThreads ? folder.resolve("task").toFile().list() : new String[0];
    if (process == null || ids == null) {
      return null;
    }
    Map<String, Times> threads = new HashMap<>();
    for (String id : ids) {
      Times thread = read(folder.resolve("task").resolve(id));
      if (thread != null) {
        threads.put(id, thread);
      }
    }
    return new CpuTimes(process, threads);
  }

  CpuTimes since(CpuTimes earlier) {
    Map<String, Times> used = new HashMap<>();
    threads.forEach((id, times) -> used.put(id, times.since(earlier.threads.get(id))));
    return new CpuTimes(process.since(earlier.process), used);
  }

  /** The sum over the threads whose names match. */
  Times of(String nameRegex) {
    List<Times> matching =
        threads.values().stream().filter(times -> times.name.matches(nameRegex)).toList();
    return new Times(
        nameRegex,
        matching.stream().mapToLong(Times::user).sum(),
        matching.stream().mapToLong(Times::kernel).sum());
  }

  private static @Nullable Times read(Path folder) {
    try {
      return Times.parse(Files.readString(folder.resolve("stat"), ISO_8859_1));
    } catch (IOException ended) {
      return null;
    }
  }
}
