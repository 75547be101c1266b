package io.rdmakafka.connect.receive;

import static io.rdmakafka.connect.receive.Liveness.Verdict.DEAD;
import static io.rdmakafka.connect.receive.Liveness.Verdict.FINE;
import static io.rdmakafka.connect.receive.Liveness.Verdict.PROBE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class LivenessTest {
  private final Liveness liveness = new Liveness(2000);

  private List<Liveness.Verdict> at(long... millis) {
    return Arrays.stream(millis).mapToObj(liveness::check).toList();
  }

  @Test
  void aSilentPeerIsProbedOnceAndThenGivenUp() {
    assertThat(at(0, 999, 1000, 1999, 2000)).containsExactly(FINE, FINE, PROBE, FINE, DEAD);
  }

  @Test
  void anIdlePeerThatAnswersStays() {
    assertThat(at(0, 1000)).containsExactly(FINE, PROBE);
    liveness.onProbeAnswered();
    assertThat(at(5000, 6000)).containsExactly(FINE, PROBE);
  }

  @Test
  void messagesCountAsLifeButDoNotFreeTheSendQueue() {
    assertThat(at(0, 1000)).containsExactly(FINE, PROBE);
    liveness.onMessage();
    assertThat(at(2000, 2999, 3000)).containsExactly(FINE, FINE, DEAD);
  }
}
