package io.rdmakafka.testbed;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** The checkout's configs and build outputs. The system property {@code root.dir} names it. */
public final class Project {
  public static final Path ROOT =
      Path.of(System.getProperty("root.dir", ".")).toAbsolutePath().normalize();
  public static final Path CLI_JAR = ROOT.resolve("cli/target/rdma-kafka.jar");

  public static final Path TESTBED_JAR = ROOT.resolve("testbed/target/testbed.jar");
  public static final Path C_BUILD = ROOT.resolve("sender/c/target/load");
  public static final Path C_LOAD = C_BUILD.resolve("load");
  public static final Path C_BENCH = ROOT.resolve("sender/c/target/bench/cpu_cost");
  static final Path DELAY_LIBRARY = C_BENCH.resolveSibling("libdelay_responses.so");
  public static final Path PYTHON = ROOT.resolve("sender/python");
  public static final Path PYTHON_BENCH = PYTHON.resolve("target/bench");
  static final Path KAFKA_JARS = ROOT.resolve("testbed/target/kafka");
  static final String KAFKA_CLASS_PATH = KAFKA_JARS + "/*";

  private Project() {}

  public static Path config(String name) {
    return ROOT.resolve("config").resolve(name);
  }

  /** Reads the settings of a connector's JSON file, into a map that the caller may change. */
  public static Map<String, String> connectorConfig(Path file) throws IOException {
    ObjectMapper json = new ObjectMapper();
    Map<String, String> settings =
        json.convertValue(
            json.readTree(file.toFile()).get("config"),
            new TypeReference<LinkedHashMap<String, String>>() {});
    if (settings == null) {
      throw new IOException(file + " has no \"config\" object. See the files in config/.");
    }
    return settings;
  }

  public static Path pluginZip() throws IOException {
    try (DirectoryStream<Path> zips =
        Files.newDirectoryStream(ROOT.resolve("connector/target"), "kafka-connect-rdma-*.zip")) {
      for (Path zip : zips) {
        return zip;
      }
    }
    throw new IOException("There is no plugin ZIP in connector/target. Run `mvn package`.");
  }
}
