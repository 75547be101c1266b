package io.rdmakafka.connect.producer;

import static io.rdmakafka.connect.producer.FirstBatchGate.MAX_WAIT_NANOS;
import static io.rdmakafka.connect.producer.FirstBatchGate.PERIOD_NANOS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FirstBatchGateTest {
  private boolean producerHasBatches = true;
  private final FirstBatchGate gate = new FirstBatchGate(() -> producerHasBatches);

  @Test
  void aFirstRecordHoldsPollsBackUntilTheProducerIsEmpty() {
    gate.onRecord("t", null);
    assertThat(gate.isClosed()).isTrue();
    gate.onPoll(0);
    assertThat(gate.isClosed()).isTrue();

    producerHasBatches = false;
    gate.onPoll(1);
    assertThat(gate.isClosed()).isFalse();
  }

  @Test
  void itClosesOnceForEachTopicAndEachNamedPartition() {
    producerHasBatches = false;
    for (boolean isFirst : new boolean[] {true, false}) {
      for (String topic : new String[] {"a", "b"}) {
        for (Integer partition : new Integer[] {null, 0, 1}) {
          gate.onRecord(topic, partition);
          assertThat(gate.isClosed()).as("%s %s", topic, partition).isEqualTo(isFirst);
          gate.onPoll(0);
        }
      }
    }
  }

  @Test
  void itClosesAgainForATopicThatWasDeleted() {
    producerHasBatches = false;
    gate.onRecord("t", null);
    gate.onPoll(0);

    gate.onDeleted("t");
    gate.onRecord("t", null);

    assertThat(gate.isClosed()).isTrue();
  }

  @Test
  void manyPartitionsShareOneLimitInEachPeriod() {
    long step = MAX_WAIT_NANOS / 100;
    long now = 0;
    for (int partition = 0; partition < 50; partition++) {
      gate.onRecord("t", partition);
      for (gate.onPoll(now); gate.isClosed(); gate.onPoll(now)) {
        now += step;
      }
    }
    assertThat(now).isEqualTo(MAX_WAIT_NANOS);

    gate.onRecord("later", null);
    gate.onPoll(PERIOD_NANOS);
    assertThat(gate.isClosed()).isTrue();
  }

  @Test
  void theWaitHasALimitThatBeginsWhenTheProducerHasTheRecord() {
    gate.onPoll(0);
    gate.onRecord("t", null);
    long afterMetadata = 10 * MAX_WAIT_NANOS;

    gate.onPoll(afterMetadata);
    gate.onPoll(afterMetadata + MAX_WAIT_NANOS - 1);
    assertThat(gate.isClosed()).isTrue();
    gate.onPoll(afterMetadata + MAX_WAIT_NANOS);
    assertThat(gate.isClosed()).isFalse();
  }
}
