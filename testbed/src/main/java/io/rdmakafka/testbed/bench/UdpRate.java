package io.rdmakafka.testbed.bench;

import static io.rdmakafka.testbed.bench.Sizes.KIB;

import io.rdmakafka.testbed.JvmMetrics;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Topic;
import io.rdmakafka.testbed.Wait;
import io.rdmakafka.testbed.load.Datagrams;
import io.rdmakafka.testbed.load.Load;
import java.io.IOException;
import java.util.List;

/** The highest steady rate of UDP that loses nothing, found by bisection, beside the ceiling. */
record UdpRate(LoadRunner runner, Rounds rounds, JvmMetrics jvm) {
  private static final String CONFIG = "udp.json";
  private static final int TRIALS = 5;

  /** Long enough that the pool and the socket's queue hold only a small part of a trial. */
  private static final int TRIAL_SECONDS = 2;

  /** The ceiling varies, so the search goes a little past it. */
  private static final double HIGHEST_SHARE = 1.25;

  void compare(Rates rates) throws IOException, InterruptedException {
    Load load = runner.plainLoad(KIB);
    Rounds.Single ceiling = rates.ceiling(CONFIG, load.total(), KIB, load::verify);
    rounds.repeat(
        List.of(Rates.rate("UDP without loss, 1 KiB", "the ceiling", Target.NONE)),
        () -> {
          double most = ceiling.run();
          double ours = highestWithoutLoss(HIGHEST_SHARE * most);
          return List.of(new Result.Round(Sizes.megabytes(most, KIB), Sizes.megabytes(ours, KIB)));
        });
  }

  /**
   * Returns what the sender really reached, in datagrams a second, or 0 if each trial lost some.
   */
  private double highestWithoutLoss(double limit) throws IOException, InterruptedException {
    LoadRunner.Setup setup = runner.setup(CONFIG);
    setup.config().put("rdma.udp.ports", Integer.toString(setup.port()));
    try (Topic topic = runner.createTopic(setup)) {
      runner.worker().api().start(setup.name(), setup.config());
      double best = 0;
      double rate = limit / 2;
      for (int trial = 0; trial < TRIALS; trial++) {
        double reached = reachedWithoutLoss(setup, topic, trial, Math.round(rate));
        best = Math.max(best, reached);
        rate += (reached > 0 ? limit : -limit) / (4 << trial);
      }
      runner.finish(topic, written -> Datagrams.verify(written, written.size(), KIB));
      return best;
    }
  }

  /**
   * Returns 0 if any datagram was dropped. One that is neither in Kafka nor counted fails the run.
   */
  private double reachedWithoutLoss(LoadRunner.Setup setup, Topic topic, int trial, long rate)
      throws IOException, InterruptedException {
    long count = rate * TRIAL_SECONDS;
    long droppedBefore = dropped(setup);
    long total = topic.size() + droppedBefore + count;
    Program sender = Datagrams.start(runner.site(), setup.port(), trial, count, KIB, rate);
    sender.awaitSuccess();
    Wait.until(
        "each datagram to be in Kafka or counted", () -> topic.size() + dropped(setup) == total);
    long lost = dropped(setup) - droppedBefore;
    long reached = sender.figure("rate");
    System.out.printf("    asked %,d/s, sent %,d/s, dropped %,d%n", rate, reached, lost);
    return lost == 0 ? reached : 0;
  }

  private long dropped(LoadRunner.Setup setup) throws IOException {
    return jvm.ofTasks(setup.name(), "endpoint-dropped-no-room-total");
  }
}
