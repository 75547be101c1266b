package io.rdmakafka.testbed.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class CpuTimesTest {
  private static CpuTimes.Times stat(String name, int user, int kernel) {
    return CpuTimes.Times.parse(
        "7 (%s) S 1 2 3 4 5 6 7 8 9 10 %d %d 99 99".formatted(name, user, kernel));
  }

  @Test
  void threadsThatStartOrEndMeanwhileCountOnlyWhatTheyUsed() {
    CpuTimes before =
        new CpuTimes(
            stat("java", 50, 5), Map.of("1", stat("a) b", 3, 1), "2", stat("a gone", 9, 9)));
    CpuTimes after =
        new CpuTimes(
            stat("java", 60, 9),
            Map.of("1", stat("a) b", 5, 2), "3", stat("a new", 4, 0), "4", stat("other", 1, 1)));
    assertThat(after.since(before).of("a.*"))
        .isEqualTo(new CpuTimes.Times("a.*", 60_000_000, 10_000_000));
    assertThat(after.since(before).process().total()).isEqualTo(140_000_000);
  }
}
