package io.rdmakafka.connect.producer;

import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;

/** Settings that Connect or the producer validates, and that we only read. */
public interface UnparsedSettings {
  Map<String, String> properties();

  /** Empty if absent. */
  default String stripped(String name) {
    return Objects.requireNonNullElse(properties().get(name), "").strip();
  }

  /** The same in lower case. */
  default String text(String name) {
    return stripped(name).toLowerCase(Locale.ROOT);
  }

  /** Empty also for what is no number, such as a {@code ${...}} that only a worker resolves. */
  default OptionalLong number(String name) {
    String text = text(name);
    return text.matches("\\d{1,18}") ? OptionalLong.of(Long.parseLong(text)) : OptionalLong.empty();
  }
}
