package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import io.rdmakafka.sender.StreamRecord;
import io.rdmakafka.sender.StreamSender;
import io.rdmakafka.testbed.Ports;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Wait;
import io.rdmakafka.testbed.Worker;
import io.rdmakafka.testbed.load.Readings;
import io.rdmakafka.transport.PlainSender;
import io.rdmakafka.transport.TransportOptions;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every connector config in config/ runs on a worker file from there. Only addresses, paths and
 * names are changed in either, and the transport is fabric.
 */
class ShippedConfigsIT extends Cluster {
  private static final String MAIN_WORKER = "worker-distributed.properties";
  private static final String WITH_REGISTRY = "avro-registry.json";
  private static final String UDP_PORTS = "rdma.udp.ports";
  private static final String UNCHANGED = "avro-unchanged.json";

  /** Each worker file also has to find the converter of avro-registry.json. */
  private static final Map<String, List<String>> CONFIGS_BY_WORKER =
      Map.of(
          MAIN_WORKER,
          List.of(
              WITH_REGISTRY,
              "avro.json",
              UNCHANGED,
              "json.json",
              "keyed.json",
              "large-records.json",
              "packed.json",
              "streams.json",
              "string.json",
              "struct.json",
              "udp.json",
              "verbs.json"),
          "worker-standalone.properties",
          List.of(WITH_REGISTRY, "fabric.json"),
          "worker-exactly-once.properties",
          List.of(WITH_REGISTRY, "exactly-once.json"),
          "worker-offset-commit.properties",
          List.of(WITH_REGISTRY, "offset-commit.json"));

  private Apicurio registry;

  @BeforeAll
  void startRegistry() throws Exception {
    registry = new Apicurio(testbed.host(), Ports.claim(1));
  }

  private static List<String> shipped(String suffix) throws IOException {
    try (Stream<Path> files = Files.list(Project.config(""))) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(n -> n.endsWith(suffix))
          .toList();
    }
  }

  @Override
  Worker.Launch mainWorker() throws IOException {
    return asShipped(MAIN_WORKER);
  }

  /** The testbed would choose a faster discovery than the file's. */
  private Worker.Launch asShipped(String file) throws IOException {
    Map<String, String> plugins =
        Map.of(
            "plugin.discovery",
            Utils.loadProps(Project.config(file).toString()).getProperty("plugin.discovery"),
            "plugin.path",
            testbed.folder().resolve("plugins")
                + ","
                + Path.of("target/converters").toAbsolutePath());
    return new Worker.Launch(file, plugins, false, List.of());
  }

  @Test
  void everyFileIsRunHereOrOnSoftRoce() throws IOException {
    List<String> run = new ArrayList<>();
    CONFIGS_BY_WORKER.values().forEach(run::addAll);
    Stream.of(SoftRoceDevices.class, SoftRocePulls.class, FabricRdmIT.class)
        .flatMap(tests -> Arrays.stream(tests.getDeclaredMethods()))
        .map(test -> test.getAnnotation(RunsWhole.class))
        .filter(Objects::nonNull)
        .forEach(config -> run.add(config.value()));

    assertThat(run).hasSameElementsAs(shipped(".json"));
    assertThat(CONFIGS_BY_WORKER).containsOnlyKeys(shipped(".properties"));
  }

  @ParameterizedTest
  @MethodSource("workerFiles")
  void eachConfigCarriesARecord(String workerFile) throws Exception {
    Worker on = workerFile.equals(MAIN_WORKER) ? worker : startExtraWorker(asShipped(workerFile));

    assertAll(CONFIGS_BY_WORKER.get(workerFile).stream().map(file -> () -> carryARecord(on, file)));
  }

  static List<String> workerFiles() {
    return CONFIGS_BY_WORKER.keySet().stream().sorted().toList();
  }

  private void carryARecord(Worker on, String file) throws Exception {
    try (Pipeline pipeline = new Pipeline(testbed, site, on, file, 1)) {
      pipeline.config.replace("value.converter.apicurio.registry.url", registry.ownUrl());
      pipeline.config.replace("payload.avro.registry.url", registry.confluentUrl());
      pipeline.config.replace(UDP_PORTS, Integer.toString(pipeline.port));
      String format = pipeline.config.get("payload.format");
      Readings readings = format == null ? null : Readings.valueOf(format.toUpperCase(Locale.ROOT));
      // As many bytes as packed.json splits by, and no valid text.
      byte[] payload = readings == null ? new byte[100] : readings.payload(7);
      if (readings == null) {
        Arrays.fill(payload, (byte) 0xFF);
      }

      send(pipeline.start(), payload);

      ConsumerRecord<byte[], byte[]> record = pipeline.topic.read(1).get(0);
      if (readings == null) {
        assertThat(record.value()).as(file).isEqualTo(payload);
      } else if (file.equals(WITH_REGISTRY) || file.equals(UNCHANGED)) {
        assertThat(registry.read(record)).as(file).isEqualTo(readings.text(7));
      } else {
        assertThat(text(record.value())).as(file).isEqualTo(readings.text(7));
      }
      assertThat(text(record.key())).as(file).isEqualTo(keyOf(pipeline.config));
      // Only the user knows where a datagram has its number, and the limit is the host's.
      assertThat(pipeline.logLines("WARN io.rdmakafka"))
          .as(file)
          .allMatch(
              line ->
                  pipeline.config.containsKey(UDP_PORTS)
                      && line.matches(".*(Set rdma.sequence.field|sysctl -w).*"));
    }
  }

  private String keyOf(Map<String, String> config) {
    if (config.containsKey("record.key.field")) {
      return "probe-17";
    } else if (config.containsKey(UDP_PORTS)) {
      return "udp-" + config.get(UDP_PORTS);
    }
    return config.containsKey("record.key") ? site.senderIp() : null;
  }

  private void send(Pipeline pipeline, byte[] payload) throws Exception {
    if ("stream".equals(pipeline.config.get("rdma.sender.kinds"))) {
      try (StreamSender sender = pipeline.sender("s").connect()) {
        sender.send(StreamRecord.of(payload), report -> {});
      }
      return;
    }
    InetSocketAddress address = new InetSocketAddress(site.receiverIp(), pipeline.port);
    if (pipeline.config.containsKey(UDP_PORTS)) {
      try (DatagramSocket socket = new DatagramSocket()) {
        socket.send(new DatagramPacket(payload, payload.length, address));
      }
      return;
    }
    TransportOptions options = new TransportOptions(site.transport(), address.getAddress());
    try (PlainSender sender = PlainSender.connect(options, address, 4096, Wait.TIMEOUT)) {
      sender.send(payload, 0, payload.length);
      sender.flush();
    }
  }
}
