package io.rdmakafka.cli.input;

import io.rdmakafka.connect.payload.PayloadException;
import io.rdmakafka.connect.payload.Splitter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.HexFormat;

/** Cuts a file with one of the connector's {@link Splitter}s, a chunk at a time. */
public class FramedReader implements RecordReader {
  /** Of a delimiter, and so of any record's framing. */
  public static final int MAX_FRAMING_BYTES = 16;

  private static final int CHUNK_BYTES = 256 * 1024;

  private final Splitter splitter;
  private final String label;

  FramedReader(Splitter splitter, String label) {
    this.splitter = splitter;
    this.label = label;
  }

  public static RecordReader fixed(int size) {
    return new FramedReader(Splitter.fixed(size), "fixed-" + size) {
      @Override
      public void check(InputFile file, InputStream bytes) throws IOException {
        long length = Files.size(file.path());
        if (length % size != 0) {
          throw new IOException(
              "%s has %d bytes, which is no whole number of records of %d. Check --split-size, and any padding."
                  .formatted(file, length, size));
        }
      }
    };
  }

  public static RecordReader lengthPrefix(String type) {
    return new FramedReader(Splitter.lengthPrefix(type), "length-prefix-" + type);
  }

  public static RecordReader delimiter(byte[] delimiter) {
    return new FramedReader(
        Splitter.delimiter(delimiter), "delimiter-" + HexFormat.of().formatHex(delimiter));
  }

  @Override
  public String label() {
    return label;
  }

  @Override
  public void read(InputStream bytes, FileRecords records) throws IOException {
    int longest = records.maxBytes + MAX_FRAMING_BYTES;
    byte[] buffer = new byte[CHUNK_BYTES];
    int kept = 0;
    for (int count; (count = bytes.read(buffer, kept, buffer.length - kept)) >= 0; ) {
      int used = addComplete(buffer, kept, kept + count, records);
      kept += count - used;
      if (kept >= longest) {
        throw records.nextIsTooLong();
      }
      if (used > 0) {
        System.arraycopy(buffer, used, buffer, 0, kept);
      } else if (kept == buffer.length) {
        buffer = Arrays.copyOf(buffer, (int) Math.min(2L * kept, longest));
      }
    }
    if (kept > 0) {
      addLast(buffer, kept, records);
    }
  }

  /** Returns how many bytes those records took. */
  private int addComplete(byte[] buffer, int searched, int end, FileRecords records)
      throws IOException {
    ByteBuffer chunk = ByteBuffer.wrap(buffer, 0, end);
    int from = 0;
    while (true) {
      Splitter.Piece piece = splitter.complete(chunk, from, Math.max(from, searched));
      if (piece == null) {
        return from;
      }
      records.add(buffer, piece.start(), piece.end() - piece.start());
      from = piece.next();
    }
  }

  private void addLast(byte[] buffer, int end, FileRecords records) throws IOException {
    try {
      Splitter.Piece piece = splitter.at(ByteBuffer.wrap(buffer, 0, end), 0);
      records.add(buffer, piece.start(), piece.end() - piece.start());
    } catch (PayloadException e) {
      throw new IOException(
          "Cannot send %s: the input ends %d bytes into it. Either it is cut short, or it is not split as %s."
              .formatted(records.placeOfNext(), end, label),
          e);
    }
  }
}
