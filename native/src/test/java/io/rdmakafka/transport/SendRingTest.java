package io.rdmakafka.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SendRingTest {
  private record Span(int start, int end) {}

  @Test
  void messagesNeverOverlapAndAnEmptyRingTakesAnySize() {
    Random random = new Random(1);
    SendRing ring = new SendRing(100, 8);
    Deque<Span> live = new ArrayDeque<>();
    for (int step = 0; step < 50_000; step++) {
      int length = random.nextInt(random.nextBoolean() ? 12 : 101);
      int offset = ring.place(length);
      if (offset == SendRing.NO_ROOM) {
        assertThat(live).isNotEmpty();
        int count = 1 + random.nextInt(live.size());
        ring.free(count);
        for (int i = 0; i < count; i++) {
          live.remove();
        }
      } else {
        Span span = new Span(offset, offset + length);
        assertThat(span.end()).isLessThanOrEqualTo(100);
        assertThat(live)
            .hasSizeLessThan(8)
            .noneMatch(s -> Math.max(s.start(), span.start()) < Math.min(s.end(), span.end()));
        live.add(span);
      }
    }
  }
}
