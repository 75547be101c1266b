package io.rdmakafka.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Runs {@link SoftIwarp} in a guest of its own, since a guest has one kind of device. */
@EnabledIfSystemProperty(
    named = "long",
    matches = "true",
    disabledReason = "scripts/test --long runs this.")
class SoftIwarpTest {
  @Test
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  void thePlainSenderIsRightOnIwarp() throws Exception {
    Process guest =
        new ProcessBuilder(
                "../scripts/guest",
                "--iwarp",
                "--timeout",
                "600",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                "org.junit.platform.console.ConsoleLauncher",
                "execute",
                "--select-class=" + SoftIwarp.class.getName(),
                "--fail-if-no-tests",
                "--disable-banner",
                "--disable-ansi-colors")
            .redirectErrorStream(true)
            .start();
    String output = new String(guest.getInputStream().readAllBytes(), UTF_8);

    assertThat(guest.waitFor()).as(output).isZero();
  }
}
