package io.rdmakafka.connect.payload.struct;

import io.rdmakafka.protocol.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A cursor over the words of a layout, which can say where a mistake is. */
final class Tokens {
  /** The last one has no text. */
  record Token(String text, int offset) {
    boolean isName() {
      return text.matches("[A-Za-z_]\\w*");
    }
  }

  private static final Pattern NEXT =
      Pattern.compile("(?s)(?<blank>[\\s\\uFEFF]+|//[^\\r\\n]*|/\\*.*?\\*/)|/\\*|\\w+|.");

  private final String source;
  private final List<Token> tokens = new ArrayList<>();
  private int next;

  Tokens(String source) {
    this.source = source;
    for (Matcher match = NEXT.matcher(source); match.find(); ) {
      Token token = new Token(match.group(), match.start());
      if (token.text.equals("/*")) {
        throw mistake(token, "This comment has no end.");
      } else if (token.text.equals("#")) {
        throw mistake(token, "There is no preprocessor. Leave out this line, and write numbers.");
      } else if (match.group("blank") == null) {
        tokens.add(token);
      }
    }
    tokens.add(new Token("", source.length()));
  }

  Token peek() {
    return peek(0);
  }

  Token peek(int ahead) {
    return tokens.get(Math.min(next + ahead, tokens.size() - 1));
  }

  Token take() {
    Token token = peek();
    next++;
    return token;
  }

  boolean at(String text) {
    return peek().text.equals(text);
  }

  boolean atEnd() {
    return at("");
  }

  boolean skip(String text) {
    boolean found = at(text);
    next += found ? 1 : 0;
    return found;
  }

  void expect(String text) {
    if (!skip(text)) {
      throw unexpected("\"" + text + "\"");
    }
  }

  Token name(String what) {
    if (!peek().isName()) {
      throw unexpected(what);
    }
    return take();
  }

  /** Decimal, hexadecimal or octal, as in C. */
  int number(String what, int most) {
    try {
      int number = Integer.decode(peek().text);
      if (number >= 1 && number <= most) {
        next++;
        return number;
      }
    } catch (NumberFormatException e) {
      // Explained as one out of range is.
    }
    throw unexpected(what + " from 1 to " + most);
  }

  private IllegalArgumentException unexpected(String wanted) {
    String found = atEnd() ? "the end" : "\"" + Text.printable(Text.clip(peek().text, 40)) + "\"";
    return mistake(peek(), "Expected %s, but found %s.".formatted(wanted, found));
  }

  IllegalArgumentException mistake(Token token, String why) {
    String[] lines = source.substring(0, token.offset).split("\\R", -1);
    return new IllegalArgumentException(
        "Line %d, column %d: %s"
            .formatted(lines.length, lines[lines.length - 1].length() + 1, why));
  }
}
