package io.rdmakafka.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.connect.producer.ProducerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckedConfigTest {
  @Test
  void countsOnlyTheTasksThatTheConnectorWouldStart(@TempDir Path folder) throws IOException {
    String json =
        """
        {"topic": "t", "tasks.max": 3, "rdma.sender.kinds": "", "rdma.multicast.group": "239.1.2.3"}
        """;

    Path file = Files.writeString(folder.resolve("c.json"), json);

    assertThat(CheckedConfig.of(ConnectorFile.read(file), ProducerSettings.of(Map.of())).tasks())
        .isEqualTo(1);
  }
}
