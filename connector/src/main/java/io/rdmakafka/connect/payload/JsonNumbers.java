package io.rdmakafka.connect.payload;

import java.math.BigDecimal;

/** What becomes of a JSON number that is no 64-bit integer. Schemaless data has no decimals. */
public enum JsonNumbers {
  EXACT,
  DOUBLE,
  TEXT;

  /** No more than 15 digits and a point, which any double gives back unchanged. */
  private static final int ALWAYS_EXACT_LENGTH = 16;

  /** Returns a Double or the text itself. */
  Object convert(String text, boolean isInteger) {
    if (this == TEXT || (this == EXACT && isInteger)) {
      return text;
    }
    double nearest = Double.parseDouble(text);
    return Double.isFinite(nearest) && (this == DOUBLE || isWrittenBack(text, nearest))
        ? (Object) nearest
        : text;
  }

  private static boolean isWrittenBack(String text, double nearest) {
    if (text.length() <= ALWAYS_EXACT_LENGTH && text.indexOf('e') < 0 && text.indexOf('E') < 0) {
      return true;
    }
    // Zero is apart, since its exponent may be beyond even a BigDecimal's.
    return nearest == 0
        ? text.matches("-?[0.]+([eE].*)?")
        : BigDecimal.valueOf(nearest).compareTo(new BigDecimal(text)) == 0;
  }
}
