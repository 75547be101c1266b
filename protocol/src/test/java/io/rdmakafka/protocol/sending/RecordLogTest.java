package io.rdmakafka.protocol.sending;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.protocol.Records;
import org.junit.jupiter.api.Test;

/** Which memory the log uses again. The simulation checks what comes out of it. */
class RecordLogTest {
  private static final int MEMORY = 8000;
  private static final int USUAL_CHUNK = MEMORY / 8;

  private final RecordLog log = new RecordLog(MEMORY);

  /** Returns the array that holds the record. */
  private byte[] send(int length) {
    int valueLength = length - Records.HEADER_BYTES;
    log.append(new byte[0], new byte[valueLength], 0, valueLength);
    byte[] chunk = log.peek().array();
    log.skip();
    return chunk;
  }

  @Test
  void aLargeRecordsMemoryServesAgainOnlyOnceItIsReleased() {
    byte[] first = send(2000);
    assertThat(send(2000)).isNotSameAs(first);

    log.release(1);

    assertThat(send(2000)).isSameAs(first);
  }

  @Test
  void aLargeRecordOfAnotherSizeDisplacesOnlyTheLargeSpares() {
    byte[] usual = send(USUAL_CHUNK);
    byte[] large = send(2000);
    send(USUAL_CHUNK);
    log.release(2);

    assertThat(send(1999)).hasSize(1999);
    assertThat(send(2000)).isNotSameAs(large);
    assertThat(send(USUAL_CHUNK)).isSameAs(usual);
  }

  @Test
  void anIdleLogKeepsNoLargeRecord() {
    byte[] first = send(2000);
    send(100);

    log.release(2);

    assertThat(send(2000)).isNotSameAs(first);
  }

  @Test
  void sparesCountTowardsTheMemory() {
    byte[] first = send(MEMORY - USUAL_CHUNK);
    send(USUAL_CHUNK);
    log.release(1);

    send(USUAL_CHUNK);
    log.release(2);

    assertThat(send(MEMORY - USUAL_CHUNK)).isNotSameAs(first);
  }
}
