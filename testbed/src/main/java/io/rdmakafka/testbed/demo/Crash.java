package io.rdmakafka.testbed.demo;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Topic;
import io.rdmakafka.testbed.Worker;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Kills the worker under a running sender, and checks what Kafka has afterwards. */
final class Crash {
  private Crash() {}

  /** Numbers the records, so that {@link #check} works whatever their values have become. */
  static void prepare(Map<String, String> config) {
    config.merge(
        "record.headers", "sequence", (old, added) -> old.isBlank() ? added : old + "," + added);
  }

  static void strike(Worker worker, Program sender, Topic topic)
      throws IOException, InterruptedException {
    sender.awaitWhileRunning("the first records", () -> topic.size() > 0);
    worker.program().kill();
    System.out.println(
        sender.hasEnded()
            ? "Killed the worker with SIGKILL, but the sender had finished. Try a larger file."
            : "Killed the worker with SIGKILL in mid-run. The sender waits for it.");
    System.out.println("Starting the worker again. It has exactly-once on.\n");
    worker.restart();
  }

  /** Returns a check that throws for a record that is lost, doubled or out of order. */
  static Consumer<ConsumerRecord<byte[], byte[]>> check() {
    long[] last = {0};
    return record -> {
      String found = new String(record.headers().lastHeader("rdma.sequence").value(), US_ASCII);
      if (!found.equals(Long.toString(++last[0]))) {
        throw new IllegalStateException(
            "Record %d was due, but %s came.".formatted(last[0], found));
      }
    };
  }
}
