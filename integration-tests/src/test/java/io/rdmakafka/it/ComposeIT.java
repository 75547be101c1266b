package io.rdmakafka.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.rdmakafka.testbed.Ports;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Wait;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The Dockerfile and the Compose file, on fabric. No image is pulled, so a bare Debian stands in
 * for the base image, and Maven's jars for Kafka's.
 */
@LongRun
class ComposeIT {
  /** Free ports, the stand-ins, and none of what only a card needs. */
  private static final String OVERRIDES =
      """
      services:
        broker:
          image: %1$s
          environment: {PUBLISHED_PORT: "%3$d"}
          ports: !override ["127.0.0.1:%3$d:9092"]
        worker:
          build:
            network: host
            args: {KAFKA_IMAGE: "%1$s", BASE_IMAGE: "%2$s"}
          volumes: ["%4$s:/etc/kafka/worker.properties:ro"]
          devices: !reset []
          ulimits: !reset {}
      """;

  @TempDir Path folder;
  private final int brokerPort = Ports.claim(3);
  private final int restPort = brokerPort + 1;
  private final int taskPort = brokerPort + 2;
  private final String project = "rdma-kafka-test-" + brokerPort;
  private final String kafkaImage = project + "-kafka";
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  ComposeIT() throws IOException {}

  @AfterEach
  void removeEverything() throws Exception {
    Path logs = Files.createDirectories(Path.of("target", "logs"));
    Files.writeString(logs.resolve("compose.log"), compose("logs"));
    compose("down", "--volumes", "--rmi=all", "--timeout=0");
  }

  @Test
  void aMessageInTheJournalOutlivesItsContainer() throws Exception {
    writeOverrides();
    buildKafkaImage();
    compose("up", "--build", "--detach");
    Map<String, String> config = Project.connectorConfig(Project.config("fabric.json"));
    config.put("rdma.listen.port", Integer.toString(taskPort));
    await("PUT", "config", new ObjectMapper().writeValueAsString(config), "connector.class");
    await("GET", "tasks/0/status", "", "RUNNING");

    assertThat(inWorker("id -u")).isEqualTo("1000\n");
    String settings =
        "topic=t rdma.transport=fabric rdma.listen.address=127.0.0.1 rdma.listen.port=%d key.converter=ByteArrayConverter value.converter=ByteArrayConverter"
            .formatted(Ports.claim(1));
    assertThat(
            inWorker(
                "printf '%s\\n' name=n "
                    + settings
                    + " >/tmp/c.properties; rdma-kafka doctor --config /tmp/c.properties"))
        .contains("/var/lib/kafka-connect-rdma", "The connector can run here.");
    // Only with a card would anything else load these.
    inWorker("ls /usr/lib/*/librdmacm.so.1 /usr/lib/*/libibverbs/libmlx5-*");
    send("--stream s", "first");

    await("PUT", "pause", "", "");
    await("GET", "tasks/0/status", "", "PAUSED");
    send("--plain", "kept");
    Wait.until(
        "the journal to have it",
        () -> !inWorker("grep -rl kept /var/lib/kafka-connect-rdma || true").isEmpty());
    compose("kill", "worker");
    compose("rm", "--force", "--volumes", "worker");
    compose("up", "--detach");
    await("PUT", "resume", "", "");

    assertThat(readUntil("kept")).startsWith("first");
  }

  private void writeOverrides() throws IOException {
    Path settings =
        Files.writeString(
            folder.resolve("worker.properties"),
            Files.readString(Project.config("worker-distributed.properties"))
                .replace("localhost:9092", "127.0.0.1:" + brokerPort)
                .replace("localhost:8083", "127.0.0.1:" + restPort));
    Files.writeString(
        folder.resolve("overrides.yaml"),
        OVERRIDES.formatted(kafkaImage, provided("IMAGE_BARE"), brokerPort, settings));
  }

  private void buildKafkaImage() throws IOException, InterruptedException {
    String context = folder.resolve("kafka").toString();
    run(List.of("cp", "-r", "src/test/resources/kafka-image", context));
    run(List.of("cp", "-rL", Container.NEWEST_KAFKA.toString(), context + "/libs"));
    run(
        List.of(
            "docker",
            "build",
            "--network=host",
            "--tag",
            kafkaImage,
            "--build-arg",
            "JAVA_IMAGE=" + provided("IMAGE_JAVA17"),
            context));
  }

  private void send(String kind, String line) throws IOException, InterruptedException {
    inWorker(
        "echo %s | rdma-kafka send %s --transport fabric --to 127.0.0.1:%d"
            .formatted(line, kind, taskPort));
  }

  private List<String> readUntil(String last) throws IOException, InterruptedException {
    List<String> values = new ArrayList<>();
    try (var consumer =
        new KafkaConsumer<>(
            Map.<String, Object>of(
                "bootstrap.servers", "127.0.0.1:" + brokerPort, "auto.offset.reset", "earliest"),
            new StringDeserializer(),
            new StringDeserializer())) {
      consumer.assign(List.of(new TopicPartition("rdma", 0)));
      Wait.until(
          "Kafka to have " + last,
          () -> {
            consumer.poll(Duration.ofMillis(200)).forEach(record -> values.add(record.value()));
            return values.contains(last);
          });
    }
    return values;
  }

  /** Repeats a request about the connector until it succeeds, with that text in its answer. */
  private void await(String method, String path, String body, String text)
      throws IOException, InterruptedException {
    HttpRequest request =
        HttpRequest.newBuilder(
                URI.create("http://127.0.0.1:" + restPort + "/connectors/rdma/" + path))
            .timeout(Duration.ofSeconds(30))
            .header("Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build();
    Wait.until(
        method + " " + path + " to answer " + text,
        () -> {
          try {
            HttpResponse<String> response =
                http.send(request, HttpResponse.BodyHandlers.ofString());
            return response.statusCode() < 300 && response.body().contains(text);
          } catch (IOException notYetListening) {
            return false;
          }
        });
  }

  private String inWorker(String script) throws IOException, InterruptedException {
    return compose("exec", "-T", "worker", "bash", "-ec", script);
  }

  private String compose(String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(provided("COMPOSE"), "--project-name", project));
    command.addAll(List.of("--file", Project.config("deploy/compose.yaml").toString()));
    command.addAll(List.of("--file", folder.resolve("overrides.yaml").toString()));
    command.addAll(List.of(arguments));
    return run(command);
  }

  private static String run(List<String> command) throws IOException, InterruptedException {
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder
        .environment()
        .put("DOCKER_BUILDKIT", "0"); // BuildKit needs a plugin that may be missing.
    Process process = builder.start();
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as("%s said: %s", command, output).isZero();
    return output;
  }

  private static String provided(String name) {
    return Objects.requireNonNull(
        System.getenv("RDMA_KAFKA_" + name), "Run Maven through scripts/engine --compose.");
  }
}
