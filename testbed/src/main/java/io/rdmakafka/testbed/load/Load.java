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

/** Some senders that each send {@code count} numbered messages of {@code size} bytes. */
public record Load(int senders, long count, int size) {
  public long total() {
    return senders * count;
  }

  public Program start(Site site, int port) throws IOException {
    List<String> arguments = new ArrayList<>(site.senderOptions(port));
    arguments.addAll(List.of("--senders=" + senders, "--count=" + count, "--size=" + size));
    // After each "not ready", Soft-RoCE sends all that is outstanding again, at the worker's
    // expense.
    arguments.add("--depth=" + (site.machine() instanceof Guest ? (size > 4096 ? 4 : 16) : 1024));
    return site.machine().startMain(LoadSenders.class, arguments);
  }

  /** Returns the latest number of messages that the started senders know to have arrived. */
  public static long sent(Program senders) throws IOException {
    return senders
        .output()
        .lines()
        .filter(line -> line.matches("sent \\d+\\."))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .max()
        .orElse(0);
  }

  /** Returns a check that throws unless each sender's records are whole, in order and gapless. */
  public Consumer<ConsumerRecord<byte[], byte[]>> checker() {
    Numbered messages = new Numbered(size);
    byte[] expected = new byte[size];
    long[] next = new long[senders];
    return record -> {
      int sender = Numbered.senderOf(record.value());
      messages.fill(expected, sender, next[sender]);
      if (next[sender] == count || !Arrays.equals(record.value(), expected)) {
        throw new IllegalStateException(
            "At offset %d of partition %d, sender %d's message %d was due. Found %d bytes, numbered %d."
                .formatted(
                    record.offset(),
                    record.partition(),
                    sender,
                    next[sender],
                    record.value().length,
                    Numbered.numberOf(record.value())));
      }
      next[sender]++;
    };
  }

  /** Reads the topic, which must come to hold exactly this load. */
  public void verify(Topic topic) throws IOException {
    topic.read(total(), checker());
  }
}
