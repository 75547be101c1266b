package io.rdmakafka.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What goes wrong before anything is sent. The integration tests send. */
class SendCommandTest {
  private final StringWriter errors = new StringWriter();

  private int send(String arguments) {
    return RdmaKafka.commandLine(InputStream.nullInputStream(), Map.of(), false)
        .setErr(new PrintWriter(errors))
        .execute(("send " + arguments).split(" "));
  }

  @ParameterizedTest
  @CsvSource({
    "--to 127.0.0.1:1, --plain",
    "--plain --stream s --to 127.0.0.1:1, either",
    "--plain --resume --to 127.0.0.1:1, need --stream",
    "--stream s --resume --to 127.0.0.1:1, --resume needs files",
    "--stream s --immediate 1 --to 127.0.0.1:1, needs --plain",
    "--stream= --to 127.0.0.1:1, cannot be empty",
    "--stream s --secret-file absent --to 127.0.0.1:1, Cannot read absent",
    "--plain --to 127.0.0.1, is not HOST:PORT",
    "--plain --to 127.0.0.1:65536, is not HOST:PORT",
    "--plain --to 127.0.0.1:1 --immediate=-1, 0 to 4294967295",
    "--plain --to 127.0.0.1:1 --send-buffer 0, --send-buffer takes",
    "--plain --to 127.0.0.1:1 pom.xml absent.txt, Cannot read absent.txt"
  })
  void aWrongCommandLineIsExplained(String arguments, String message) {
    assertThat(send(arguments)).isEqualTo(2);
    assertThat(errors.toString().lines().findFirst().orElseThrow()).contains(message);
  }

  @Test
  void eachTargetThatFailsIsExplained() throws IOException {
    try (ServerSocket mute = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      int closed;
      try (ServerSocket gone = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        closed = gone.getLocalPort();
      }

      int status =
          send(
              "--plain --transport fabric --connect-timeout-ms 1000 --to 127.0.0.1:%d,127.0.0.1:%d"
                  .formatted(closed, mute.getLocalPort()));

      assertThat(status).isEqualTo(1);
      assertThat(errors.toString())
          .contains(
              closed + ". The connection was refused",
              mute.getLocalPort() + ". The peer did not answer within 1000 ms");
    }
  }
}
