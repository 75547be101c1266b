package io.rdmakafka.connect.device.format;

import io.rdmakafka.transport.EventHandler;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a device puts an unsigned number.
 *
 * @param start the lowest bit of the immediate, or else the first byte
 */
public record NumberField(Place place, int start, int bits, boolean littleEndian) {
  /** What holds a field. */
  public enum Place {
    IMMEDIATE,
    PAYLOAD,
    TRAILER,
    /** The private data of a pulled device's accept. */
    PRIVATE
  }

  private static final Pattern BITS = Pattern.compile("immediate\\[(\\d\\d?):(\\d\\d?)]");
  private static final Pattern BYTES =
      Pattern.compile(
          "(payload|trailer|private)\\+(\\d{1,9}):(?:u8|(be|le)(16|24|32|40|48|56|64))");

  /** Throws {@link IllegalArgumentException} with the notation. */
  public static NumberField parse(String text) {
    String plain = text.replace(" ", "").toLowerCase(Locale.ROOT);
    Matcher range = BITS.matcher(plain);
    if (range.matches()) {
      int high = Integer.parseInt(range.group(1));
      int low = Integer.parseInt(range.group(2));
      if (low <= high && high < Integer.SIZE) {
        return new NumberField(Place.IMMEDIATE, low, high - low + 1, false);
      }
    }
    Matcher bytes = BYTES.matcher(plain);
    if (bytes.matches()) {
      return new NumberField(
          Place.valueOf(bytes.group(1).toUpperCase(Locale.ROOT)),
          Integer.parseInt(bytes.group(2)),
          bytes.group(4) == null ? Byte.SIZE : Integer.parseInt(bytes.group(4)),
          "le".equals(bytes.group(3)));
    }
    throw new IllegalArgumentException(
        "Write bits of the immediate as immediate[31:8], the highest first. Write bytes as"
            + " payload+4:be32 or trailer+4:le16, with u8, or be or le and 16 to 64 bits.");
  }

  /** The offset just past a field of bytes. */
  public int end() {
    return start + bits / Byte.SIZE;
  }

  /** Takes the payload or the trailer, whichever holds a field of bytes. */
  public boolean isIn(long immediate, ByteBuffer bytes) {
    return place == Place.IMMEDIATE
        ? immediate != EventHandler.NO_IMMEDIATE
        : end() <= bytes.limit();
  }

  /** Empty if the message lacks it. */
  public OptionalLong find(OptionalLong immediate, ByteBuffer payload) {
    return (place == Place.IMMEDIATE ? immediate.isPresent() : end() <= payload.limit())
        ? OptionalLong.of(read(immediate.orElse(0), payload))
        : OptionalLong.empty();
  }

  /** Call it only if the field {@link #isIn} these. */
  public long read(long immediate, ByteBuffer bytes) {
    if (place == Place.IMMEDIATE) {
      return readBits(immediate);
    }
    long value = 0;
    for (int i = 0; i < bits / Byte.SIZE; i++) {
      value =
          (value << Byte.SIZE)
              | Byte.toUnsignedLong(bytes.get(littleEndian ? end() - 1 - i : start + i));
    }
    return value;
  }

  long readBits(long immediate) {
    return (immediate >>> start) & mask();
  }

  long mask() {
    return -1L >>> (Long.SIZE - bits);
  }
}
