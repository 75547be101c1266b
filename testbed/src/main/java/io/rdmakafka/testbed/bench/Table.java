package io.rdmakafka.testbed.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** Results in Markdown. The header and each row are cells with " | " between them. */
record Table(String name, String header, List<String> rows, List<Bar> bars) {
  /** A ratio for the table's chart. */
  record Bar(String label, Comparison comparison) {}

  void add(String... cells) {
    rows.add(String.join(" | ", cells));
  }

  String markdown() {
    StringJoiner lines = new StringJoiner(" |\n| ", "| ", " |\n");
    lines.add(header).add(header.replaceAll("[^|]+", " --- ").strip());
    rows.forEach(lines::add);
    return lines.toString();
  }

  static BigDecimal rounded(double value) {
    return BigDecimal.valueOf(value).round(new MathContext(3));
  }

  /** With three significant digits, or "n/a" for what could not be measured. */
  static String number(double value, String unit) {
    if (!Double.isFinite(value)) {
      return "n/a";
    }
    DecimalFormat format =
        new DecimalFormat("#,##0.######", DecimalFormatSymbols.getInstance(Locale.ROOT));
    return (format.format(rounded(value)) + " " + unit).strip();
  }
}
