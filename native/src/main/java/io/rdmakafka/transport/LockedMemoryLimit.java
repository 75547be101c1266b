package io.rdmakafka.transport;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads how many bytes a process may pin. */
public final class LockedMemoryLimit {
  public static final Path OWN_LIMITS = Path.of("/proc/self/limits");
  public static final long UNLIMITED = Long.MAX_VALUE;

  private static final Pattern LINE =
      Pattern.compile("Max locked memory +(?:(\\d{1,18})|unlimited) ");

  private LockedMemoryLimit() {}

  /** Returns the soft limit in a process's limits file, or nothing if that does not give it. */
  public static OptionalLong in(Path limits) throws IOException {
    Matcher line = LINE.matcher(Files.readString(limits));
    if (!line.find()) {
      return OptionalLong.empty();
    }
    return OptionalLong.of(line.group(1) == null ? UNLIMITED : Long.parseLong(line.group(1)));
  }
}
