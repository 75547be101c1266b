package io.rdmakafka.testbed.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ComparisonTest {
  @Test
  void aRowShowsTheOneRoundWhoseRatioIsTheMedian() {
    // The medians of the two lists, 40 and 25, are from different rounds.
    Comparison row =
        Comparison.of(List.of(100.0, 10.0, 40.0), List.of(25.0, 20.0, 30.0), Target.NONE);
    assertThat(row.cells("MB/s")).isEqualTo("30 MB/s | 40 MB/s | 0.75 (0.25 to 2.00) | ");
  }

  @Test
  void thePrintedRatioIsTheQuotientOfThePrintedFigures() {
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      List<Double> theirs = random.doubles(1 + i % 5, 1, 3000).boxed().toList();
      List<Double> ours = random.doubles(1 + i % 5, 1, 3000).boxed().toList();
      String[] cells =
          Comparison.of(theirs, ours, Target.NONE).cells("").replace(",", "").split(" [|(] ?", -1);
      double quotient = Double.parseDouble(cells[0]) / Double.parseDouble(cells[1]);
      assertThat(cells[2]).isEqualTo(String.format(Locale.ROOT, "%.2f", quotient));
    }
  }

  @Test
  void ofTwoMiddleRoundsTheWorseIsShown() {
    assertThat(Comparison.of(List.of(1.0, 1.0), List.of(4.0, 2.0), Target.atLeast(3)).ours())
        .isEqualTo(2);
    assertThat(Comparison.of(List.of(1.0, 1.0), List.of(4.0, 2.0), Target.atMost(3)).ours())
        .isEqualTo(4);
  }

  @Test
  void eachKindOfTargetIsMetAtItsValueAndMissedBeyondIt() {
    assertThat(Comparison.once(8, 4, Target.atLeast(0.5)).cells("")).endsWith("At least 0.5: met");
    assertThat(Comparison.once(8, 3.9, Target.atLeast(0.5)).cells("")).endsWith("**missed**");
    assertThat(Comparison.once(8, 4, Target.atMost(0.5)).cells("")).endsWith("At most 0.5: met");
    assertThat(Comparison.once(8, 4.1, Target.atMost(0.5)).cells("")).endsWith("**missed**");
    assertThat(Comparison.once(8, 9, Target.atMostMore(1)).cells(""))
        .endsWith("1.00 | At most 1: met");
    assertThat(Comparison.once(80, 81.1, Target.atMostMore(1)).cells("")).endsWith("**missed**");
  }

  @Test
  void aNearMissIsNotRoundedUpToItsTarget() {
    assertThat(Comparison.once(500, 399, Target.atLeast(0.8)).cells(""))
        .isEqualTo("399 | 500 | 0.798 | At least 0.8: **missed**");
  }

  @Test
  void aMissingFigureIsNoResult() {
    assertThatThrownBy(() -> Comparison.once(0, 678, Target.NONE))
        .hasMessageContaining("measurement failed");
    assertThatThrownBy(() -> Comparison.once(1, Double.NaN, Target.NONE))
        .hasMessageContaining("measurement failed");
  }
}
