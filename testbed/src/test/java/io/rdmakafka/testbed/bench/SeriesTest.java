package io.rdmakafka.testbed.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SeriesTest {
  @ParameterizedTest
  @CsvSource({"2, 0, 0.8", "2, 10, 0.87", "2, 50, 1", "4, 0, 0.89"})
  void theCeilingIsSlowedByWhatTheSenderTakesBeyondTheIdleTime(
      int cores, double idle, double ratio) {
    Sample ceiling = Sample.of(Metric.RATE, 1e6).with(Metric.IDLE, idle);
    Sample halfACore = Sample.of(Metric.SENDER, 400).with(Metric.RECEIVER_KERNEL, 100);
    Series series = new Series("", Map.of("ceiling", List.of(ceiling), "ours", List.of(halfACore)));

    assertThat(series.ratioWithOnlyTheSender("ceiling", "ours", 0, cores))
        .isCloseTo(ratio, within(0.005));
  }
}
