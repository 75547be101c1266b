package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.rdmakafka.testbed.Guest;
import io.rdmakafka.testbed.Worker;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.function.Executable;

/** Connectors for devices, and emulators of those, in the guest. */
abstract class DeviceCluster extends Cluster {
  Control control;
  Control secondControl;

  @BeforeAll
  void exposeControlPorts() {
    control = new Control(guest().serverPort());
    secondControl = new Control(guest().serverPort());
  }

  Pipeline start(Control port, String file, String... changes) throws Exception {
    return start(worker, port, file, changes);
  }

  Pipeline start(Worker on, Control port, String file, String... changes) throws Exception {
    String address = "rdma.control.address=" + guest().serverAddress();
    // The host reaches the port from the guest's first network, and devices are on its second.
    String allowed = "rdma.allowed.senders=203.0.113.0/24,198.51.100.0/24";
    String[] all = with(changes, "rdma.control.port=" + port.port(), address, allowed);
    return prepare(on, file, 1, all).start();
  }

  /** Two RC endpoints, qp0 and qp1, with rings of 16 slots of 64 KiB. */
  Pipeline startRcRing(Control port, String... changes) throws Exception {
    return start(port, "device-feroce.json", with(changes, "rdma.ring.slots=16"));
  }

  /** Runs the steps while the worker is frozen. */
  void whileFrozen(Executable steps) throws Exception {
    worker.program().signal("STOP");
    try {
      assertDoesNotThrow(steps);
    } finally {
      worker.program().signal("CONT");
    }
  }

  /** The changes come last, and so win. */
  static String[] with(String[] changes, String... base) {
    return Stream.concat(Stream.of(base), Stream.of(changes)).toArray(String[]::new);
  }

  Emulator emulate(String design) throws IOException, InterruptedException {
    return emulate(design, site.senderIp());
  }

  Emulator emulate(String design, String ip) throws IOException, InterruptedException {
    Emulator emulator = new Emulator(site.machine(), design, ip);
    closeAfterTest(emulator.program::kill);
    return emulator;
  }

  static Emulator connect(Emulator device, Control port, String name)
      throws IOException, InterruptedException {
    assertThat(port.connect(name, device.arm(port.show(name))).toString())
        .contains("\"state\":\"ready\"");
    return device;
  }

  /** Reads the next records, which must be these ring frames, whole and in order. */
  static void expect(Pipeline pipeline, Emulator device, String key, long first, int count)
      throws IOException {
    List<Long> numbers =
        pipeline.topic.read(count).stream()
            .map(
                record -> {
                  assertThat(text(record.key())).isEqualTo(key);
                  return device.check(record);
                })
            .toList();
    assertThat(numbers).isEqualTo(LongStream.range(first, first + count).boxed().toList());
  }

  Guest guest() {
    return (Guest) site.machine();
  }
}
