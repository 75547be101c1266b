package io.rdmakafka.cli.doctor;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;

/** A connector's JSON, in either form that Connect's REST interface takes. */
final class ConnectorFile {
  private static final ObjectMapper JSON =
      new ObjectMapper(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxDocumentLength(1 << 20).build())
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private ConnectorFile() {}

  /** Throws a {@link ConfigException} that explains what is wrong with the file. */
  static Map<String, String> read(Path file) {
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

  private static JsonNode parse(Path file) {
    try {
      return JSON.readTree(file.toFile());
    } catch (JacksonException e) {
      // Jackson's own message quotes the text, which may be a secret.
      JsonLocation at = e.getLocation();
      throw new ConfigException(
          at == null
              ? "It is over 1 MiB, or nested too deeply, to be a connector's config."
              : "It is not valid JSON at line %d, column %d. Mend it there."
                  .formatted(at.getLineNr(), at.getColumnNr()));
    } catch (IOException e) {
      throw new ConfigException("Cannot read it: " + e.getMessage() + ".");
    }
  }
}
