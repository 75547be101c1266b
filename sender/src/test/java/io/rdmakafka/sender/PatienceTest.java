package io.rdmakafka.sender;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class PatienceTest {
  private final Patience patience = new Patience(Duration.ofNanos(10), Duration.ofNanos(100));

  @Test
  void connectionsThatSettleNothingDoNotPutOffTheEnd() {
    patience.onFailure(0);
    patience.onConnection(90);
    patience.onFailure(95);
    assertThat(patience.isExhausted(99)).isFalse();
    assertThat(patience.isExhausted(100)).isTrue();
    patience.onProgress(100);
    assertThat(patience.isExhausted(1000)).isFalse();
  }

  @Test
  void aSlowTaskGetsLongerEachTimeAndIsNeverGivenUp() {
    patience.onFailure(0);
    assertThat(patience.isStalled(10)).isTrue();
    patience.onKept(10);
    patience.onStall();
    patience.onConnection(1000);
    assertThat(List.of(patience.isStalled(1019), patience.isStalled(1020)))
        .containsExactly(false, true);
    assertThat(patience.isExhausted(1020)).isFalse();
  }

  @Test
  void aDeadHostIsLeftWithinEightTimeouts() {
    for (int i = 0; i < 100; i++) {
      patience.onStall();
    }
    assertThat(List.of(patience.isStalled(79), patience.isStalled(80)))
        .containsExactly(false, true);
  }

  @Test
  void aRecordGetsTwiceAsLongAsTheLastOneTook() {
    patience.onProgress(15);
    assertThat(List.of(patience.isStalled(44), patience.isStalled(45)))
        .containsExactly(false, true);
  }
}
