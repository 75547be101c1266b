package io.rdmakafka.protocol.sending;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.protocol.Records;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which memory the log uses again. The simulation checks what comes out of it. */
class RecordLogTest {
  private static final int MEMORY = 8000;
  private static final int USUAL_CHUNK = MEMORY / 8;

  private final RecordLog log = new RecordLog(MEMORY, 0, ByteBuffer::allocateDirect);

  /** Returns the array that holds the record. */
  private byte[] send(int length) {
    int valueLength = length - Records.HEADER_BYTES;
    log.append(new byte[0], new byte[valueLength], 0, valueLength);
    byte[] chunk = log.peek().memory().array();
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
  void directMemoryComesFirstAndTheLatestReleasedServesAgain() {
    RecordLog mixed = new RecordLog(MEMORY, 4 * USUAL_CHUNK, ByteBuffer::allocateDirect);
    List<Extent> records = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      mixed.append(new byte[USUAL_CHUNK - Records.HEADER_BYTES], null, 0, 0);
      records.add(mixed.peek());
      mixed.skip();
    }
    assertThat(records)
        .map(record -> record.memory().isDirect())
        .containsExactly(true, true, true, true, false, false);
    assertThat(records.get(2).memory()).isSameAs(records.get(3).memory());

    mixed.release(5);
    mixed.append(new byte[0], null, 0, 0);
    assertThat(mixed.peek().memory()).isSameAs(records.get(3).memory());
    assertThat(mixed.peek().offset()).isEqualTo(records.get(3).offset());
  }

  @ParameterizedTest
  @CsvSource({"5000, 20", "5000, 5000", "69604, 2000", "262116, 300"})
  void framesHoldWholeRecordsInOrderAndAreAtLeastHalfFull(int room, int longest) {
    RecordLog large = new RecordLog(4 << 20, 1 << 20, ByteBuffer::allocateDirect);
    Random random = new Random(room);
    Queue<byte[]> values = new ArrayDeque<>();
    while (large.unsentBytes() < 2 << 20) {
      byte[] value = new byte[random.nextInt(longest - Records.HEADER_BYTES + 1)];
      random.nextBytes(value);
      values.add(value);
      large.append(new byte[0], value, 0, value.length);
    }
    while (!values.isEmpty()) {
      long before = large.cursor();
      ByteBuffer frame = ByteBuffer.allocate(room).order(ByteOrder.LITTLE_ENDIAN);
      Extent tail = large.take(frame);
      assertThat(frame.position()).as("copied").isLessThanOrEqualTo(room / 2);
      frame.put(tail.slice()).flip();
      for (long number = before; number < large.cursor(); number++) {
        byte[] value = new byte[frame.getInt() + frame.getInt()];
        frame.get(value);
        assertThat(Arrays.equals(value, values.remove())).isTrue();
      }
      assertThat(frame.remaining()).isZero();
      if (!values.isEmpty() && frame.limit() < room / 2) {
        assertThat(frame.limit() + Records.HEADER_BYTES + values.element().length)
            .isGreaterThan(room);
      }
    }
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
