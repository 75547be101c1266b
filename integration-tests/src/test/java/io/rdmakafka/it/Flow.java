package io.rdmakafka.it;

import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Topic;
import io.rdmakafka.testbed.load.Load;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Streams that keep sending while a test breaks things, until the file {@code enough} exists. */
record Flow(Load load, Program senders, Path enough, Topic topic) {
  /** Waits until Kafka has more of their records. */
  Flow awaitProgress() throws IOException, InterruptedException {
    long before = Load.sent(senders);
    senders.awaitWhileRunning("more records", () -> Load.sent(senders) > before + 100);
    return this;
  }

  /** Lets them end, once Kafka has what they have begun. */
  void end() throws IOException {
    Files.writeString(enough, "");
  }

  /** Ends them, and checks that each record is in Kafka, in order. Returns how many came again. */
  long finish() throws IOException, InterruptedException {
    end();
    senders.awaitSuccess();
    return Load.ofStreams(load.senders(), Load.sent(senders) / load.senders(), load.size())
        .verifyAllowingRepeats(topic);
  }
}
