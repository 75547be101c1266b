package io.rdmakafka.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The doctor on fabric. DoctorIT has verbs, and running connectors. */
class DoctorCommandTest {
  private static final String BASE =
      "'topic': 't', 'key.converter': 'ByteArrayConverter', 'value.converter':"
          + " 'ByteArrayConverter', 'producer.override.interceptor.classes':"
          + " 'io.rdmakafka.connect.producer.RdmaProducerInterceptor'";
  private static final String FABRIC =
      BASE + ", 'rdma.transport': 'fabric', 'rdma.listen.address': '127.0.0.1'";

  private static final Path SHIPPED_WORKER = Path.of("../config/worker-distributed.properties");

  @TempDir Path folder;
  private final StringWriter output = new StringWriter();

  private int doctor(String arguments) {
    return RdmaKafka.commandLine(InputStream.nullInputStream(), Map.of(), false)
        .setOut(new PrintWriter(output))
        .setErr(new PrintWriter(output))
        .execute(("doctor " + arguments).split(" "));
  }

  private String config(String json) throws IOException {
    return "--config " + Files.writeString(folder.resolve("c.json"), json.replace('\'', '"'));
  }

  private String properties(String text) throws IOException {
    return "--config " + Files.writeString(folder.resolve("c.Properties"), text);
  }

