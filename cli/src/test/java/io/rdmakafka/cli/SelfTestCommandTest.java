package io.rdmakafka.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The whole self-test on fabric. SoftRoceSelfTest has verbs. */
@Timeout(180)
class SelfTestCommandTest {
  private final StringWriter output = new StringWriter();

  private static int selftest(StringWriter to, String arguments) {
    return RdmaKafka.commandLine(InputStream.nullInputStream(), Map.of(), false)
        .setOut(new PrintWriter(to))
        .setErr(new PrintWriter(to))
        .execute(("selftest " + arguments).split(" "));
  }

  @Test
  void oneHostPassesEveryCheck() throws IOException {
    assertThat(selftest(output, "--transport fabric --json")).as(output::toString).isZero();

    JsonNode report = new ObjectMapper().readTree(output.toString());
    assertThat(report.findValuesAsText("status")).containsOnly("ok");
    assertThat(report.findValuesAsText("subject"))
        .containsExactly(
            "127.0.0.1",
            "127.0.0.1",
            "sizes",
            "immediates",
            "RDMA READ",
            "messages of 128 bytes",
            "messages of 65536 bytes",
            "no buffers",
            "oversized message",
            "rejection",
            "disconnect",
            "large records",
            "reconnect and resume",
            "stream of 1000-byte records");
    assertThat(output.toString())
        .contains("kernel " + System.getProperty("os.version"), "libfabric.so.1")
        .containsPattern("[1-9][\\d,]* records/s");
  }

  @Test
  void twoEndsPrintOneReportAfterAWrongOneIsTurnedAway() throws Exception {
    StringWriter listening = new StringWriter();
    FutureTask<Integer> listener =
        new FutureTask<>(
            () -> selftest(listening, "--transport fabric --listen --address 127.0.0.1 --port 0"));
    new Thread(listener).start();
    await().atMost(Duration.ofMinutes(1)).until(() -> listening.toString().endsWith("\n"));
    String advice = listening.toString();
    String arguments = advice.replaceFirst(".* selftest ", "").strip();

    StringWriter wrong = new StringWriter();
    assertThat(selftest(wrong, arguments.replace("fabric", "verbs"))).isEqualTo(1);
    assertThat(wrong.toString()).contains("FAILED", "same release and --transport");

    assertThat(selftest(output, arguments + " --from 127.0.0.2")).as(output::toString).isZero();
    assertThat(listener.get()).isZero();
    assertThat(listening.toString()).isEqualTo(advice + output);
    assertThat(output.toString()).contains("127.0.0.1: rdma-kafka", "127.0.0.2: rdma-kafka");
  }

  @Test
  void anEndThatIsNotThereFails() throws IOException {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    assertThat(selftest(output, "--transport fabric --to 127.0.0.1:" + port)).isEqualTo(1);
    assertThat(output.toString()).contains("No self-test answers", "Something FAILED");
  }

  @ParameterizedTest
  @CsvSource({
    "--listen --to 127.0.0.1:1, neither",
    "--to 127.0.0.1:1 --address 127.0.0.1, --from",
    "--port 1, needs --listen",
    "--listen --port 65536, 65535",
    "--timeout 0, from 5",
    "--address 0.0.0.0, wildcard"
  })
  void aWrongCommandLineIsExplained(String arguments, String message) {
    assertThat(selftest(output, arguments)).isEqualTo(2);
    assertThat(output.toString().lines().findFirst().orElseThrow()).contains(message);
  }
}
