package io.rdmakafka.connect.producer;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.connect.producer.ProducerStall.Sample;
import io.rdmakafka.connect.producer.ProducerStall.Verdict;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ProducerStallTest {
  /** The first verdict in so many ticks. */
  private static Verdict after(int ticks, IntFunction<Sample> atTick) {
    ProducerStall stall = new ProducerStall();
    return IntStream.range(0, ticks)
        .mapToObj(tick -> stall.onTick(atTick.apply(tick)))
        .filter(verdict -> verdict != Verdict.NONE)
        .findFirst()
        .orElse(Verdict.NONE);
  }

  @Test
  void splitsThatAnswerNothingAreALoop() {
    assertThat(after(4, tick -> new Sample(3, 1, 100L * tick, tick, false, false)))
        .isEqualTo(Verdict.SPLITS_FOR_EVER);
  }

  @Test
  void aLoopIsFoundBeforeTheStackOverflowsWhileOtherRecordsFlow() {
    assertThat(
            after(
                12, tick -> new Sample(100_000L * (tick + 1), 7, 1000L * tick, tick, false, false)))
        .isEqualTo(Verdict.SPLITS_FOR_EVER);
  }

  @Test
  void splitsThatGetSomewhereAreNone() {
    assertThat(after(100, tick -> new Sample(tick + 5, tick, 50_000L * tick, tick, false, false)))
        .isEqualTo(Verdict.NONE);
    assertThat(after(20, tick -> new Sample(1000, 0, 100L * tick, tick, false, false)))
        .isEqualTo(Verdict.NONE);
  }

  @Test
  void recordsThatAreAnsweredWhileASampleIsTakenAreNoLoop() {
    assertThat(after(1, tick -> new Sample(1000, 5000, 0, tick, false, false)))
        .isEqualTo(Verdict.NONE);
  }

  @Test
  void aDeletedTopicMattersOnlyWhileARecordIsStuck() {
    assertThat(after(20, tick -> new Sample(tick + 1, 0, 0, tick, true, false)))
        .isEqualTo(Verdict.TOPIC_IS_MISSING);
    assertThat(after(1000, tick -> new Sample(tick + 1, tick, 0, tick, true, false)))
        .isEqualTo(Verdict.NONE);
    assertThat(after(1000, tick -> new Sample(1, 0, 0, tick, false, false)))
        .isEqualTo(Verdict.NONE);
  }

  @Test
  void aTopicIsMissingOnlyIfTheBrokersAnswerMeanwhile() {
    assertThat(after(20, tick -> new Sample(1, 0, 0, tick, false, true)))
        .isEqualTo(Verdict.TOPIC_IS_MISSING);
    assertThat(after(1000, tick -> new Sample(1, 0, 0, 5, false, true))).isEqualTo(Verdict.NONE);
    assertThat(after(1000, tick -> new Sample(tick, 0, 0, tick, false, true)))
        .isEqualTo(Verdict.NONE);
  }
}
