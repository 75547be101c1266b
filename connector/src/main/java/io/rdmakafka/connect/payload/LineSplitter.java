package io.rdmakafka.connect.payload;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Cuts at LF or CRLF. It passes over 16 bytes at a time that have no newline. */
final class LineSplitter implements Splitter {
  private static final long ONES = 0x0101_0101_0101_0101L;
  private static final int STRIDE = 2 * Long.BYTES;

  @Override
  public @Nullable Piece complete(ByteBuffer bytes, int from, int searched) {
    int at = searched;
    int stop = bytes.limit();
    while (at < stop - STRIDE
        && (newlinesIn(bytes.getLong(at)) | newlinesIn(bytes.getLong(at + Long.BYTES))) == 0) {
      at += STRIDE;
    }
    for (; at < stop; at++) {
      if (bytes.get(at) == '\n') {
        return new Piece(from, at > from && bytes.get(at - 1) == '\r' ? at - 1 : at, at + 1);
      }
    }
    return null;
  }

  /** Zero if none of its bytes is a newline, in either byte order. */
  private static long newlinesIn(long word) {
    long zeroAtNewlines = word ^ ('\n' * ONES);
    return (zeroAtNewlines - ONES) & ~zeroAtNewlines & (ONES << 7);
  }
}
