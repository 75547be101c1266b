package io.rdmakafka.connect.config;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** A setting whose value, or each item of it, is one of some words, in any letter case. */
record Choice(List<String> words) implements ConfigDef.Validator, ConfigDef.Recommender {
  static Choice of(Enum<?>[] constants) {
    return new Choice(Arrays.stream(constants).map(Choice::word).toList());
  }

  /** {@code RECORD_COMMIT} is written {@code record-commit}. */
  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  static <E extends Enum<E>> E parse(Class<E> type, String word) {
    return Enum.valueOf(type, word.toUpperCase(Locale.ROOT).replace('-', '_'));
  }

  @Override
  public void ensureValid(String name, @Nullable Object value) {
    for (Object item : value instanceof List<?> items ? items : Arrays.asList(value)) {
      if (!words.contains(String.valueOf(item).toLowerCase(Locale.ROOT))) {
        throw new ConfigException(name, item, "Choose from " + this + ".");
      }
    }
  }

  @Override
  public List<Object> validValues(String name, Map<String, Object> parsed) {
    return List.copyOf(words);
  }

  @Override
  public boolean visible(String name, Map<String, Object> parsed) {
    return true;
  }

  @Override
  public String toString() {
    return String.join(", ", words);
  }
}
