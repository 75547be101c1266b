package io.rdmakafka.testbed.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Lets contenders take turns, shows their progress, and gives their runs to the report. */
final class Rounds {
  /** Runs once. */
  interface Trial {
    Sample run() throws IOException, InterruptedException;
  }

  /**
   * One of those that are compared.
   *
   * @param path names the code that it uses in the worker. The first contender on each path warms
   *     it up, in a run that does not count. Empty where there is nothing to warm up.
   */
  record Contender(String name, String path, Trial trial) {}

  /** As a share of the worker's CPU time. */
  private static final double MOST_COMPILING = 0.05;

  private static final int MOST_REPEATS = 2;

  private final int count;
  private final Report report;
  private final Set<String> warm = new HashSet<>();
  private int first;

  Rounds(int count, Report report) {
    this.count = count;
    this.report = report;
  }

  /** After a worker has been replaced. */
  void forgetWarmUps() {
    warm.clear();
  }

  Series run(String title, Contender... contenders) throws IOException, InterruptedException {
    return run(title, List.of(contenders));
  }

  /** The contender that goes first changes with each round, also from one series to the next. */
  Series run(String title, List<Contender> contenders) throws IOException, InterruptedException {
    System.out.printf("%n%s%n", title);
    // A new worker and broker take several runs to reach their speed.
    int passes = warm.isEmpty() ? 2 : 1;
    List<Contender> cold = new ArrayList<>();
    for (Contender contender : contenders) {
      if (!contender.path.isEmpty() && warm.add(contender.path)) {
        cold.add(contender);
      }
    }
    for (int pass = 0; pass < passes; pass++) {
      for (Contender contender : cold) {
        show("warm-up", contender);
      }
    }
    Map<String, List<Sample>> runs = new LinkedHashMap<>();
    for (int round = 1; round <= count; round++, first++) {
      for (int turn = 0; turn < contenders.size(); turn++) {
        Contender contender = contenders.get((first + turn) % contenders.size());
        runs.computeIfAbsent(contender.name, name -> new ArrayList<>())
            .add(steadyRun("round " + round, contender));
      }
    }
    Series series = new Series(title, runs);
    report.add(series);
    return series;
  }

  /** The worker compiles anew long after a warm-up. Such a run is repeated, whatever its rate. */
  private static Sample steadyRun(String when, Contender contender)
      throws IOException, InterruptedException {
    Sample sample = show(when, contender);
    for (int repeats = 0; repeats < MOST_REPEATS && wasCompiling(sample); repeats++) {
      sample = show("again  ", contender);
    }
    return sample;
  }

  private static boolean wasCompiling(Sample sample) {
    return sample.get(Metric.COMPILER) > MOST_COMPILING * sample.get(Metric.WORKER);
  }

  private static Sample show(String when, Contender contender)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    Sample sample = contender.trial.run();
    System.out.printf(
        "  %s (%2.0f s) %-28s %s%n",
        when, (System.nanoTime() - start) / 1e9, contender.name, sample);
    return sample;
  }
}
