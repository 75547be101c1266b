package io.rdmakafka.connect.device.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A device that writes whenever it likes, against a receiver that follows {@link OverrunDetector}'
 * rules.
 */
class OverrunDetectorTest {
  private static final class Simulation {
    private static final int MARK = -1;

    private record Seen(long position, int frame) {}

    private record Copy(Seen seen, boolean checked, int head, int tail) {}

    private final Random random;
    private final int slots;
    private final int receives;
    private final int haste;
    private final boolean lossy;
    private final int[] heads;
    private final int[] tails;
    private final Queue<Integer> completions = new ArrayDeque<>();
    private final OverrunDetector overruns;
    private int steps;
    private int posted;
    private List<Copy> copies = List.of();
    int delivered;
    int spoilt;

    Simulation(long seed, boolean lossy) {
      this.lossy = lossy;
      random = new Random(seed);
      slots = random.nextInt(2, 7);
      receives = random.nextInt(slots, 4 * slots);
      haste = random.nextInt(2, 12 * slots);
      heads = new int[slots];
      tails = new int[slots];
      overruns = new OverrunDetector(slots, receives);
      posted = receives;
      Arrays.fill(heads, MARK);
      Arrays.fill(tails, MARK);
    }

    /** A frame takes three steps: its head, its tail, and the end that needs a receive. */
    private void letTheDeviceRun() {
      for (int left = random.nextInt(3) == 0 ? random.nextInt(haste) : 0; left > 0; left--) {
        int frame = steps / 3;
        int step = steps++ % 3;
        if (lossy && step < 2 && random.nextInt(6) == 0) {
          continue;
        }
        switch (step) {
          case 0 -> heads[frame % slots] = frame;
          case 1 -> tails[frame % slots] = frame;
          default -> {
            if (posted > 0) {
              posted--;
              completions.add(frame);
            }
          }
        }
      }
    }

    void turn() {
      letTheDeviceRun();
      List<Seen> drained = new ArrayList<>();
      for (Integer frame; (frame = completions.poll()) != null; letTheDeviceRun()) {
        drained.add(new Seen(overruns.onFrame(frame % slots), frame));
      }
      overruns.onDrained();
      copies.forEach(this::judge);
      copies = drained.stream().map(this::copy).toList();
      if (lossy) {
        overruns.markPassedSlots(this::mark);
      }
      letTheDeviceRun();
      posted += drained.size();
    }

    private Copy copy(Seen seen) {
      int tail = tails[seen.frame() % slots];
      letTheDeviceRun();
      return new Copy(
          seen,
          !lossy || overruns.followsMarks(seen.position()),
          heads[seen.frame() % slots],
          tail);
    }

    private void mark(int ringSlot) {
      heads[ringSlot] = MARK;
      letTheDeviceRun();
      tails[ringSlot] = MARK;
    }

    private void judge(Copy copy) {
      boolean whole = copy.head() == copy.seen().frame() && copy.tail() == copy.seen().frame();
      boolean written = copy.head() != MARK && copy.tail() != MARK;
      if (overruns.isIntact(copy.seen().position()) && (!lossy || (copy.checked() && written))) {
        assertThat(whole).as("%s was passed on", copy).isTrue();
        delivered++;
      }
      spoilt += whole ? 0 : 1;
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noFrameThatIsOverwrittenOrLacksAWriteIsPassedOn(boolean lossy) {
    int delivered = 0;
    int spoilt = 0;
    for (long seed = 0; seed < 2000; seed++) {
      Simulation simulation = new Simulation(seed, lossy);
      for (int turn = 0; turn < 100; turn++) {
        simulation.turn();
      }
      delivered += simulation.delivered;
      spoilt += simulation.spoilt;
    }
    assertThat(List.of(delivered, spoilt)).allMatch(count -> count > 5_000);
  }

  @Test
  void theSlotsOfFramesThatNeverEndedAreMarkedToo() {
    OverrunDetector overruns = new OverrunDetector(4, 100);
    List<Integer> marked = new ArrayList<>();

    for (int ringSlot : new int[] {0, 3, 1}) {
      overruns.onFrame(ringSlot);
      overruns.onDrained();
      overruns.markPassedSlots(marked::add);
    }

    assertThat(marked).containsExactly(0, 1, 2, 3, 0, 1);
  }

  @Test
  void framesWhoseEndsWereLostOrStrayCountTowardsALap() {
    OverrunDetector overruns = new OverrunDetector(8, 100);
    long frame = overruns.onFrame(5);

    overruns.onFrame(3);
    overruns.onDrained();
    assertThat(overruns.isIntact(frame)).isTrue();

    overruns.onStray();
    overruns.onDrained();
    assertThat(overruns.isIntact(frame)).isFalse();
  }
}
