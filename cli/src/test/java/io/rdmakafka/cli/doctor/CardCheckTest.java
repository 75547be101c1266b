package io.rdmakafka.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.cli.doctor.Finding.Status;
import io.rdmakafka.connect.device.EndpointSpec;
import io.rdmakafka.transport.InletOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Cards that no test machine has, as made-up sysfs trees. SoftRoceDoctor breaks real ones. */
class CardCheckTest {
  @TempDir Path root;

  private void write(String path, String value) throws IOException {
    Files.createDirectories(root.resolve(path).getParent());
    Files.writeString(root.resolve(path), value + "\n");
  }

  /** Adds the card mlx5_N. An empty name gives it no network interface. */
  private void addCard(int n, String link, String state, String name, int mtu, String gidType)
      throws IOException {
    String card = "sys/class/infiniband/mlx5_" + n;
    write(card + "/node_type", "1: CA");
    write(card + "/node_guid", "0c42:a103:00c6:cf52");
    write(card + "/device/uevent", "DRIVER=mlx5_core\nPCI_CLASS=20700");
    write(card + "/ports/1/state", state);
    write(card + "/ports/1/link_layer", link);
    write(card + "/ports/1/rate", "100 Gb/sec (4X EDR)");
    write(card + "/ports/1/gid_attrs/types/0", gidType);
    if (!name.isEmpty()) {
      write(card + "/device/net/" + name + "/dev_port", "0");
      write("sys/class/net/" + name + "/mtu", "" + mtu);
    }
    write("sys/class/infiniband_verbs/uverbs" + n + "/ibdev", "mlx5_" + n);
    write("dev/infiniband/uverbs" + n, "");
    write("dev/infiniband/rdma_cm", "");
  }

  private CardCheck check() {
    return new CardCheck(root, name -> !name.equals("bare"));
  }

  private List<Finding> troubles() {
    return check().findings().stream().filter(finding -> finding.status() != Status.OK).toList();
  }

  @Test
  void healthyCardsAreDescribed() throws IOException {
    addCard(0, "InfiniBand", "4: ACTIVE", "ib0", 2044, "IB/RoCE v1");
    addCard(1, "Ethernet", "4: ACTIVE", "eth1", 4192, "RoCE v2");

    assertThat(troubles()).isEmpty();
    assertThat(check().findings())
        .map(Finding::message)
        .contains(
            "ACTIVE, InfiniBand, 100 Gb/sec (4X EDR), driver mlx5_core. IPoIB on ib0.",
            "ACTIVE, RoCE v2, 100 Gb/sec (4X EDR), driver mlx5_core. On eth1.");
  }

  @ParameterizedTest
  @CsvSource({
    "InfiniBand, 2: INIT, ib0, 2044, '', FAILED, opensm",
    "InfiniBand, 1: DOWN, ib0, 2044, '', FAILED, cable",
    "InfiniBand, 4: ACTIVE, '', 0, '', FAILED, modprobe ib_ipoib",
    "InfiniBand, 4: ACTIVE, bare, 2044, '', FAILED, no IP address on bare",
    "Ethernet, 1: DOWN, eth0, 9000, '', FAILED, ip link set eth0 up",
    "Ethernet, 4: ACTIVE, '', 0, RoCE v2, FAILED, network namespace",
    "Ethernet, 4: ACTIVE, eth0, 9000, IB/RoCE v1, WARNING, Without RoCE v2",
    "Ethernet, 4: ACTIVE, eth0, 1500, RoCE v2, WARNING, packets of 1024 bytes"
  })
  void eachFaultHasItsFix(
      String link, String state, String name, int mtu, String gidType, Status status, String fix)
      throws IOException {
    addCard(0, link, state, name, mtu, gidType);

    assertThat(troubles()).map(Finding::status).containsExactly(status);
    assertThat(troubles().get(0).message()).contains(fix);
  }

