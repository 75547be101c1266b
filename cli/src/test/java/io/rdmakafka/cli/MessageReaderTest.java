package io.rdmakafka.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MessageReaderTest implements MessageReader.Sink {
  private final List<String> messages = new ArrayList<>();
  private final Random random = new Random(1);

  @Override
  public void accept(byte[] bytes, int start, int length) {
    messages.add(new String(bytes, start, length, ISO_8859_1));
  }

  @Override
  public void beforeBlocking() {}

  /** Reads in pieces of random sizes, as from a pipe. */
  private MessageReader reader(String text, int maxLength) {
    messages.clear();
    return new MessageReader(
        "in.txt",
        new ByteArrayInputStream(text.getBytes(ISO_8859_1)) {
          @Override
          public synchronized int read(byte[] target, int start, int length) {
            int most = 1 + random.nextInt(random.nextBoolean() ? 3 : 100_000);
            return super.read(target, start, Math.min(length, most));
          }
        },
        new MessageReader.Limit(maxLength, "Raise --send-buffer."),
        this);
  }

  @Test
  void anyMixOfEndingsGivesTheSameLines() throws IOException {
    for (int round = 0; round < 300; round++) {
      List<String> lines = new ArrayList<>();
      StringBuilder text = new StringBuilder();
      for (int left = random.nextInt(8); left > 0; left--) {
        int[] lengths = {0, 1, 3, 16_384, 25_000};
        String line = "\r\0\377x".repeat(lengths[random.nextInt(lengths.length)]);
        boolean bare = left == 1 && !line.isEmpty() && random.nextBoolean();
        lines.add(line);
        text.append(line).append(bare ? "" : List.of("\n", "\r\n").get(random.nextInt(2)));
      }

      reader(text.toString(), 100_000).readLines();

      assertThat(messages).isEqualTo(lines);
    }
  }

  @Test
  void aLineOverTheLimitIsNamedAfterThoseBeforeIt() {
    for (String rest : List.of("12345\n", "12345", "x".repeat(500_000))) {
      assertThatThrownBy(reader("1234\r\n" + rest, 4)::readLines)
          .hasMessageContainingAll("Line 2 of in.txt", "4 bytes", "--send-buffer");
      assertThat(messages).containsExactly("1234");
    }
  }

  @Test
  void aWholeFileKeepsItsEndings() throws IOException {
    reader("a\r\n\n", 4).readWhole();

    assertThat(messages).containsExactly("a\r\n\n");
    assertThatThrownBy(reader("a\r\n\n", 3)::readWhole).hasMessageContaining("in.txt is longer");
  }
}
