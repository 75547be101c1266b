package io.rdmakafka.testbed.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rdmakafka.testbed.Topic;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** A text file whose lines are their own numbers, from 0, padded with zeros to their size. */
public record NumberedLines(long count, int size) {
  public Path writeTo(Path file) throws IOException {
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 20)) {
      for (long number = 0; number < count; number++) {
        out.write(line(number));
        out.write('\n');
      }
    }
    return file;
  }

  /** Reads the topic's next records, which must be exactly these lines. */
  public void verify(Topic topic) throws IOException {
    long[] next = {0};
    topic.read(
        count,
        record -> {
          if (!Arrays.equals(record.value(), line(next[0]++))) {
            throw new IllegalStateException(
                "Line %d was due, but found %s."
                    .formatted(next[0] - 1, new String(record.value(), US_ASCII)));
          }
        });
  }

  private byte[] line(long number) {
    String digits = Long.toString(number);
    byte[] line = new byte[RecordSize.of(size, number)];
    int start = line.length - digits.length();
    Arrays.fill(line, 0, start, (byte) '0');
    System.arraycopy(digits.getBytes(US_ASCII), 0, line, start, digits.length());
    return line;
  }
}
