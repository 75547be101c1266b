package io.rdmakafka.connect.commit;

import static io.rdmakafka.connect.commit.ProducerBacklog.ENOUGH_HEAP_BYTES;
import static io.rdmakafka.connect.commit.ProducerBacklog.HEAP_PER_RECORD;
import static io.rdmakafka.connect.commit.ProducerBacklog.SILENCE_NANOS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ProducerBacklogTest {
  private final ProducerBacklog backlog = new ProducerBacklog();

  @Test
  void valuesAndRecordsBothCountTowardsEnough() {
    int many = (int) (ENOUGH_HEAP_BYTES / HEAP_PER_RECORD);

    assertThat(backlog.holdsPollsBack(0, 1, 1, ENOUGH_HEAP_BYTES / 2)).isFalse();
    assertThat(backlog.holdsPollsBack(0, 2, 1, ENOUGH_HEAP_BYTES)).isTrue();
    assertThat(backlog.holdsPollsBack(0, 3, many - 1, 0)).isFalse();
    assertThat(backlog.holdsPollsBack(0, 4, many + 1, 0)).isTrue();
  }

  @Test
  void pollsGoOnWhileNothingSettles() {
    assertThat(backlog.holdsPollsBack(0, 0, 1, ENOUGH_HEAP_BYTES)).isFalse();
    assertThat(backlog.holdsPollsBack(5, 1, 1, ENOUGH_HEAP_BYTES)).isTrue();
    assertThat(backlog.holdsPollsBack(4 + SILENCE_NANOS, 1, 1, ENOUGH_HEAP_BYTES)).isTrue();
    assertThat(backlog.holdsPollsBack(5 + SILENCE_NANOS, 1, 1, ENOUGH_HEAP_BYTES)).isFalse();
    assertThat(backlog.holdsPollsBack(9 * SILENCE_NANOS, 2, 1, ENOUGH_HEAP_BYTES)).isTrue();
  }
}