  private static ServerSocket takePort() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = takePort()) {
      return socket.getLocalPort();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {16, 8192})
  void aUdpPortsQueueIsComparedWithTheHostsLimit(int buffers) throws IOException {
    int limit = Integer.parseInt(Files.readAllLines(Path.of("/proc/sys/net/core/rmem_max")).get(0));
    int asked = buffers << 16;
    String json =
        "{%s, 'rdma.listen.port': %d, 'rdma.udp.ports': %<d, 'rdma.buffer.count': %d,"
            + " 'rdma.buffer.size': 65536, 'rdma.journal.dir': 'none'}";

    assertThat(doctor(config(json.formatted(FABRIC, freePort(), buffers))))
        .as(output.toString())
        .isZero();

    assertThat(output.toString().lines().filter(line -> line.contains("rmem_max")))
        .singleElement()
        .asString()
        .contains("allows it %d KiB".formatted(Math.min(asked, limit) >> 10))
        .matches(
            limit < asked / 2 ? "warning .*sysctl -w net.core.rmem_max=" + asked : "ok .*KiB.");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{%s}",
        "{'name': 'n', 'config': {%s}}\n",
        "\uFEFF{\r\n%s,\r\n'rdma.secret': null}"
      })
  void aGoodConfigEndsWithATransfer(String form) throws IOException {
    int status =
        doctor(
            "--json --worker "
                + SHIPPED_WORKER
                + " "
                + config(form.formatted(FABRIC + ", 'rdma.listen.port': " + freePort())));

    JsonNode report = new ObjectMapper().readTree(output.toString());
    assertThat(status).as(output.toString()).isZero();
    assertThat(report.get("ok").asBoolean()).isTrue();
    assertThat(report.findValuesAsText("check"))
        .startsWith("config", "producer", "journal", "libraries")
        .endsWith("memory", "listen", "transfer");
    assertThat(report.findValuesAsText("status")).containsOnly("ok");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "``| no JSON object",
        "[1]| no JSON object",
        "{'rdma.secret': hunter2}| not valid JSON at line 1",
        "topic=t| end its name in .properties",
        "{BASE, 'rmda.secret': 'hunter2'}| Did you mean rdma.secret?",
        "{} {}| not valid JSON",
        "{}| \"topic\"",
        "{'topic': ['t']}| topic must be a string",
        "{BASE, 'tasks.max': 0}| tasks.max",
        "{'topic': 't', 'rdma.bufer.count': 1}| rdma.bufer.count",
        "{'topic': 't', 'payload.format': 'avro', 'payload.avro.schema.file': '/absent.avsc'}|"
            + " absent.avsc"
      })
  void aBadConfigIsExplained(String json, String cause) throws IOException {
    assertThat(doctor(config(json.replace("BASE", BASE)))).isEqualTo(1);
    assertThat(output.toString())
        .startsWith("FAILED   config")
        .contains(cause)
        .doesNotContain("hunter2");
  }

  @Test
  void eachProblemIsAFindingOfItsOwn() throws IOException {
    assertThat(doctor(config("{'topic': 't', 'paylod.format': 'json'}"))).isEqualTo(1);
    assertThat(output.toString().lines().filter(line -> line.startsWith("FAILED   config")))
        .satisfiesExactly(
            line -> assertThat(line).contains("Add key.converter="),
            line -> assertThat(line).contains("Did you mean payload.format?"),
            line -> assertThat(line).contains("Add value.converter="));
  }

  @Test
  void propertiesAreReadAsAStandaloneWorkerReadsThem() throws IOException {
    int port = freePort();
    String text =
        """
        # A comment
        name=n
        topic : t\r
        rdma.transport = fabric\s
        rdma.listen.address=127.0.\\
            0.1
        rdma.listen.port=%d
        rdma.secret=gr\\u00f6\\u00dfe
        key.converter=ByteArrayConverter
        value.converter=ByteArrayConverter
        """;

    assertThat(doctor(properties(text.formatted(port)))).as(output.toString()).isZero();
    assertThat(output.toString()).contains("127.0.0.1: Port " + port + " is free");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "topic=t| name=NAME",
        "name=;topic=t| name=NAME",
        "name=n;rdma.buffer.count=\"16\"| Not a number",
        "\uFEFFname=n| byte order mark",
        "\uFEFFpayload.format=json;name=n| Did you mean payload.format?",
        "name=n;rdma.secret=hunter2ö| rdma.secret is in UTF-8",
        "name=n;rdma.secret=hunter2\\uzz| four hexadecimal digits"
      })
  void propertiesThatAWorkerWouldMisreadAreExplained(String lines, String cause)
      throws IOException {
    assertThat(doctor(properties(lines.replace(';', '\n')))).isEqualTo(1);
    assertThat(output.toString()).doesNotContain("value null");
    assertThat(output.toString())
        .startsWith("FAILED   config")
        .contains(cause)
        .doesNotContain("hunter2");
  }

  private String worker(String text) throws IOException {
    return " --worker " + Files.writeString(folder.resolve("Worker.CONF"), text);
  }

  private String connector(String more) throws IOException {
    return config("{%s %s, 'rdma.listen.port': %d}".formatted(more, FABRIC, freePort()));
  }

  private String printedLines(String start) {
    return output
        .toString()
        .lines()
        .map(String::strip)
        .filter(line -> line.startsWith(start))
        .collect(Collectors.joining("\n"));
  }

  @Test
  void eitherSetOfPrintedLinesTunesTheProducer() throws IOException {
    String stock = "bootstrap.servers=localhost:9092\n";
    assertThat(doctor(connector("") + worker(stock))).isZero();
    assertThat(printedLines("warning")).contains("It would not be tuned");
    String forConnector = printedLines("\"producer.override.");
    String forWorker = printedLines("producer.");

    output.getBuffer().setLength(0);
    doctor(connector(forConnector) + worker(stock));
    doctor(connector(forConnector));
    doctor(connector("") + worker(stock + forWorker));

    assertThat(printedLines("ok       producer")).hasLineCount(3);
    assertThat(printedLines("warning")).isEmpty();
  }

  @Test
  void withoutTheWorkersFileItSaysWhatItCannotKnow() throws IOException {
    assertThat(doctor("--json " + connector(""))).isZero();

    JsonNode finding = new ObjectMapper().readTree(output.toString()).at("/findings/1");
    assertThat(finding.get("message").asText()).contains("whether the worker's file does");
    assertThat(finding.get("lines")).map(JsonNode::asText).contains("producer.batch.size=524288");
  }

  @Test
  void aWorkersFileIsReadAsPeopleSaveIt() throws IOException {
    String saved =
        Files.readString(SHIPPED_WORKER).replace("=true", " = TRUE ").replace("\n", "\r\n");

    doctor(
        connector("'producer.override.max.in.flight.requests.per.connection': 4,")
            + worker("\uFEFF" + saved));

    assertThat(output.toString()).contains("ok       producer").doesNotContain("warning");
  }

  @ParameterizedTest
  @CsvSource({
    "acks, 1, 1, does not start with producer.override.acks=1",
    "max.in.flight.requests.per.connection, 6, 1, connection=6. Set that to 5",
    "buffer.memory, 500000, 1, producer.batch.size=524288 does not fit",
    "enable.idempotence, False, 0, 'in flight, a retry can reorder'"
  })
  void anOverrideThatClashesWithTheWorkersFileIsNamed(
      String name, String value, int status, String message) throws IOException {
    String override = "'producer.override.%s': '%s',".formatted(name, value);

    assertThat(doctor(connector(override) + " --worker " + SHIPPED_WORKER)).isEqualTo(status);
    assertThat(output.toString()).contains(message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{\"topic\": \"t\"}", "connector.class=C\nkey.converter=K"})
  void anotherFileIsNotTakenForAWorkers(String text) throws IOException {
    assertThat(doctor(connector("") + worker(text))).isEqualTo(1);
    assertThat(output.toString()).contains("Worker.CONF: It is not a worker's file.");
  }

  @Test
  void aHugeOrDeepFileIsRefused() throws IOException {
    assertThat(doctor(config(" ".repeat(2 << 20) + "{}"))).isEqualTo(1);
    assertThat(doctor(config("[".repeat(5000)))).isEqualTo(1);
    assertThat(output.toString().lines().filter(line -> line.contains("over 1 MiB, or nested")))
        .hasSize(2);
  }

  @Test
  void aTakenPortOfAnyTaskFails() throws IOException {
    try (ServerSocket taken = takePort()) {
      assertThat(
              doctor(
                  config(
                      "{%s, 'tasks.max': 2, 'rdma.listen.port': %d}"
                          .formatted(FABRIC, taken.getLocalPort() - 1))))
          .isEqualTo(1);
      assertThat(output.toString()).contains("FAILED   listen", "is taken", "rdma.listen.port");
    }
  }

  @Test
  void aConnectorThatIsNotThereFails() throws IOException {
    assertThat(doctor("--transport fabric --to 127.0.0.1:" + freePort())).isEqualTo(1);
    assertThat(output.toString()).contains("FAILED   plain", "FAILED   stream", "refused");
  }

  @Test
  void aMissingWorkerFileIsNamedWithTheCause() throws IOException {
    assertThat(doctor(config("{" + FABRIC + "}") + " --worker " + folder.resolve("gone")))
        .isEqualTo(1);
    assertThat(output.toString()).contains("NoSuchFile", "gone", "Check the path");
  }

  @ParameterizedTest
  @CsvSource({
    "--config c --to 127.0.0.1:1, neither",
    "--config c --transport fabric, neither",
    "--from 127.0.0.1, need --to",
    "--worker w, needs --config"
  })
  void aWrongCommandLineIsExplained(String arguments, String message) {
    assertThat(doctor(arguments)).isEqualTo(2);
    assertThat(output.toString().lines().findFirst().orElseThrow()).contains(message);
  }
}
