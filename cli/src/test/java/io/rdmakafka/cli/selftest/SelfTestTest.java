package io.rdmakafka.cli.selftest;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.cli.doctor.Finding;
import io.rdmakafka.cli.doctor.Finding.Check;
import io.rdmakafka.cli.doctor.Finding.Status;
import io.rdmakafka.transport.TransportKind;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The checks can fail: each real end here is given a partner that misbehaves, on fabric. */
@Timeout(180)
class SelfTestTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final Duration AMPLE = Duration.ofSeconds(60);
  private static final Scenario HARMLESS =
      new Scenario(Check.TRANSFER, "next", end -> "", end -> "Ran.");

  private static Scenario real(String name) {
    return Stream.of(
            MessageChecks.all(), ConnectionChecks.all(TransportKind.FABRIC), StreamChecks.all())
        .flatMap(List::stream)
        .filter(scenario -> scenario.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** Returns why it failed, having seen that the next check still ran. */
  private static String failureOf(Scenario.Part receiver, Scenario.Part sender, Duration timeout)
      throws Exception {
    List<Finding> findings = new ArrayList<>();
    new SelfTest(
            TransportKind.FABRIC,
            0,
            timeout,
            List.of(new Scenario(Check.TRANSFER, "bad", receiver, sender), HARMLESS))
        .runBothEnds(LOOPBACK, LOOPBACK, findings::add);
    assertThat(findings).map(Finding::status).containsExactly(Status.FAILED, Status.OK);
    return findings.get(0).message();
  }

  /** Sends messages, each given as its number and length, and stays until it is stopped. */
  private static Scenario.Part sending(int... numbersAndLengths) {
    return end -> {
      Connection connection = Connection.connect(end, 8, 256);
      for (int i = 0; i < numbersAndLengths.length; i += 2) {
        connection.send(i / 2, numbersAndLengths[i], numbersAndLengths[i + 1]);
      }
      connection.awaitClose();
      return "";
    };
  }

  @Test
  void aMessageThatIsOutOfOrderOrShortIsNamedAtOnce() throws Exception {
    Scenario.Part receiver = real("messages of 128 bytes").receiver();
    assertThat(failureOf(receiver, sending(0, 128, 2, 128), AMPLE))
        .startsWith("Receiver: Message 1, of 128 bytes, is changed or out of order")
        .doesNotContain("gave up");
    assertThat(failureOf(receiver, sending(0, 127), AMPLE)).contains("127 bytes, and not 128");
  }

  @Test
  void aMissingImmediateFails() throws Exception {
    assertThat(failureOf(real("immediates").receiver(), sending(0, 16), AMPLE))
        .contains("has the immediate 0xffffffffffffffff, and not 0x0");
  }

  @Test
  void aRejectionWithAnotherReasonFails() throws Exception {
    Scenario.Part receiver =
        end -> {
          Connection.listen(end, 1, 1).endpoint().reject("Other.");
          return "";
        };
    assertThat(failureOf(receiver, real("rejection").sender(), AMPLE))
        .startsWith("Sender: The receiver's reason did not arrive");
  }

  @Test
  void aConnectionThatEndsForAnotherCauseFails() throws Exception {
    Scenario.Part sender =
        end -> {
          Connection connection = Connection.connect(end, 1, 200);
          connection.send(0, 0, 200);
          connection.awaitSent(1);
          connection.endpoint().disconnect();
          return "";
        };
    assertThat(failureOf(real("oversized message").receiver(), sender, AMPLE))
        .contains("ended as CLOSED_BY_PEER, and not as MESSAGE_TOO_LARGE");
  }

  @Test
  void aWrongRecordOfAStreamFails() throws Exception {
    assertThat(
            failureOf(
                real("large records").receiver(),
                real("stream of 1000-byte records").sender(),
                AMPLE))
        .contains("Message 0 arrived with 1000 bytes, and not 0");
  }

  @Test
  void aWaitEndsWithTheTimeoutAndSaysWhatItWasFor() throws Exception {
    assertThat(failureOf(end -> "" + end.hear("a port"), end -> "", Duration.ofSeconds(2)))
        .isEqualTo("Receiver: It gave up after 2 s, waiting for a port.");
  }

  @Test
  void aCallThatHangsDoesNotHoldUpTheNextCheck() throws Exception {
    Semaphore never = new Semaphore(0);
    Scenario.Part hanging =
        end -> {
          never.acquireUninterruptibly();
          return "";
        };
    try {
      assertThat(failureOf(end -> "", hanging, Duration.ofSeconds(2)))
          .contains("Sender: It hangs in a call");
    } finally {
      never.release();
    }
  }

  @Test
  void iwarpIsExcusedOnlyWhatItDoesNotPromise() {
    End.Outcome failed = new End.Outcome(false, "No.", List.of());
    List<Finding> findings = new ArrayList<>();
    SelfTest.judge(real("no buffers"), failed, failed, true, findings::add);
    SelfTest.judge(real("no buffers"), failed, failed, false, findings::add);
    SelfTest.judge(real("sizes"), failed, failed, true, findings::add);
    assertThat(findings)
        .map(Finding::status)
        .containsExactly(Status.WARNING, Status.FAILED, Status.FAILED);
  }
}
