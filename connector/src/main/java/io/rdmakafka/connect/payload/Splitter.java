package io.rdmakafka.connect.payload;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Finds the payloads in one plain message, or in a file that {@code rdma-kafka send} reads. */
public interface Splitter {
  /** The whole message, even an empty one. */
  Splitter NONE = (bytes, from, searched) -> null;

  /** The names of the types that a length prefix can have. */
  List<String> PREFIX_TYPES = List.of("u8", "le16", "be16", "le32", "be32");

  /** A payload's bytes, and where the next one's framing begins. */
  record Piece(int start, int end, int next) {}

  /**
   * For bytes that more may follow. Returns null unless they hold the payload and all its framing.
   *
   * @param searched the limit at which an earlier call returned null, or else {@code from}. It
   *     saves searching a long payload again from its start.
   */
  @Nullable Piece complete(ByteBuffer bytes, int from, int searched);

  /** Throws if the rest of the message, which is not empty, cannot be split. */
  default Piece at(ByteBuffer message, int from) throws PayloadException {
    Piece piece = complete(message, from, from);
    return piece != null ? piece : new Piece(from, message.limit(), message.limit());
  }

  /** A message with a rest is bad as a whole: the size is probably wrong, and so would each be. */
  static Splitter fixed(int size) {
    return new Splitter() {
      @Override
      public @Nullable Piece complete(ByteBuffer bytes, int from, int searched) {
        return bytes.limit() - from < size ? null : new Piece(from, from + size, from + size);
      }

      @Override
      public Piece at(ByteBuffer message, int from) throws PayloadException {
        if (from == 0 && message.limit() % size != 0) {
          throw new PayloadException(
              "Its message has %d bytes, which is no whole number of records of %d. Check the size, and any padding."
                  .formatted(message.limit(), size));
        }
        return Splitter.super.at(message, from);
      }
    };
  }

  /** Takes one of {@link #PREFIX_TYPES}, in either case. */
  static Splitter lengthPrefix(String type) {
    return lengthPrefix(
        Integer.parseInt(type.replaceAll("\\D", "")) / Byte.SIZE,
        type.toLowerCase(Locale.ROOT).startsWith("le")
            ? ByteOrder.LITTLE_ENDIAN
            : ByteOrder.BIG_ENDIAN);
  }

  /** The length is unsigned, and does not count itself. */
  static Splitter lengthPrefix(int prefixBytes, ByteOrder order) {
    return new Splitter() {
      @Override
      public @Nullable Piece complete(ByteBuffer bytes, int from, int searched) {
        int start = from + prefixBytes;
        if (start > bytes.limit()) {
          return null;
        }
        long end = start + length(bytes, from);
        return end > bytes.limit() ? null : new Piece(start, (int) end, (int) end);
      }

      @Override
      public Piece at(ByteBuffer message, int from) throws PayloadException {
        Piece piece = complete(message, from, from);
        if (piece != null) {
          return piece;
        }
        throw message.limit() - from < prefixBytes
            ? cutOff(message, from, "a length prefix has " + prefixBytes)
            : cutOff(
                message, from + prefixBytes, "the length prefix declares " + length(message, from));
      }

      private long length(ByteBuffer bytes, int at) {
        return switch (prefixBytes) {
          case Byte.BYTES -> Byte.toUnsignedInt(bytes.get(at));
          case Short.BYTES -> bytes.order(order).getChar(at);
          default -> Integer.toUnsignedLong(bytes.order(order).getInt(at));
        };
      }
    };
  }

  /** The last payload needs none after it. */
  static Splitter delimiter(byte[] delimiter) {
    ByteBuffer wanted = ByteBuffer.wrap(delimiter);
    byte first = delimiter[0];
    int length = delimiter.length;
    return (bytes, from, searched) -> {
      int stop = bytes.limit() - length + 1;
      for (int at = Math.max(from, searched - length + 1); at < stop; at++) {
        if (bytes.get(at) == first && (length == 1 || bytes.slice(at, length).equals(wanted))) {
          return new Piece(from, at, at + length);
        }
      }
      return null;
    };
  }

  /** Lines end in LF or CRLF. */
  static Splitter lines() {
    return new LineSplitter();
  }

  private static PayloadException cutOff(ByteBuffer message, int at, String needed) {
    return new PayloadException(
            "%d bytes are left, but %s. A record cannot go on in the next message."
                .formatted(message.limit() - at, needed))
        .at("byte " + at + " of its message");
  }
}
