package io.rdmakafka.it;

import io.rdmakafka.testbed.Worker;
import io.rdmakafka.testbed.load.Load;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** The fabric transport pins nothing, so the least limit that hosts have must do for it. */
class OrdinaryUserIT extends Cluster {
  private static final int LOCKABLE_BYTES = 64 << 10;

  @Override
  Worker.Launch mainWorker() throws IOException, InterruptedException {
    String user = OrdinaryUser.idOn(site.machine());
    site.machine()
        .run("install", "-d", "-m", "700", "-o", user, site.machine().journalFolder().toString());
    return new Worker.Launch(
        "worker-distributed.properties",
        Worker.LONG_TIMEOUTS,
        false,
        OrdinaryUser.wrapper(site.machine(), LOCKABLE_BYTES));
  }

  @Test
  void theDefaultPoolAndTheJournalNeedNoPrivilege() throws Exception {
    OrdinaryUser.assertRuns(site.machine(), worker.program(), LOCKABLE_BYTES);

    prepare(worker, "fabric.json", 1).start().pass(new Load(2, 1000, 100));
  }
}
