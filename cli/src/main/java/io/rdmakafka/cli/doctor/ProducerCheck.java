package io.rdmakafka.cli.doctor;

import static io.rdmakafka.connect.producer.ProducerSettings.ACKS;
import static io.rdmakafka.connect.producer.ProducerSettings.BATCH_SIZE;
import static io.rdmakafka.connect.producer.ProducerSettings.BUFFER_MEMORY;
import static io.rdmakafka.connect.producer.ProducerSettings.IDEMPOTENCE;
import static io.rdmakafka.connect.producer.ProducerSettings.IN_FLIGHT;

import io.rdmakafka.cli.doctor.Finding.Check;
import io.rdmakafka.connect.producer.ProducerSettings;
import io.rdmakafka.connect.producer.ProducerTuning;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells whether a task's producer would work, and be tuned. */
final class ProducerCheck {
  private static final int MOST_IDEMPOTENT_REQUESTS = 5;
  private static final long DEFAULT_BUFFER_MEMORY = 32 << 20;

  private ProducerCheck() {}

  /** Gives the lines for the connector's config in the form of its file. */
  static Finding check(ProducerSettings producer, boolean asJson) {
    String conflict = conflictIn(producer);
    if (conflict != null) {
      return Finding.failure(Check.PRODUCER, "", conflict);
    }
    ProducerTuning tuning = new ProducerTuning(producer);
    if (!tuning.isLacking()) {
      return Finding.ok(Check.PRODUCER, "", "Its batch size and its requests in flight are set.");
    }
    List<String> lines =
        tuning.instructions(asJson ? "\"%s\": \"%s\"," : ProducerTuning.PROPERTY_LINE);
    String message =
        producer.isComplete()
            ? "It would not be tuned, which can make a task several times slower."
            : "The connector's config does not tune it, which can make a task several times"
                + " slower. To learn whether the worker's file does, add --worker FILE.";
    return new Finding(
        Check.PRODUCER,
        Finding.Status.WARNING,
        "",
        message + " " + ProducerTuning.BATCH_LIMIT,
        lines);
  }

  /** Each file can be right alone, and the two together still fail the task. */
  private static @Nullable String conflictIn(ProducerSettings producer) {
    if (producer.text(IDEMPOTENCE).equals("true")) {
      if (producer.number(ACKS).isPresent()) {
        return "An idempotent producer does not start with %s. Set that to all."
            .formatted(producer.line(ACKS));
      }
      if (producer.number(IN_FLIGHT).orElse(1) > MOST_IDEMPOTENT_REQUESTS) {
        return "An idempotent producer does not start with %s. Set that to %d."
            .formatted(producer.line(IN_FLIGHT), MOST_IDEMPOTENT_REQUESTS);
      }
    }
    long memory =
        producer.isComplete() && producer.text(BUFFER_MEMORY).isEmpty()
            ? DEFAULT_BUFFER_MEMORY
            : producer.number(BUFFER_MEMORY).orElse(Long.MAX_VALUE);
    return producer.number(BATCH_SIZE).orElse(0) > memory
        ? "A batch of %s does not fit in its buffer.memory of %d. Lower the one, or raise the other."
            .formatted(producer.line(BATCH_SIZE), memory)
        : null;
  }
}
