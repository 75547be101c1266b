package io.rdmakafka.connect.producer;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.connect.producer.BatchSizeProbe.Sample;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchSizeProbeTest {
  private final BatchSizeProbe probe = new BatchSizeProbe();

  @ParameterizedTest
  @CsvSource({"16384, 1", "65620, 1", "131071, 1", "131072, 0", "524288, 0", "1000000, 0"})
  void findsASmallSizeOnceThoughTheProducerIsNeverNearlyEmpty(long batchSize, int expected) {
    Random random = new Random(batchSize);
    int found = 0;
    for (int i = 1; i <= BatchSizeProbe.MOST_SAMPLES; i++) {
      Sample sample = new Sample(batchSize * random.nextInt(20, 2000), 10L * i, 10L * i - 10, 999);
      found += probe.findsSmallBatches(sample) ? 1 : 0;
    }

    assertThat(found).isEqualTo(expected);
    assertThat(probe.isDone()).isTrue();
  }

  @Test
  void anEmptyProducerShowsNothing() {
    for (int i = 0; i <= BatchSizeProbe.MOST_SAMPLES; i++) {
      assertThat(probe.findsSmallBatches(new Sample(0, i, i, 100))).isFalse();
    }
    assertThat(probe.isDone()).isFalse();
  }

  @Test
  void itGivesUpOnABusyProducerThatIsAlwaysEmptyButNotOnAnIdleOne() {
    for (int i = 0; i <= 10 * BatchSizeProbe.MOST_SAMPLES; i++) {
      probe.findsSmallBatches(new Sample(0, 1, 1, 100));
    }
    assertThat(probe.isDone()).isFalse();
    for (int i = 2; i <= 10 * BatchSizeProbe.MOST_SAMPLES; i++) {
      probe.findsSmallBatches(new Sample(0, i, i, 100));
    }
    assertThat(probe.isDone()).isTrue();
  }

  @Test
  void aLargeRecordThatWaitsToBeSentIsNotTakenForSmallBatches() {
    assertThat(probe.findsSmallBatches(new Sample(524_288, 1, 0, 0))).isFalse();
    assertThat(probe.findsSmallBatches(new Sample(600_001, 2, 1, 100))).isFalse();
    assertThat(probe.findsSmallBatches(new Sample(0, 2, 2, 600_001))).isFalse();
  }
}
