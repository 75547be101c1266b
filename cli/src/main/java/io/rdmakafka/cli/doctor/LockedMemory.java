package io.rdmakafka.cli.doctor;

import static io.rdmakafka.transport.LockedMemoryLimit.OWN_LIMITS;
import static io.rdmakafka.transport.LockedMemoryLimit.UNLIMITED;

import io.rdmakafka.cli.doctor.Finding.Check;
import io.rdmakafka.transport.LockedMemoryLimit;
import java.io.IOException;
import java.util.Locale;

/** The limit on the bytes that a process may pin. */
record LockedMemory(long limit) {
  static LockedMemory ofThisProcess() throws IOException {
    return new LockedMemory(LockedMemoryLimit.in(OWN_LIMITS).orElse(UNLIMITED));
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
    return limit == UNLIMITED ? "unlimited" : format(limit);
  }

  static String format(long bytes) {
    return String.format(Locale.ROOT, "%.1f MiB", bytes / (double) (1 << 20));
  }
}
