package io.rdmakafka.it;

import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Topic;
import io.rdmakafka.testbed.Wait;
import io.rdmakafka.testbed.load.Load;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Streams from the Java and the C library that keep sending while a test breaks things, until the
 * file {@code enough} exists.
 */
record Flow(List<Part> parts, Path enough, Topic topic) {
  record Part(Load load, Program senders) {}

  /** Waits until Kafka has more records from each library. */
  Flow awaitProgress() throws IOException, InterruptedException {
    return awaitGrowth("sent", 100);
  }

  /** Waits until a figure of each library has grown by more than so much. */
  Flow awaitGrowth(String figure, long amount) throws IOException, InterruptedException {
    List<Long> before = figures(figure);
    for (int i = 0; i < parts.size(); i++) {
      Program senders = parts.get(i).senders;
      long goal = before.get(i) + amount;
      senders.awaitWhileRunning(
          figure + " to grow in " + senders, () -> senders.countSoFar(figure) > goal);
    }
    return this;
  }

  void awaitWhileRunning(String what, Wait.Condition condition)
      throws IOException, InterruptedException {
    parts.get(0).senders.awaitWhileRunning(what, condition);
  }

  /** One for each library. */
  List<Long> figures(String name) throws IOException {
    List<Long> figures = new ArrayList<>();
    for (Part part : parts) {
      figures.add(part.senders.countSoFar(name));
    }
    return figures;
  }

  /** Lets them end, once Kafka has what they have begun. */
  void end() throws IOException {
    Files.writeString(enough, "");
  }

  /** Ends them, and returns what they have sent. */
  List<Load> awaitEnd() throws IOException, InterruptedException {
    end();
    List<Load> sent = new ArrayList<>();
    for (Part part : parts) {
      part.senders.awaitSuccess();
      sent.add(part.load.asSentBy(part.senders));
    }
    return sent;
  }

  /** Ends them, and checks that each record is in Kafka, in order. Returns how many came again. */
  long finish() throws IOException, InterruptedException {
    return Load.verifyAllowingRepeats(topic, awaitEnd());
  }
}
