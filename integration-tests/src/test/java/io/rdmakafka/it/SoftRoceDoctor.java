package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** The doctor on Soft-RoCE, on a host that really is broken. What is not mended comes last. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class SoftRoceDoctor extends Cluster {
  private static final String RUN = "exec \"$@\"";

  /** Runs it through a script with mounts of its own, and checks its exit status. */
  private String doctor(int status, String script, String... options) throws Exception {
    List<String> arguments = new ArrayList<>(List.of("-jar", Project.CLI_JAR.toString(), "doctor"));
    arguments.addAll(List.of(options));
    List<String> command =
        new ArrayList<>(
            List.of("unshare", "--mount", "--propagation=unchanged", "bash", "-ec", script, "-"));
    // Earlier tests have left journals in the default folder.
    command.addAll(List.of("env", "RDMA_KAFKA_JOURNAL_DIR=/var/tmp/doctor"));
    command.addAll(site.machine().java(arguments));
    Program doctor = site.machine().start("doctor", command);
    assertThat(doctor.awaitEnd()).as(() -> "See " + doctor.logFile()).isEqualTo(status);
    return doctor.output();
  }

  private String config(String address, int tasks) throws Exception {
    return config(address, tasks, "");
  }

  /** The further settings each end with a comma. */
  private String config(String address, int tasks, String more) throws Exception {
    return "--config="
        + Files.writeString(
            Files.createTempFile(testbed.folder(), "config", ".json"),
            """
            {"topic": "t", "rdma.listen.address": "%s", "tasks.max": %d, %s
             "key.converter": "ByteArrayConverter", "value.converter": "ByteArrayConverter"}
            """
                .formatted(address, tasks, more));
  }

  @Test
  void aHealthyHostWithoutLibfabricPasses() throws Exception {
    String output = doctor(0, "mount --bind /dev/null /usr/lib/*/libfabric.so.1; " + RUN);

    assertThat(output)
        .doesNotContain("warning")
        .contains(
            "rxea/1: ACTIVE, RoCE v2",
            "va: An MTU of 9000",
            "198.51.100.1: Usable, on va",
            "198.51.100.2: Usable, on vb",
            "198.51.100.1: A message of",
            "arrived intact");
  }

  @Test
  @LongRun
  void aLowLimitIsComparedWithThePoolsOfAllTasks() throws Exception {
    String limited = "ulimit -l 61440; ";
    String unprivileged = limited + "exec setpriv --bounding-set=-ipc_lock \"$@\"";

    assertThat(doctor(0, unprivileged, config("va", 1)))
        .contains("ok       memory", "limit is 60.0 MiB");
    assertThat(doctor(1, unprivileged, config("va", 2)))
        .contains("FAILED   memory", "is 60 MiB", "LimitMEMLOCK");
    assertThat(doctor(0, limited + RUN, config("va", 2)))
        .contains("warning  memory", "CAP_IPC_LOCK");
  }

  @Test
  void aWrongAddressListsTheRightOnes() throws Exception {
    assertThat(doctor(1, RUN, config("203.0.113.15", 1)))
        .contains("FAILED   listen", "belongs to no RDMA device", "198.51.100.1 (va)");
  }

  @Test
  void aKindOfQueuePairThatTheCardLacksIsNamed() throws Exception {
    String devices = "\"rdma.multicast.group\": \"239.255.0.9\", \"rdma.raw.udp.ports\": \"4660\",";
    assertThat(doctor(1, RUN, config("va", 1, devices)))
        .contains(
            "ok       queue-pair   UD multicast: rxea", "FAILED   queue-pair   raw packets: rxea");
  }

  /** Only sysfs is changed, since Soft-RoCE cannot be given such a GUID. */
  @Test
  @LongRun
  void anAddressOfAFunctionWithNoGuidIsTracedToThat() throws Exception {
    String zero =
        "echo 0000:0000:0000:0000 >/var/tmp/guid; mount --bind /var/tmp/guid"
            + " /sys/class/infiniband/rxea/node_guid; ";
    assertThat(doctor(1, zero + RUN, config("va", 1)))
        .contains("node GUID is 0", "FAILED   listen       198.51.100.1: Its port does not work");
  }

  @Test
  void hiddenDeviceFilesAreNamed() throws Exception {
    assertThat(doctor(1, "mount -t tmpfs none /dev/infiniband; " + RUN))
        .contains("FAILED   device-file  /dev/infiniband/rdma_cm", "--device /dev/infiniband");
  }

  @Test
  @Order(Order.DEFAULT + 1)
  @LongRun
  void aPortThatIsDownFailsOnlyTheConnectorThatNeedsIt() throws Exception {
    site.machine()
        .run(
            "bash",
            "-ec",
            """
            ip link add vc type veth peer name vd
            ip address add 192.0.2.1/24 dev vc
            rdma link add rxec type rxe netdev vc
            """);

    assertThat(doctor(0, RUN))
        .contains("warning  device       rxec/1: DOWN")
        .doesNotContain("192.0.2.1");
    assertThat(doctor(1, RUN, config("192.0.2.1", 1)))
        .contains("ip link set vc up", "FAILED   listen");
  }

  @Test
  @Order(Order.DEFAULT + 2)
  void aHostWithNoDeviceIsOfferedSoftRoceAndFabric() throws Exception {
    site.machine()
        .run(
            "bash",
            "-c",
            "for device in $(ls /sys/class/infiniband); do rdma link delete $device; done");

    assertThat(doctor(1, RUN))
        .contains("FAILED   device", "rdma link add", "rdma.transport=fabric");
  }
}
