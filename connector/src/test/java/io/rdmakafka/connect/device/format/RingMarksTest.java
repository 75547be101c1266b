package io.rdmakafka.connect.device.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RingMarksTest {
  private static final long MARK = 0x8192_a3b4_c5d6_e7f8L;
  private static final int ROOM = 10_003;

  private static RingLayout ring(int trailerBytes, NumberField checksumField) {
    return new RingLayout(
        2,
        ROOM + trailerBytes,
        trailerBytes,
        null,
        new FrameLength.LastWrite(),
        checksumField,
        Checksum.CRC32,
        null);
  }

  private static ByteBuffer markedSlot(RingLayout ring) {
    ByteBuffer slot = ByteBuffer.allocateDirect(ring.slotBytes());
    new RingMarks(ring, MARK).mark(slot, ROOM);
    return slot;
  }

  private static DropReason dropOf(RingLayout ring, ByteBuffer slot, int length) {
    return ring.copy(slot, 0, length, new RingMarks(ring, MARK), ByteBuffer.allocate(ROOM)).drop();
  }

  @Test
  void aGapOfFifteenBytesIsFoundWhateverTheSlotHeldBefore() {
    RingLayout ring = ring(0, null);
    ByteBuffer slot = markedSlot(ring);
    Random random = new Random(1);
    for (int lap = 0; lap < 2000; lap++) {
      int length = random.nextInt(16, ROOM + 1);
      byte[] padded = new byte[Math.min(ROOM, length + random.nextInt(200))];
      if (random.nextBoolean()) {
        random.nextBytes(padded);
      }
      int gap = random.nextInt(length - 14);
      slot.put(0, padded, 0, gap).put(gap + 15, padded, gap + 15, padded.length - gap - 15);
      assertThat(dropOf(ring, slot, length)).isEqualTo(DropReason.INCOMPLETE);

      slot.put(0, padded);
      assertThat(dropOf(ring, slot, length)).isNull();

      new RingMarks(ring, MARK).mark(slot, length);
      assertThat(slot.slice(0, ROOM & -8)).isEqualTo(markedSlot(ring).slice(0, ROOM & -8));
    }
  }

  @Test
  void aPayloadThatHoldsPartOfTheMarkIsWhole() {
    RingLayout ring = ring(0, null);
    ByteBuffer slot = markedSlot(ring).putLong(0, MARK ^ 1).putLong(8, MARK ^ Long.MIN_VALUE);

    assertThat(dropOf(ring, slot, 23)).isNull();
    assertThat(dropOf(ring, slot, 24)).isEqualTo(DropReason.INCOMPLETE);
  }

  @Test
  void anOldFrameDoesNotPassAgainByItsOwnChecksum() {
    RingLayout ring = ring(5000, NumberField.parse("trailer+4996:be32"));
    ByteBuffer slot = markedSlot(ring).putLong(0, MARK);
    slot.putInt(ROOM + 4996, (int) Checksum.CRC32.of(slot.slice(0, 100)));
    assertThat(dropOf(ring, slot, 100)).isNull();

    new RingMarks(ring, MARK).mark(slot, 100);

    assertThat(dropOf(ring, slot, 100)).isEqualTo(DropReason.INCOMPLETE);
  }

  @Test
  void aTrailerThatNothingReadsNeedNotBeWritten() {
    RingLayout ring = ring(16, null);

    assertThat(dropOf(ring, markedSlot(ring).putLong(0, 0), 8)).isNull();
  }
}
