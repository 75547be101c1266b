package io.rdmakafka.connect.config;

import java.nio.charset.Charset;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.common.config.ConfigDef.LambdaValidator;
import org.apache.kafka.common.config.ConfigDef.Validator;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** Checks of one setting's value, each of which says what it takes. */
final class Validators {
  static final String TOPIC_NAME = "up to 249 letters, digits, dots, underscores and hyphens";

  private Validators() {}

  static Validator range(int least, int most) {
    return rule(
        most == Integer.MAX_VALUE ? least + " or more" : least + " to " + most,
        value -> value instanceof Integer n && n >= least && n <= most);
  }

  static Validator atLeast(long least) {
    return rule(least + " or more", value -> value instanceof Long n && n >= least);
  }

  static Validator rule(String allowed, Predicate<@Nullable Object> test) {
    return LambdaValidator.with(
        (name, value) -> {
          if (!test.test(value)) {
            throw new ConfigException(name, value, "It takes " + allowed + ".");
          }
        },
        () -> allowed);
  }

  static void checkAddress(String name, @Nullable Object value) {
    try {
      AddressPattern.parse(value == null ? "" : value.toString());
    } catch (IllegalArgumentException e) {
      throw new ConfigException(name, value, e.getMessage());
    }
  }

  static Validator rangeOrUnset(int least, int most) {
    return orUnset(range(least, most));
  }

  static Validator orUnset(Validator validator) {
    return LambdaValidator.with(
        (name, value) -> {
          if (value != null) {
            validator.ensureValid(name, value);
          }
        },
        validator::toString);
  }

  static boolean isCharset(@Nullable Object value) {
    return value instanceof String name
        && name.matches("\\p{Alnum}[\\w+.:-]*")
        && Charset.isSupported(name);
  }

  static boolean isTopic(@Nullable Object value) {
    return value instanceof String name && name.matches("(?!\\.\\.?$)[\\w.-]{1,249}");
  }

  static void checkSenders(String name, @Nullable Object value) {
    for (Object entry : value instanceof List<?> list ? list : List.of()) {
      try {
        AddressPattern.parseBlock(String.valueOf(entry));
      } catch (IllegalArgumentException e) {
        throw new ConfigException(name, entry, e.getMessage());
      }
    }
  }
}
