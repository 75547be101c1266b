package io.rdmakafka.testbed.bench;

import io.rdmakafka.testbed.Guest;
import io.rdmakafka.testbed.Machine;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Topic;
import io.rdmakafka.testbed.bench.LoadRunner.Setup;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The CPU time of a task whose sender is connected and silent. */
record Idle(LoadRunner runner, Report report) {
  private static final int SECONDS = 10;

  void measure() throws IOException, InterruptedException {
    Setup setup = runner.setup(Throughput.PLAIN_CONFIG);
    Machine machine = runner.site().machine();
    try (Topic topic = runner.createTopic(setup)) {
      runner.worker().api().start(setup.name(), setup.config());
      // Sends one line, and then stays connected.
      int stay = SECONDS + (machine instanceof Guest ? 15 : 3);
      List<String> command =
          new ArrayList<>(List.of("bash", "-c", "(echo hello; sleep $0) | \"$@\"", "" + stay));
      command.addAll(machine.java(List.of("-jar", Project.CLI_JAR.toString(), "send", "--plain")));
      command.addAll(runner.site().senderOptions(setup.port()));
      Program sender = machine.start("idle", command);
      topic.read(1);
      String threads = "rdma-.*|.*" + setup.name() + ".*";
      long before = runner.jvm().cpuNanos(threads);
      Thread.sleep(SECONDS * 1000L);
      double percent = (runner.jvm().cpuNanos(threads) - before) / 1e7 / SECONDS;
      report
          .table("idle", "An idle task's share of a core, in percent | Target")
          .add(Table.number(percent, ""), Target.atMost(2).verdict(percent));
      sender.awaitSuccess();
      runner.worker().api().delete(setup.name());
    }
  }
}
