package io.rdmakafka.testbed.bench;

import static io.rdmakafka.testbed.bench.Sizes.KIB;

import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Topic;
import io.rdmakafka.testbed.Wait;
import io.rdmakafka.testbed.load.Datagrams;
import java.io.IOException;

/** The highest steady rate of UDP that loses nothing, found by bisection, beside the ceiling. */
record UdpRate(LoadRunner runner, Rounds rounds, Report report) {
  private static final String CONFIG = "udp.json";
  private static final int TRIALS = 4;

  /** Long enough that the pool and the socket's queue hold only a small part of a trial. */
  private static final int TRIAL_SECONDS = 2;

  /** The ceiling varies, so the search goes a little past it. */
  private static final double HIGHEST_SHARE = 1.25;

  void compare() throws IOException, InterruptedException {
    Rounds.Contender ceiling = Throughput.ceiling(runner, KIB);
    double limit = HIGHEST_SHARE * ceiling.trial().run().get(Metric.RATE);
    // The search's first, slow trials are its warm-up.
    Series series =
        rounds.run(
            "udp, 1 KiB",
            ceiling,
            new Rounds.Contender(
                "ours", "", () -> Sample.of(Metric.RATE, highestWithoutLoss(limit))));
    report
        .table("udp", "Datagrams | Highest rate without loss | Ceiling | Ratio | Target")
        .add(
            "1 KiB",
            series
                .compare(ceiling.name(), "ours", Sizes.megabytes(KIB), Target.NONE)
                .cells("MB/s"));
  }

  /**
   * Returns what the sender really reached, in datagrams a second, or 0 if each trial lost some.
   */
  private double highestWithoutLoss(double limit) throws IOException, InterruptedException {
    LoadRunner.Setup setup = runner.setup(CONFIG);
    setup.config().put("rdma.udp.ports", Integer.toString(setup.port()));
    setup.config().put("rdma.hold.ms", "0"); // A held receiver would count in later measures.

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
    long count = (long) Math.ceil(runner.length() * rate * TRIAL_SECONDS);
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
    return runner.jvm().ofTasks(setup.name(), "endpoint-dropped-no-room-total");
  }
}
