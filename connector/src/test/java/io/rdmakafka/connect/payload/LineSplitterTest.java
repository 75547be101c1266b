package io.rdmakafka.connect.payload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LineSplitterTest {
  @Test
  void cutsAtTheFirstNewlineAndLeavesOutACarriageReturnBeforeIt() {
    byte[] nearNewline = {'\r', 0, 1, '\n' - 1, '\n' + 1, (byte) ('\n' + 0x80), -1};
    Random random = new Random(1);
    for (int round = 0; round < 5000; round++) {
      ByteBuffer bytes = ByteBuffer.allocate(random.nextInt(80));
      for (int at = 0; at < bytes.limit(); at++) {
        bytes.put(
            at,
            random.nextInt(20) == 0
                ? (byte) '\n'
                : nearNewline[random.nextInt(nearNewline.length)]);
      }
      int searched = random.nextInt(bytes.limit() + 1);
      int from = random.nextInt(searched + 1);

      bytes.order(random.nextBoolean() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
      String text = new String(bytes.array(), ISO_8859_1);
      int newline = text.indexOf('\n', searched);
      int end = newline > from && text.startsWith("\r", newline - 1) ? newline - 1 : newline;

      assertThat(Splitter.lines().complete(bytes, from, searched))
          .isEqualTo(newline < 0 ? null : new Splitter.Piece(from, end, newline + 1));
    }
  }
}
