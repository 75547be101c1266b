package io.rdmakafka.cli;

import io.rdmakafka.protocol.Text;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;

/** The files of one run, in order. */
final class Input {
  private static final String STANDARD = "-";

  private final List<String> names;
  private final boolean wholeFile;
  private final InputStream standardInput;

  Input(List<String> names, boolean wholeFile, InputStream standardInput) {
    this.names = names.isEmpty() ? List.of(STANDARD) : names;
    this.wholeFile = wholeFile;
    this.standardInput = standardInput;
    for (String name : names) {
      File file = new File(name);
      Usage.require(
          name.equals(STANDARD) || (file.canRead() && !file.isDirectory()), unreadable(name));
    }
  }

  static String unreadable(String name) {
    return "Cannot read "
        + Text.printable(name)
        + ": it is missing, a folder, or not yours to read.";
  }

  /** Only files on a disk give the same bytes twice. */
  boolean isRepeatable() {
    return names.stream().allMatch(name -> !name.equals(STANDARD) && new File(name).isFile());
  }

  /** Differs from that of any other input, as far as a {@link Fingerprint} can tell. */
  String label() throws IOException {
    if (!isRepeatable()) {
      return "pipe";
    }
    return (wholeFile ? "files:" : "lines:")
        + Fingerprint.of(names.stream().map(Path::of).toList());
  }

  void read(MessageReader.Limit limit, MessageReader.Sink sink) throws IOException {
    for (String name : names) {
      // FileInputStream, since it can also tell whether a pipe has bytes waiting.
      try (InputStream opened = name.equals(STANDARD) ? null : new FileInputStream(name)) {
        MessageReader reader =
            opened == null
                ? new MessageReader("standard input", standardInput, limit, sink)
                : new MessageReader(Text.printable(name), opened, limit, sink);
        if (wholeFile) {
          reader.readWhole();
        } else {
          reader.readLines();
        }
      }
    }
  }
}
