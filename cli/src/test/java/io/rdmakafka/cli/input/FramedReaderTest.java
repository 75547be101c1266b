package io.rdmakafka.cli.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class FramedReaderTest {
  private static final RecordReader LINES = new LineReader(true);

  private final Pipe pipe = new Pipe();
  private final Random random = new Random(1);

  private void assertRoundTrips(RecordReader reader, UnaryOperator<String> frame, int... lengths)
      throws IOException {
    for (int round = 0; round < 100; round++) {
      List<String> records = new ArrayList<>();
      StringBuilder text = new StringBuilder();
      for (int left = random.nextInt(8); left > 0; left--) {
        String record = ("\r\0\377" + left).repeat(lengths[random.nextInt(lengths.length)] / 4);
        records.add(record);
        text.append(frame.apply(record));
      }

      assertThat(pipe.read(reader, text.toString(), 100_000)).isEqualTo(records);
    }
  }

  @Test
  void anyMixOfEndingsGivesTheSameLines() throws IOException {
    assertRoundTrips(
        LINES, line -> line + (random.nextBoolean() ? "\n" : "\r\n"), 0, 4, 65_536, 100_000);
    assertThat(pipe.read(LINES, "a\n\nb\r")).containsExactly("a", "", "b\r");
    String longerThanAChunk = "x".repeat(600_000);
    assertThat(pipe.read(LINES, "a\n" + longerThanAChunk + "\nb"))
        .containsExactly("a", longerThanAChunk, "b");
  }

  @Test
  void aDelimiterIsFoundAcrossReads() throws IOException {
    String delimiter = "\r\0\377 sixteen long";
    RecordReader reader = FramedReader.delimiter(delimiter.getBytes(ISO_8859_1));

    assertRoundTrips(reader, record -> record + delimiter, 0, 4, 65_532, 100_000);
    assertThat(pipe.read(reader, "a" + delimiter + "b\r")).containsExactly("a", "b\r");
  }

  @Test
  void sizesAndPrefixesAreFollowedAcrossReads() throws IOException {
    assertRoundTrips(FramedReader.fixed(12), record -> record, 12);
    assertRoundTrips(FramedReader.fixed(100_000), record -> record, 100_000);
    assertRoundTrips(FramedReader.lengthPrefix("u8"), r -> (char) r.length() + r, 0, 4, 252);
    assertRoundTrips(
        FramedReader.lengthPrefix("le16"),
        r -> "" + (char) (r.length() & 255) + (char) (r.length() >> 8) + r,
        0,
        260,
        65_532);
    assertThat(pipe.read(FramedReader.lengthPrefix("be32"), "\0\0\0\2ab\0\0\0\0"))
        .containsExactly("ab", "");
  }

  @Test
  void aRecordThatIsCutShortIsNamedAfterThoseBeforeIt() {
    assertThatThrownBy(() -> pipe.read(FramedReader.fixed(3), "abcde"))
        .hasMessageContainingAll("record 2 of standard input", "ends 2 bytes into it");
    assertThat(pipe.records).containsExactly("abc");
    for (String rest : List.of("\0", "\0\3ab")) {
      assertThatThrownBy(() -> pipe.read(FramedReader.lengthPrefix("be16"), "\0\1a" + rest))
          .hasMessageContainingAll("record 2 of standard input", "cut short");
      assertThat(pipe.records).containsExactly("a");
    }
  }

  @Test
  void aLineOverTheLimitIsNamedAfterThoseBeforeIt() {
    for (String rest : List.of("12345\n", "12345", "x".repeat(500_000))) {
      assertThatThrownBy(() -> pipe.read(LINES, "1234\r\n" + rest, 4))
          .hasMessageContainingAll("line 2 of standard input", "4 bytes", "--send-buffer");
      assertThat(pipe.records).containsExactly("1234");
    }
  }

  @Test
  void aFirstLineDoesNotWaitForMore() throws IOException {
    for (String line : List.of("", "O", "PAR1")) {
      assertThat(pipe.readUntilItWaits(LINES, line + "\n")).containsExactly(line);
    }
  }
}
