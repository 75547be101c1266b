package io.rdmakafka.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.cli.doctor.Finding.Status;
import io.rdmakafka.connect.config.Settings;
import io.rdmakafka.transport.ScriptedDevice;
import io.rdmakafka.transport.ScriptedNetwork;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PullCheckTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final ScriptedNetwork network = new ScriptedNetwork();
  private final ScriptedDevice device = network.addDevice(new InetSocketAddress(LOOPBACK, 7000), 8);

  private List<Finding> check(String allowed, boolean mayBePulling) {
    Map<String, String> config =
        Map.of(
            "topic", "t",
            "rdma.allowed.senders", allowed,
            "rdma.pull.from", "127.0.0.1:7000,127.0.0.1:7001",
            "rdma.pull.bytes", "8",
            "rdma.pull.address", "private+0:be64",
            "rdma.pull.key", "private+8:le32");
    return PullCheck.check(Settings.of(config), LOOPBACK, mayBePulling, network);
  }

  @Test
  void itShowsTheAddressAndTheKeyAndReadsNothing() {
    List<Finding> findings = check("127.0.0.0/8", false);

    assertThat(findings).map(Finding::status).containsExactly(Status.OK, Status.FAILED);
    assertThat(findings.get(0).message()).contains("0xfedcba9876543210 with the key 0x89abcdef");
    assertThat(findings.get(1).message()).contains("refused", "rdma.pull.from");
    assertThat(device.reads()).isEmpty();
    assertThat(device.hasReader()).isFalse();
  }

  @Test
  void itLeavesADeviceAloneThatIsInUseOrNotAllowed() {
    assertThat(check("127.0.0.0/8", true)).map(Finding::status).containsOnly(Status.WARNING);
    assertThat(check("192.0.2.0/24", false)).map(Finding::status).containsOnly(Status.FAILED);

    assertThat(device.requestNanos()).isEmpty();
  }
}
