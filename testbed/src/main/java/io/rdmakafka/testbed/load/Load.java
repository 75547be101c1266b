package io.rdmakafka.testbed.load;

import io.rdmakafka.testbed.Guest;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.Topic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Some senders that each send {@code count} numbered messages of {@code size} bytes, plain or as
 * streams.
 */
public record Load(int senders, long count, int size, Kind kind) {
  /** The C program numbers its senders from here, so that it can share a topic with the others. */
  private static final int FIRST_C_SENDER = 1000;

  /** Who sends. */
  public enum Kind {
    PLAIN,
    JAVA_STREAMS,
    C_STREAMS
  }

  public Load(int senders, long count, int size) {
    this(senders, count, size, Kind.PLAIN);
  }

  public static Load ofStreams(int senders, long count, int size) {
    return new Load(senders, count, size, Kind.JAVA_STREAMS);
  }

  public static Load ofCStreams(int senders, long count, int size) {
    return new Load(senders, count, size, Kind.C_STREAMS);
  }

  /** This load as its senders have sent it, once they have been ended early. */
  public Load asSentBy(Program program) throws IOException {
    return new Load(senders, sent(program) / senders, size, kind);
  }

  public long total() {
    return senders * count;
  }

  public Program start(Site site, int port, String... moreOptions) throws IOException {
    List<String> arguments = new ArrayList<>(site.senderOptions(port));
    arguments.addAll(List.of("--senders=" + senders, "--count=" + count, "--size=" + size));
    arguments.addAll(List.of(moreOptions));
    if (kind == Kind.C_STREAMS) {
      arguments.add(0, Project.C_LOAD.toString());
      return site.machine().start("load", arguments);
    }
    if (kind == Kind.JAVA_STREAMS) {
      return site.machine().startMain(LoadStreams.class, arguments);
    }
    // After each "not ready", Soft-RoCE sends all that is outstanding again, at the worker's
    // expense.
    arguments.add("--depth=" + (site.machine() instanceof Guest ? (size > 4096 ? 4 : 16) : 1024));
    return site.machine().startMain(LoadSenders.class, arguments);
  }

  /** How many messages the started senders know to have arrived; for streams, in Kafka. */
  public static long sent(Program senders) throws IOException {
    return senders.countSoFar("sent");
  }

  /** Returns a check that throws unless each sender's records are whole, in order and gapless. */
  public Consumer<ConsumerRecord<byte[], byte[]>> checker() {
    return checker(new long[senders], false);
  }

  /** Reads the topic, which must come to hold exactly this load. */
  public void verify(Topic topic) throws IOException {
    topic.read(total(), checker());
  }

  /**
   * Reads a finished topic, which must hold all of these loads, of which at most one is in each
   * language. Returns how many records came again.
   */
  public static long verifyAllowingRepeats(Topic topic, List<Load> loads) throws IOException {
    List<long[]> next = loads.stream().map(load -> new long[load.senders]).toList();
    NavigableMap<Integer, Consumer<ConsumerRecord<byte[], byte[]>>> checkers = new TreeMap<>();
    for (int i = 0; i < loads.size(); i++) {
      checkers.put(loads.get(i).firstSender(), loads.get(i).checker(next.get(i), true));
    }
    long repeats =
        topic.readToEnd(
            record ->
                Objects.requireNonNull(checkers.floorEntry(Numbered.senderOf(record.value())))
                    .getValue()
                    .accept(record));
    for (int i = 0; i < loads.size(); i++) {
      if (Arrays.stream(next.get(i)).sum() != loads.get(i).total()) {
        throw new IOException(
            "Of %s, Kafka has %s.".formatted(loads.get(i), Arrays.toString(next.get(i))));
      }
      repeats -= loads.get(i).total();
    }
    return repeats;
  }

  private int firstSender() {
    return kind == Kind.C_STREAMS ? FIRST_C_SENDER : 0;
  }

  private Consumer<ConsumerRecord<byte[], byte[]>> checker(long[] next, boolean allowRepeats) {
    Numbered messages = new Numbered(size);
    byte[] expected = new byte[RecordSize.longest(size)];
    return record -> {
      int sender = Numbered.senderOf(record.value());
      long found = Numbered.numberOf(record.value());
      int index = sender - firstSender();
      long due = allowRepeats ? Math.min(found, next[index]) : next[index];
      int length = messages.fill(expected, 0, sender, due);
      if (due == count
          || !Arrays.equals(record.value(), 0, record.value().length, expected, 0, length)) {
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
      next[index] = Math.max(next[index], due + 1);
    };
  }
}
