package io.rdmakafka.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.Ports;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Wait;
import io.rdmakafka.testbed.Worker;
import io.rdmakafka.testbed.load.Load;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The files of config/monitoring, with the real exporter in a real worker. */
class MonitoringIT extends Cluster {
  private static final Pattern NAME = Pattern.compile("(rdma_kafka|kafka_connect)_\\w+");

  private int exporterPort;

  @Override
  Worker.Launch mainWorker() throws IOException {
    exporterPort = Ports.claim(1);
    String agent =
        "JAVA_TOOL_OPTIONS='-javaagent:%s=127.0.0.1:%d:%s'"
            .formatted(
                Path.of("target", "jmx-exporter.jar").toAbsolutePath(),
                exporterPort,
                Project.config("monitoring/jmx-exporter.yml"));
    return new Worker.Launch(
        "worker-standalone.properties", Map.of(), false, List.of("env", agent));
  }

  private String scrape() throws IOException {
    try (InputStream page =
        URI.create("http://127.0.0.1:" + exporterPort + "/metrics").toURL().openStream()) {
      return new String(page.readAllBytes(), UTF_8).replaceAll("(?m)^#.*\n", "");
    }
  }

  private static List<String> namesIn(String text) {
    return NAME.matcher(text).results().map(MatchResult::group).distinct().toList();
  }

  @Test
  void everyMetricOfTheAlertsAndTheDashboardIsExported() throws Exception {
    Pipeline pipeline = start();
    pipeline.pass(new Load(1, 100, 100));
    String labels = "{connector=\"" + pipeline.name + "\",";

    Wait.until(
        "the count",
        () ->
            scrape()
                .contains(
                    "rdma_kafka_commit_latency_ms_buckets_total"
                        + labels
                        + "le=\"+Inf\",task=\"0\"} 100.0"));
    String page = scrape();
    assertThat(page)
        .contains(
            "rdma_kafka_records_written_total" + labels + "task=\"0\"} 100.0",
            "kafka_connect_task_status" + labels + "status=\"running\"");
    for (String file : List.of("alerts.yml", "dashboard.json")) {
      assertThat(namesIn(Files.readString(Project.config("monitoring/" + file))))
          .isNotEmpty()
          .isSubsetOf(namesIn(page));
    }
  }

  @Test
  void lastingBackPressureIsLoggedOnceAtEachEnd() throws Exception {
    Pipeline pipeline =
        start("rdma.buffer.count=8", "rdma.buffer.size=128", "rdma.max.connections=1");
    pipeline.pause();
    Load load = new Load(1, 20, 100);
    Program sender = pipeline.start(load);

    assertThat(pipeline.awaitLog("Back-pressure has begun", 1)).contains("8 await Connect's poll");
    pipeline.order("resume");
    load.verify(pipeline.topic);
    sender.awaitSuccess();
    pipeline.awaitLog("Back-pressure has ended", 1);

    assertThat(pipeline.logLines("Back-pressure")).hasSize(2);
  }
}
