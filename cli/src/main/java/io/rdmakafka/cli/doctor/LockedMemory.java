package io.rdmakafka.cli.doctor;

import io.rdmakafka.cli.doctor.Finding.Check;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The limit on the bytes that a process may pin. */
record LockedMemory(long limit) {
  private static final Pattern LINE = Pattern.compile("Max locked memory +(\\d{1,18}) ");

  static LockedMemory ofThisProcess() throws IOException {
    Matcher line = LINE.matcher(Files.readString(Path.of("/proc/self/limits")));
    return new LockedMemory(line.find() ? Long.parseLong(line.group(1)) : Long.MAX_VALUE);
  }

  /**
   * Takes what was just pinned with success. Root may pass the limit, but a worker seldom is root.
   */
  Finding judgePinned(long bytes) {
    String facts =
        "Pinned %s of buffers. The locked-memory limit is %s.".formatted(format(bytes), describe());
    return bytes <= limit
        ? Finding.ok(Check.MEMORY, "", facts)
        : Finding.warning(
            Check.MEMORY,
            "",
            facts
                + " This user may pass it, but a worker without CAP_IPC_LOCK cannot. Raise it"
                + " there: ulimit -l unlimited, or LimitMEMLOCK=infinity under systemd.");
  }

  String describe() {
    return limit == Long.MAX_VALUE ? "unlimited" : format(limit);
  }

  static String format(long bytes) {
    return String.format(Locale.ROOT, "%.1f MiB", bytes / (double) (1 << 20));
  }
}
