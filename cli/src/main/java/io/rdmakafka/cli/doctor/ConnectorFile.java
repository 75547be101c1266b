package io.rdmakafka.cli.doctor;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.utils.Utils;

/**
 * A connector's file: JSON in either form that Connect's REST interface takes, or the properties
 * that a standalone worker takes. The file of its worker has the second form.
 */
final class ConnectorFile {
  private static final int MOST_BYTES = 1 << 20;

  /** The first two bytes of a character in UTF-8, each read as a character of its own. */
  private static final Pattern UTF_8_AS_LATIN_1 = Pattern.compile("[\\xC2-\\xF4][\\x80-\\xBF]");

  private static final ObjectMapper JSON =
      new ObjectMapper(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxDocumentLength(MOST_BYTES).build())
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private ConnectorFile() {}

  /** Throws a {@link ConfigException} that explains what is wrong with the file. */
  static Map<String, String> read(Path file) {
    try {
      return isProperties(file) ? readProperties(file) : readJson(file);
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  /** The same for a worker's file, whatever its name. */
  static Map<String, String> readWorker(Path file) {
    Map<String, String> settings;
    try {
      settings = load(file);
    } catch (IOException e) {
      throw unreadable(e);
    }
    if (settings.containsKey("connector.class")
        || !(settings.containsKey("bootstrap.servers") || settings.containsKey("key.converter"))) {
      throw new ConfigException(
          "It is not a worker's file. Give the .properties file that has bootstrap.servers, saved"
              + " as ASCII.");
    }
    return settings;
  }

  private static ConfigException unreadable(IOException cause) {
    return new ConfigException(
        "Cannot read it: " + cause + ". Check the path and its permissions.");
  }

  static boolean isProperties(Path file) {
    return file.toString().toLowerCase(Locale.ROOT).endsWith(".properties");
  }

  /** Reads it as Kafka does. */
  private static Map<String, String> load(Path file) throws IOException {
    if (Files.size(file) > MOST_BYTES) {
      throw new ConfigException("It is over 1 MiB, which is too much for a config.");
    }
    try {
      return Utils.propsToStringMap(Utils.loadProps(file.toString()));
    } catch (IllegalArgumentException e) {
      throw new ConfigException(
          "A \\u in it is not followed by four hexadecimal digits. Write a backslash as two.");
    }
  }

  private static Map<String, String> readProperties(Path file) throws IOException {
    Map<String, String> settings = load(file);
    if (settings.getOrDefault("name", "").isBlank()) {
      throw new ConfigException(
          "A connector's file needs a line name=NAME, and the worker's own goes after --worker. If"
              + " it has that line, save it as ASCII, without a byte order mark.");
    }
    settings.forEach(
        (name, value) -> {
          if (UTF_8_AS_LATIN_1.matcher(value).find()) {
            throw new ConfigException(
                "The value of %s is in UTF-8, but Kafka reads the file as ISO 8859-1. Write what is not ASCII as \\uXXXX, or use JSON."
                    .formatted(name));
          }
        });
    return settings;
  }

  private static Map<String, String> readJson(Path file) throws IOException {
    JsonNode whole = parse(file);
    JsonNode config = whole.has("config") ? whole.get("config") : whole;
    if (!config.isObject()) {
      throw new ConfigException(
          "It holds no JSON object of settings. See the examples in config/.");
    }
    Map<String, String> settings = new HashMap<>();
    for (Map.Entry<String, JsonNode> setting : config.properties()) {
      if (setting.getValue().isContainerNode()) {
        throw new ConfigException(
            "The value of " + setting.getKey() + " must be a string. Put it in quotes.");
      }
      if (!setting.getValue().isNull()) {
        settings.put(setting.getKey(), setting.getValue().asText());
      }
    }
    return settings;
  }

  private static JsonNode parse(Path file) throws IOException {
    try {
      return JSON.readTree(file.toFile());
    } catch (JacksonException e) {
      // Jackson's own message quotes the text, which may be a secret.
      JsonLocation at = e.getLocation();
      throw new ConfigException(
          at == null
              ? "It is over 1 MiB, or nested too deeply, to be a connector's config."
              : "It is not valid JSON at line %d, column %d. Mend it there, or end its name in .properties if it holds those."
                  .formatted(at.getLineNr(), at.getColumnNr()));
    }
  }
}
