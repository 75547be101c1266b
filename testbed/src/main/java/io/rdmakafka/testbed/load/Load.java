package io.rdmakafka.testbed.load;

import io.rdmakafka.testbed.Guest;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.Topic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Some senders that each send {@code count} numbered messages of {@code size} bytes, plain or as
 * streams.
 */
public record Load(int senders, long count, int size, boolean streams) {
  public Load(int senders, long count, int size) {
    this(senders, count, size, false);
  }

  public static Load ofStreams(int senders, long count, int size) {
    return new Load(senders, count, size, true);
  }

  public long total() {
    return senders * count;
  }

  public Program start(Site site, int port, String... moreOptions) throws IOException {
    List<String> arguments = new ArrayList<>(site.senderOptions(port));
    arguments.addAll(List.of("--senders=" + senders, "--count=" + count, "--size=" + size));
    arguments.addAll(List.of(moreOptions));
    if (streams) {
      return site.machine().startMain(LoadStreams.class, arguments);
    }
    // After each "not ready", Soft-RoCE sends all that is outstanding again, at the worker's
    // expense.
    arguments.add("--depth=" + (site.machine() instanceof Guest ? (size > 4096 ? 4 : 16) : 1024));
    return site.machine().startMain(LoadSenders.class, arguments);
  }

  /** How many messages the started senders know to have arrived; for streams, in Kafka. */
  public static long sent(Program senders) throws IOException {
    return figure(senders, "sent");
  }

  /** The latest of a count that the senders print. Streams add resent and back-pressure. */
  public static long figure(Program senders, String name) throws IOException {
    return senders
        .output()
        .lines()
        .filter(line -> line.matches(name + " \\d+\\."))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .max()
        .orElse(0);
  }

  /** Returns a check that throws unless each sender's records are whole, in order and gapless. */
  public Consumer<ConsumerRecord<byte[], byte[]>> checker() {
    return checker(new long[senders], false);
  }

  /** Reads the topic, which must come to hold exactly this load. */
  public void verify(Topic topic) throws IOException {
    topic.read(total(), checker());
  }

  /** Reads a finished topic, which must hold all of this load. Returns how many came again. */
  public long verifyAllowingRepeats(Topic topic) throws IOException {
    long[] next = new long[senders];
    long read = topic.readToEnd(checker(next, true));
    if (Arrays.stream(next).sum() != total()) {
      throw new IOException(
          "Of %d records each, the senders have %s.".formatted(count, Arrays.toString(next)));
    }
    return read - total();
  }

  private Consumer<ConsumerRecord<byte[], byte[]>> checker(long[] next, boolean allowRepeats) {
    Numbered messages = new Numbered(size);
    byte[] expected = new byte[size];
    return record -> {
      int sender = Numbered.senderOf(record.value());
      long found = Numbered.numberOf(record.value());
      long due = allowRepeats ? Math.min(found, next[sender]) : next[sender];
      messages.fill(expected, sender, due);
      if (due == count || !Arrays.equals(record.value(), expected)) {
        throw new IllegalStateException(
            "At offset %d of partition %d, sender %d's message %d was due. Found %d bytes, numbered %d."
                .formatted(
                    record.offset(),
                    record.partition(),
                    sender,
                    due,
                    record.value().length,
                    found));
      }
      next[sender] = Math.max(next[sender], due + 1);
    };
  }
}
