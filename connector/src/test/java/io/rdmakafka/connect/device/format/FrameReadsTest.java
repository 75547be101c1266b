package io.rdmakafka.connect.device.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FrameReadsTest {
  /** The model is a FIFO, which knows only how many bytes it was asked for and has given out. */
  @Test
  void inAnyOrderOfStepsReadsTileTheFramesAndFramesEndInOrder() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      int frame = seed % 10 == 0 ? Integer.MAX_VALUE - random.nextInt(3) : 1 + random.nextInt(40);
      int largest = seed % 10 == 0 ? 1 << 30 : 1 + random.nextInt(50);
      FrameReads reads = new FrameReads(frame, largest);
      Queue<Integer> lengths = new ArrayDeque<>();
      Queue<Integer> begun = new ArrayDeque<>();
      int frames = 0;
      long asked = 0;
      long given = 0;

      for (int step = 0; step < 200; step++) {
        String where = "seed " + seed + ", step " + step;
        int choice = random.nextInt(3);
        if (choice == 0 && reads.canBegin()) {
          begun.add(frames);
          reads.begin(frames++);
        } else if (choice == 1) {
          FrameReads.Read expected = null;
          if (asked < (long) frames * frame && lengths.size() < FrameReads.DEPTH) {
            int offset = (int) (asked % frame);
            int length = Math.min(largest, frame - offset);
            expected = new FrameReads.Read((int) (asked / frame), offset, length);
            lengths.add(length);
            asked += length;
          }
          assertThat(reads.next()).as(where).isEqualTo(expected);
        } else if (choice == 2 && !lengths.isEmpty()) {
          given += lengths.remove();
          int whole = given % frame == 0 ? begun.remove() : FrameReads.NO_SLOT;
          assertThat(reads.onRead()).as(where).isEqualTo(whole);
        }
        assertThat(reads.unfinished())
            .as(where)
            .isEqualTo(begun.stream().mapToInt(slot -> slot).toArray());
        assertThat(reads.isIdle()).as(where).isEqualTo(begun.isEmpty());
        assertThat(reads.isInMidFrame()).as(where).isEqualTo(given % frame != 0);
      }
      assertThat(given).as("seed " + seed).isPositive();
    }
  }

  @Test
  void onlyTheOldestReadWaitsAndAPauseOfTheCallerHardlyCounts() {
    FrameReads reads = new FrameReads(8, 4);
    assertThat(reads.waitedMillis(1000)).isZero();
    reads.begin(0);
    reads.next();
    assertThat(reads.waitedMillis(1200)).isZero();
    reads.next();
    assertThat(reads.waitedMillis(1400)).isEqualTo(200);
    assertThat(reads.waitedMillis(61_400)).isEqualTo(700);

    reads.onRead();

    assertThat(reads.waitedMillis(61_600)).isZero();
    assertThat(reads.waitedMillis(61_800)).isEqualTo(200);
  }
}
