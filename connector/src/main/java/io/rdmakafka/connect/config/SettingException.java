package io.rdmakafka.connect.config;

import io.rdmakafka.protocol.Text;
import java.util.function.Supplier;
import org.apache.kafka.common.config.ConfigException;

/** A setting that cannot be used, found while building what it describes. */
final class SettingException extends ConfigException {
  private static final long serialVersionUID = 1L;

  final String setting;

  SettingException(String setting, String problem) {
    super(problem);
    this.setting = setting;
  }

  /** Blames a setting for an IllegalArgumentException, whose message may quote the user's text. */
  static <T> T blaming(String setting, Supplier<T> building) {
    try {
      return building.get();
    } catch (IllegalArgumentException e) {
      throw new SettingException(
          setting,
          setting + ": " + Text.printable(Text.clip(String.valueOf(e.getMessage()), 1000)));
    }
  }
}
