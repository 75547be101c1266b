package io.rdmakafka.sender;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.transport.LockedMemoryLimit;
import io.rdmakafka.transport.TransportKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogRegionsTest {
  @ParameterizedTest
  @CsvSource({
    "VERBS, unlimited, 32, 32",
    "VERBS, 8388608, 1, 0",
    "FABRIC, 65536, 32, 32",
    "FABRIC, 65536, 1024, 64"
  })
  void theLogIsPinnedOnlyWhereThatTakesFromNoLimit(
      TransportKind kind, String softLimit, long memoryMiB, int directMiB, @TempDir Path folder)
      throws IOException {
    Path limits =
        Files.writeString(
            folder.resolve("limits"),
            Files.readString(LockedMemoryLimit.OWN_LIMITS)
                .replaceFirst(
                    "(Max locked memory +)\\w+( +)\\w+", "$1" + softLimit + "$2unlimited"));
    SenderOptions options =
        StreamSender.builder("s", "127.0.0.1:10").transport(kind).memory(memoryMiB << 20).options();

    assertThat(LogRegions.directBytes(options, limits)).isEqualTo(directMiB << 20);
  }
}
