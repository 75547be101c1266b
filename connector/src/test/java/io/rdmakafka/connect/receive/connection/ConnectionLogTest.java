package io.rdmakafka.connect.receive.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.connect.metrics.MetricRegistry;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class ConnectionLogTest {
  @Test
  void aFlappingPortIsLoggedOnlyInPart() {
    MetricRegistry metrics = new MetricRegistry();
    ConnectionLog log = new ConnectionLog(null, null, metrics);
    ByteArrayOutputStream lines = new ByteArrayOutputStream();
    PrintStream original = System.err;

    System.setErr(new PrintStream(lines, true, UTF_8));
    try {
      for (int i = 0; i < 1000; i++) {
        log.notice("The RDMA port went down.");
      }
    } finally {
      System.setErr(original);
    }

    assertThat(lines.toString(UTF_8).lines().filter(line -> line.contains("went down")))
        .hasSizeBetween(1, 100);
  }
}
