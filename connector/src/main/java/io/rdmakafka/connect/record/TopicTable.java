package io.rdmakafka.connect.record;

import io.rdmakafka.connect.delivery.Delivery;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Picks a plain message's topic by some bits of its immediate. */
public record TopicTable(String fallback, int shift, long mask, Map<Long, String> topics) {
  private static final Pattern BITS = Pattern.compile("\\[?(\\d{1,2})(?: *: *(\\d{1,2}))?]?");
  private static final Pattern ENTRY =
      Pattern.compile("(?:0[xX](\\p{XDigit}{1,16})|(\\d{1,20})) *= *(.*)");

  /** Takes {@code HIGH:LOW} or one bit, and has no topics yet. */
  public static TopicTable onBits(String fallback, String range) {
    Matcher bits = BITS.matcher(range);
    if (bits.matches()) {
      int high = Integer.parseInt(bits.group(1));
      int low = bits.group(2) == null ? high : Integer.parseInt(bits.group(2));
      if (low <= high && high < Long.SIZE) {
        return new TopicTable(fallback, low, (2L << (high - low)) - 1, Map.of());
      }
    }
    throw new IllegalArgumentException(
        "Give the highest and the lowest bit, from 63 to 0, as 7:4.");
  }

  /** Takes {@code NUMBER=TOPIC} entries. */
  public TopicTable with(List<String> entries) {
    Map<Long, String> table = new HashMap<>();
    for (String text : entries) {
      Matcher entry = ENTRY.matcher(text);
      if (!entry.matches()) {
        throw new IllegalArgumentException("\"" + text + "\" is not written like 3=readings.");
      }
      long number =
          entry.group(1) != null
              ? Long.parseUnsignedLong(entry.group(1), 16)
              : Long.parseUnsignedLong(entry.group(2));
      if (Long.compareUnsigned(number, mask) > 0) {
        throw new IllegalArgumentException(
            "The chosen bits hold at most %d, so %s can never come."
                .formatted(mask, Long.toUnsignedString(number)));
      } else if (table.put(number, entry.group(3)) != null) {
        throw new IllegalArgumentException("It has " + Long.toUnsignedString(number) + " twice.");
      }
    }
    return new TopicTable(fallback, shift, mask, table);
  }

  String topicOf(Delivery delivery) {
    return delivery.immediate().isPresent()
        ? topics.getOrDefault((delivery.immediate().getAsLong() >>> shift) & mask, fallback)
        : fallback;
  }
}
