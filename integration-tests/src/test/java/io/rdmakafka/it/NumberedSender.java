package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.JvmMetrics;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.Topic;
import io.rdmakafka.testbed.Wait;
import io.rdmakafka.testbed.load.Load;
import io.rdmakafka.testbed.load.Numbered;
import io.rdmakafka.transport.TransportKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A plain sender that numbers its messages and never ends by itself, and what Kafka has of them.
 */
final class NumberedSender {
  private static final int MESSAGE_BYTES = 100;

  final Program program;
  private final Topic topic;
  private final List<String> ids = new ArrayList<>();
  private long receivedByTheTask;

  /** On verbs it is a program of librdmacm's alone. The connector needs the header {@code id}. */
  NumberedSender(Site site, Pipeline pipeline) throws IOException {
    topic = pipeline.topic;
    String cmSender =
        Project.ROOT.resolve("integration-tests/target/emulator/cm_sender").toString();
    program =
        site.transport() == TransportKind.VERBS
            ? pipeline.track(
                site.machine()
                    .start(
                        "cm_sender",
                        List.of(cmSender, site.senderIp(), site.receiverIp(), "" + pipeline.port)))
            : pipeline.start(new Load(1, Long.MAX_VALUE, MESSAGE_BYTES));
  }

  /** The messages that its card has reported as delivered, or that the task is known to have. */
  long acknowledged() throws IOException {
    return Math.max(Load.sent(program), receivedByTheTask);
  }

  /** Waits until Kafka has so many more than were acknowledged by now, on the same connection. */
  void awaitProgress(int messages) throws IOException, InterruptedException {
    long wanted = Math.max(acknowledged(), inKafka()) + messages;
    program.awaitWhileRunning("more records", () -> inKafka() >= wanted);
  }

  /** Pauses the task, and waits until the sender has filled all that it can of the pool. */
  void fillPool(Pipeline pipeline, int pool) throws IOException, InterruptedException {
    pipeline.pause();
    try (JvmMetrics metrics = pipeline.worker.jvmMetrics()) {
      program.awaitWhileRunning(
          "the pool to fill", () -> metrics.ofTasks(pipeline.name, "buffers-filled") == pool);
      receivedByTheTask = metrics.ofTasks(pipeline.name, "messages-received-total");
    }
  }

  void awaitDisconnect() throws IOException, InterruptedException {
    assertThat(program.awaitEnd()).as(program.output()).isEqualTo(1);
  }

  /** Waits until Kafka has every message that was acknowledged. */
  void awaitNothingLost() throws IOException, InterruptedException {
    long acknowledged = acknowledged();
    Wait.until(acknowledged + " messages to be in Kafka", () -> inKafka() >= acknowledged);
  }

  /** Counts without repeats. It fails for a gap, a wrong order, or a repeat under another id. */
  long inKafka() throws IOException {
    topic.readToEnd(
        record -> {
          assertThat(record.value()).hasSize(MESSAGE_BYTES);
          long number = Numbered.numberOf(record.value());
          String id = Cluster.header(record, "rdma.id");
          if (number == ids.size()) {
            assertThat(id).isNotNull().isNotEqualTo(number == 0 ? "" : ids.get(ids.size() - 1));
            ids.add(id);
          } else {
            assertThat(number)
                .as("The number at offset %d", record.offset())
                .isLessThan(ids.size());
            assertThat(id).isEqualTo(ids.get((int) number));
          }
        });
    return ids.size();
  }
}
