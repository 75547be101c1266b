package io.rdmakafka.connect.payload.struct;

import java.nio.ByteOrder;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One of the types that a layout is built from.
 *
 * @param order null unless the type's name states one
 */
record Scalar(Kind kind, int bytes, @Nullable ByteOrder order) {
  enum Kind {
    SIGNED,
    UNSIGNED,
    FLOAT,
    BOOL,
    CHAR,
    BYTE
  }

  /** The words of which C makes its integer types. */
  static final Set<String> C_WORDS = Set.of("signed", "unsigned", "char", "short", "int", "long");

  private static final Pattern SIZED =
      Pattern.compile("(?:__)?(uint|int|u|s|i|le|be)(8|16|32|64)(?:_t)?");

  /** Returns null for a name that it does not know. */
  static @Nullable Scalar named(String name) {
    Matcher sized = SIZED.matcher(name);
    if (sized.matches()) {
      int bytes = Integer.parseInt(sized.group(2)) / Byte.SIZE;
      return switch (sized.group(1)) {
        case "le" -> new Scalar(Kind.UNSIGNED, bytes, ByteOrder.LITTLE_ENDIAN);
        case "be" -> new Scalar(Kind.UNSIGNED, bytes, ByteOrder.BIG_ENDIAN);
        case "uint", "u" -> new Scalar(Kind.UNSIGNED, bytes, null);
        default -> new Scalar(Kind.SIGNED, bytes, null);
      };
    }
    return switch (name) {
      case "float", "f32" -> new Scalar(Kind.FLOAT, Float.BYTES, null);
      case "double", "f64" -> new Scalar(Kind.FLOAT, Double.BYTES, null);
      case "bool", "_Bool" -> new Scalar(Kind.BOOL, 1, null);
      case "char" -> new Scalar(Kind.CHAR, 1, null);
      case "byte" -> new Scalar(Kind.BYTE, 1, null);
      default -> ofC(name);
    };
  }

  /** Not {@code long}, whose size differs between machines. */
  private static @Nullable Scalar ofC(String name) {
    Kind kind = name.startsWith("unsigned") ? Kind.UNSIGNED : Kind.SIGNED;
    return switch (name.replaceFirst("^(un)?signed( |$)", "")) {
      case "char" -> new Scalar(kind, 1, null);
      case "short", "short int" -> new Scalar(kind, 2, null);
      case "", "int" -> new Scalar(kind, 4, null);
      case "long long", "long long int" -> new Scalar(kind, 8, null);
      default -> null;
    };
  }

  int bits() {
    return kind == Kind.BOOL ? 1 : bytes * Byte.SIZE;
  }

  boolean canBeBitField() {
    return kind == Kind.SIGNED || kind == Kind.UNSIGNED || kind == Kind.BOOL;
  }
}
