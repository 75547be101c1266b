package io.rdmakafka.testbed.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmakafka.testbed.bench.Result.Round;
import io.rdmakafka.testbed.bench.Result.Spread;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResultTest {
  private static Result judge(Target target, Round... rounds) {
    return Result.of(new Figure("f", "u", "b", target), List.of(rounds));
  }

  @Test
  void ratiosAreTakenWithinEachRound() {
    Result result = judge(Target.NONE, new Round(100, 25), new Round(10, 20), new Round(40, 30));

    assertThat(result.ratio()).isEqualTo(new Spread(0.75, 0.25, 2));
    assertThat(result.excess()).isEqualTo(new Spread(-10, -75, 10));
    assertThat(result.verdict()).isEmpty();
  }

  @Test
  void aMissingFigureIsNoResult() {
    assertThatThrownBy(() -> new Round(0, 678)).hasMessageContaining("measurement failed");
    assertThatThrownBy(() -> new Round(1, Double.NaN)).hasMessageContaining("measurement failed");
  }

  @Test
  void theMedianOfAnEvenNumberLiesBetweenTheMiddleTwo() {
    assertThat(judge(Target.NONE, new Round(1, 4), new Round(1, 2)).ours().median()).isEqualTo(3);
  }

  @Test
  void eachKindOfTargetIsMetAtItsValueAndMissedBeyondIt() {
    assertThat(judge(Target.atLeast(0.5), new Round(8, 4)).verdict()).isEqualTo("met");
    assertThat(judge(Target.atLeast(0.5), new Round(8, 3.9)).verdict()).isEqualTo("MISSED");
    assertThat(judge(Target.atMost(0.5), new Round(8, 4)).verdict()).isEqualTo("met");
    assertThat(judge(Target.atMost(0.5), new Round(8, 4.1)).verdict()).isEqualTo("MISSED");
    assertThat(judge(Target.atMostMore(1), new Round(8, 9)).verdict()).isEqualTo("met");
    assertThat(judge(Target.atMostMore(1), new Round(80, 81.1)).verdict()).isEqualTo("MISSED");
  }
}
