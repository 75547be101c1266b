package io.rdmakafka.testbed.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmakafka.testbed.load.RecordSize;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SizesTest {
  @Test
  void sizesAreReadWithOrWithoutAUnit() {
    assertThat(Stream.of("100", "100B", "1KiB", "64 kib", "8MiB", "mixed").map(Sizes::parse))
        .containsExactly(100, 100, 1024, 65_536, 8 << 20, RecordSize.MIXED);
    assertThat(Stream.of(100, 1500, 65_536, 1 << 20).map(Sizes::name))
        .containsExactly("100 B", "1500 B", "64 KiB", "1 MiB");
  }

  @Test
  void aBadSizeIsNamed() {
    for (String bad :
        List.of("", "1KB", "-1", "1.5KiB", "11", "9MiB", "4194305KiB", "99999999999999999999")) {
      assertThatThrownBy(() -> Sizes.parse(bad))
          .isExactlyInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining(bad);
    }
  }

  @Test
  void aMeasureRefusesWhatItCannotSend() {
    assertThat(Measure.PLAIN.sizes(List.of(RecordSize.MIXED, 300)))
        .containsExactly(RecordSize.MIXED, 300);
    assertThatThrownBy(() -> Measure.PLAIN.sizes(List.of(Sizes.MIB)))
        .hasMessageContaining("up to 64 KiB");
    assertThatThrownBy(() -> Measure.STREAMS.sizes(List.of(RecordSize.MIXED)))
        .hasMessageContaining("not mixed sizes");
    assertThatThrownBy(() -> Measure.UDP.sizes(List.of(100)))
        .hasMessageContaining("takes no sizes");
  }
}
