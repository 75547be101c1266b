package io.rdmakafka.it;

import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.Worker;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.TestClassOrder;

/**
 * Everything on verbs. A guest and its worker take minutes to warm up, so all share one. The faults
 * end by killing that worker, and the doctor's tests by removing the devices.
 */
@TestClassOrder(ClassOrderer.OrderAnnotation.class)
class SoftRoceIT extends Cluster {
  @Override
  Site openSite() throws IOException, InterruptedException {
    return Site.softRoce(testbed.bootGuest());
  }

  /** It obeys a locked-memory limit although it is root, and stores offsets often. */
  @Override
  Worker.Launch mainWorker() {
    return new Worker.Launch(
        "worker-distributed.properties",
        Map.of("offset.flush.interval.ms", "2000"),
        true,
        List.of("setpriv", "--bounding-set=-ipc_lock"));
  }

  @Nested
  @Order(1)
  class Devices extends SoftRoceDevices {
    Devices() {
      shareClusterOf(SoftRoceIT.this);
    }
  }

  @Nested
  @Order(2)
  class DeviceLosses extends SoftRoceDeviceLosses {
    DeviceLosses() {
      shareClusterOf(SoftRoceIT.this);
    }
  }

  @Nested
  @Order(2)
  class Udp extends SoftRoceUdp {
    Udp() {
      shareClusterOf(SoftRoceIT.this);
    }
  }

  @Nested
  @Order(2)
  class Pulls extends SoftRocePulls {
    Pulls() {
      shareClusterOf(SoftRoceIT.this);
    }
  }

  @Nested
  @Order(3)
  class Payloads extends PayloadContract {
    Payloads() {
      shareClusterOf(SoftRoceIT.this);
    }
  }

  @Nested
  @Order(4)
  class Delivery extends SoftRoceDelivery {
    Delivery() {
      shareClusterOf(SoftRoceIT.this);
    }
  }

  @Nested
  @Order(5)
  class Restarts extends RestartContract {
    Restarts() {
      shareClusterOf(SoftRoceIT.this);
    }
  }

  @Nested
  @Order(6)
  class Streams extends SoftRoceStreams {
    Streams() {
      shareClusterOf(SoftRoceIT.this);
    }
  }

  @Nested
  @Order(6)
  class Paths extends SoftRocePaths {
    Paths() {
      shareClusterOf(SoftRoceIT.this);
    }
  }

  @Nested
  @Order(7)
  class Faults extends SoftRoceFaults {
    Faults() {
      shareClusterOf(SoftRoceIT.this);
    }
  }

  @Nested
  @Order(8)
  class SelfTest extends SoftRoceSelfTest {
    SelfTest() {
      shareClusterOf(SoftRoceIT.this);
    }
  }

  @Nested
  @Order(9)
  class Doctor extends SoftRoceDoctor {
    Doctor() {
      shareClusterOf(SoftRoceIT.this);
    }
  }
}