  @Test
  void theAddressMayBeOnABondWithOneLinkDown() throws IOException {
    addCard(0, "InfiniBand", "4: ACTIVE", "bare", 2044, "");
    addCard(1, "InfiniBand", "1: DOWN", "ib1", 2044, "");
    write("sys/class/net/bare/upper_bond0", "");
    write("sys/class/net/ib1/upper_bond0", "");
    write("sys/class/net/bond0/mtu", "2044");

    assertThat(troubles()).map(Finding::subject).containsExactly("mlx5_1/1");
    assertThat(List.of("bond0", "ib1")).filteredOn(check()::isBroken).containsExactly("ib1");
  }

  @Test
  void aCardThatAContainerWasNotGivenIsOnlyAWarning() throws IOException {
    addCard(0, "Ethernet", "4: ACTIVE", "eth0", 9000, "RoCE v2");
    addCard(1, "Ethernet", "4: ACTIVE", "eth1", 9000, "RoCE v2");
    Files.delete(root.resolve("dev/infiniband/uverbs1"));

    assertThat(troubles()).map(Finding::status).containsExactly(Status.WARNING);
    assertThat(List.of("eth0", "eth1")).filteredOn(check()::isBroken).containsExactly("eth1");
  }

  @ParameterizedTest
  @CsvSource({"Ethernet, 4: ACTIVE, vf N mac MAC", "InfiniBand, 1: DOWN, vf N node_guid GUID"})
  void aFunctionWhoseGuidIsZeroCannotServe(String link, String state, String fix)
      throws IOException {
    addCard(0, link, state, "net1", 9000, "RoCE v2");
    write("sys/class/infiniband/mlx5_0/node_guid", "0000:0000:0000:0000");
    assertThat(troubles()).map(Finding::status).containsExactly(Status.FAILED);
    assertThat(troubles().get(0).message()).contains("node GUID is 0", fix, "bind it again");
    assertThat(check().isBroken("net1")).isTrue();
  }

  @Test
  void efaIsSaidToLackConnectionsWhateverItsGuid() throws IOException {
    addCard(0, "Unknown", "4: ACTIVE", "", 0, "");
    write("sys/class/infiniband/mlx5_0/node_type", "7: unspecified");
    write("sys/class/infiniband/mlx5_0/node_guid", "0000:0000:0000:0000");
    write("sys/class/infiniband/mlx5_0/device/uevent", "DRIVER=efa");
    assertThat(troubles()).map(Finding::status).containsExactly(Status.FAILED);
    assertThat(troubles().get(0).message())
        .contains("driver efa", "neither RC", "rdma.transport=fabric");
  }

  @Test
  void anIwarpCardIsNamedAsOfNoUseToDevices() throws IOException {
    addCard(0, "Ethernet", "4: ACTIVE", "eth0", 9000, "");
    write("sys/class/infiniband/mlx5_0/node_type", "4: RNIC");
    write("sys/class/infiniband/mlx5_0/device/uevent", "DRIVER=cxgb4");
    Finding finding =
        QueuePairCheck.check(
            EndpointSpec.ofQueuePair("a", InletOptions.Type.RC, null),
            InetAddress.getLoopbackAddress(),
            check().portOf("eth0"));
    assertThat(troubles()).isEmpty();
    assertThat(finding.isFailure()).isTrue();
    assertThat(finding.message()).contains("mlx5_0 (driver cxgb4)", "iWARP");
  }

  @Test
  void aReportIdentifiesTheCardAndRdmaCore() throws IOException {
    addCard(0, "Ethernet", "4: ACTIVE", "eth0", 9000, "RoCE v2");
    write("sys/class/infiniband/mlx5_0/hca_type", "MT4126");
    write("sys/class/infiniband/mlx5_0/fw_ver", "22.39.1002");
    Files.createSymbolicLink(
        root.resolve("sys/class/infiniband/mlx5_0/device/physfn"), Path.of("../0000:3b:00.0"));
    assertThat(new Sysfs(root).identify("mlx5_0"))
        .isEqualTo(
            "model MT4126, virtual function of 0000:3b:00.0, firmware 22.39.1002, driver mlx5_core,"
                + " node GUID 0c42:a103:00c6:cf52.");
    assertThat(HostSurvey.librariesIn("7f r-xp /lib/libibverbs.so.1.14.44.0\n".repeat(2)))
        .isEqualTo("rdma-core 44.0 (libibverbs.so.1.14.44.0)");
  }
}
