package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.Guest;
import io.rdmakafka.testbed.Wait;
import org.junit.jupiter.api.Test;

/** UDP beside verbs, and what needs a network: groups, and a host with several addresses. */
abstract class SoftRoceUdp extends Cluster {
  @Test
  void aTaskOnVerbsTakesUdpAndJoinsGroupsOfBothKinds() throws Exception {
    Pipeline pipeline =
        prepare(worker, "udp.json", 1, "rdma.buffer.count=64", "record.headers=endpoint");
    String ports = "%1$d,239.1.2.3:%1$d,[ff15::7]:%1$d,[ff12::7]:%1$d".formatted(pipeline.port);
    pipeline.config.put("rdma.udp.ports", ports);
    pipeline.start();
    Wait.until(
        "an IPv6 address to send from",
        () ->
            site.machine()
                .run("ip", "-6", "address", "show", "dev", "vb", "-tentative")
                .contains("inet6"));

    // Each leaves by the other interface, and crosses the switch. No task has joined 239.1.2.4.
    String script =
        """
        for to in 4:239.1.2.4 4:$1 4:239.1.2.3 '6:[ff15::7]' '6:[ff12::7]'; do
          printf %s "${to#?:}" | socat -u - "UDP${to%%:*}-SENDTO:${to#?:}:$0,so-bindtodevice=vb"
        done
        """;
    site.machine().run("bash", "-ec", script, Integer.toString(pipeline.port), Guest.RECEIVER_IP);

    assertThat(pipeline.topic.read(4))
        .map(
            record ->
                text(record.value())
                    + " "
                    + header(record, "rdma.endpoint").replace("-" + pipeline.port, ""))
        .containsExactlyInAnyOrder(
            Guest.RECEIVER_IP + " udp",
            "239.1.2.3 udp-239.1.2.3",
            "[ff15::7] udp-ff15:0:0:0:0:0:0:7",
            "[ff12::7] udp-ff12:0:0:0:0:0:0:7");
  }

  @Test
  void amongSeveralAddressesATaskDoesNotSettleForLoopback() throws Exception {
    Pipeline pipeline =
        prepare(worker, "udp.json", 1, "rdma.transport=fabric", "rdma.buffer.count=64");
    pipeline.config.remove("rdma.listen.address");

    assertThat(pipeline.startAndFail()).contains("Set rdma.listen.address", Guest.RECEIVER_IP);
  }
}
