package io.rdmakafka.testbed.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.rdmakafka.testbed.bench.Rounds.Contender;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoundsTest {
  private final StringBuilder order = new StringBuilder();

  private Contender contender(String name, String path) {
    return new Contender(name, path, () -> Sample.of(Metric.RATE, order.append(name).length()));
  }

  @Test
  void eachRoundBeginsWithTheNextContender(@TempDir Path folder) throws Exception {
    Rounds rounds = new Rounds(3, new Report(folder.resolve("run.json"), "here"));
    rounds.run("three", contender("a", ""), contender("b", ""), contender("c", ""));
    assertThat(order).hasToString("abc" + "bca" + "cab");
    order.setLength(0);
    rounds.run("two", contender("a", ""), contender("b", ""));
    assertThat(order).hasToString("ba" + "ab" + "ba");
  }

  @ParameterizedTest
  @CsvSource({"0, 1", "1, 2", "2, 3", "9, 3"})
  void aRunInWhichTheWorkerCompilesIsRepeatedAtMostTwice(
      int compilingRuns, int counted, @TempDir Path folder) throws Exception {
    Rounds.Trial trial =
        () ->
            Sample.of(Metric.RATE, order.append('a').length())
                .with(Metric.WORKER, 100)
                .with(Metric.COMPILER, order.length() <= compilingRuns ? 6 : 4);
    Series series =
        new Rounds(1, new Report(folder.resolve("run.json"), "here"))
            .run("one", new Contender("a", "", trial));
    assertThat(series.median("a", Metric.RATE).get(Metric.RATE)).isEqualTo(counted);
  }

  @Test
  void onlyNewPathsAreWarmedUpAndTheSavedRunsLeaveThatOut(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("run.json");
    Rounds rounds = new Rounds(1, new Report(file, "here"));
    rounds.run("first", contender("a", "x"), contender("b", "x"));
    rounds.run("second", contender("a", "x"), contender("c", "y"));
    assertThat(order).hasToString("aa" + "ab" + "c" + "ca");
    assertThat(new ObjectMapper().readTree(file.toFile()).findValuesAsText("RATE"))
        .containsExactly("3.0", "4.0", "6.0", "7.0");
  }
}
