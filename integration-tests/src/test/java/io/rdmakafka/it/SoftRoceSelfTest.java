package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.Guest;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code rdma-kafka selftest} on Soft-RoCE. */
abstract class SoftRoceSelfTest extends Cluster {
  private static final String RECEIVER = "--address=" + Guest.RECEIVER_IP;
  private static final String SENDER = "--from=" + Guest.SENDER_IP;

  /** An emulated JVM is slow to start a task. */
  private static final String PATIENT = "--timeout=120";

  private Program selftest(String... options) throws Exception {
    List<String> arguments =
        new ArrayList<>(List.of("-jar", Project.CLI_JAR.toString(), "selftest"));
    arguments.addAll(List.of(options));
    return site.machine().start("selftest", site.machine().java(arguments));
  }

  private static void assertPassed(String report) {
    assertThat(report)
        .contains(
            "rdma-core ",
            "card         rxea: ",
            "rxea/1: ACTIVE, RoCE v2",
            "ok       queue-pair   UC: rxea (in software) is ready to receive, at an MTU of 4096",
            "ok       queue-pair   UD multicast",
            "ok       transfer     keepalive",
            "ok       stream       reconnect and resume",
            "Nothing failed on verbs.");
    assertThat(report.lines().filter(line -> line.startsWith("warning")))
        .isNotEmpty()
        .allMatch(line -> line.contains("raw packets"));
  }

  @Test
  void oneCardPassesAllButRawPackets() throws Exception {
    assertPassed(selftest(RECEIVER, PATIENT).awaitSuccess());
  }

  @Test
  @LongRun
  void twoEndsPrintOneReportOfBothCards() throws Exception {
    Program listener = selftest("--listen", RECEIVER, PATIENT);
    listener.awaitOutput("Waiting.");
    String report = selftest("--to=" + Guest.RECEIVER_IP + ":7470", SENDER, PATIENT).awaitSuccess();

    assertPassed(report);
    assertThat(report).contains("card         rxeb: ");
    assertThat(listener.awaitSuccess()).endsWith(report.substring(report.indexOf("ok ")));
  }

  @Test
  @LongRun
  void aSwitchThatDropsLargePacketsFailsOnlyTheChecksThatSendThem() throws Exception {
    site.machine().run("ip", "link", "set", "port-a", "mtu", "1500");
    try {
      Program test = selftest(RECEIVER, SENDER, "--timeout=15");
      assertThat(test.awaitEnd()).isOne();
      assertThat(test.output())
          .contains(
              "FAILED   transfer     sizes: Receiver: ",
              "of 1535 bytes",
              "FAILED   transfer     RDMA READ",
              "ok       transfer     disconnect",
              "ok       transfer     keepalive",
              "FAILED   stream       large records");
    } finally {
      site.machine().run("ip", "link", "set", "port-a", "mtu", "9000");
    }
  }

  @Test
  @LongRun
  void ofSeveralCardsOneMustBeChosen() throws Exception {
    Program test = selftest();
    assertThat(test.awaitEnd()).isOne();
    assertThat(test.output()).contains("--address", "198.51.100.1 (va)", "198.51.100.2 (vb)");
  }
}
