package io.rdmakafka.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InputTest {
  @TempDir Path folder;

  private String label(boolean wholeFile, String... contents) throws IOException {
    List<String> names = new ArrayList<>();
    for (String content : contents) {
      names.add(Files.writeString(Files.createTempFile(folder, "", ""), content).toString());
    }
    return new Input(names, wholeFile, InputStream.nullInputStream()).label();
  }

  /** Offsets store it, so it may never change. */
  @Test
  void theLabelIsFixedAndIgnoresTheName() throws IOException {
    assertThat(label(false, "a\nb\n")).isEqualTo("lines:490b5b7c8848133e0ce5ddf09b8161b7");
  }

  @Test
  void whatGivesOtherRecordsGivesAnotherLabel() throws IOException {
    String filler = "x".repeat(300_000);
    assertThat(
            List.of(
                label(false, "ab"),
                label(true, "ab"),
                label(false, "a", "b"),
                label(false, "b", "a"),
                label(false, ""),
                label(false, filler + "a" + filler),
                label(false, filler + "b" + filler)))
        .doesNotHaveDuplicates();
  }
}
