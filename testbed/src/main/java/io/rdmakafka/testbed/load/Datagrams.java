package io.rdmakafka.testbed.load;

import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.Topic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Starts {@link LoadDatagrams}, and checks what it has brought into Kafka. */
public final class Datagrams {
  private Datagrams() {}

  /** The rate is in datagrams a second. */
  public static Program start(Site site, int port, int sender, long count, int size, long rate)
      throws IOException {
    List<String> arguments = new ArrayList<>(site.senderOptions(port));
    arguments.addAll(
        List.of("--sender=" + sender, "--count=" + count, "--size=" + size, "--rate=" + rate));
    return site.machine().startMain(LoadDatagrams.class, arguments);
  }

  /** Reads a topic that has so many, which must be whole and in order, but may have gaps. */
  public static void verify(Topic topic, long count, int size) throws IOException {
    Numbered messages = new Numbered(size);
    Map<Integer, Long> latest = new HashMap<>();
    topic.read(
        count,
        record -> {
          int sender = Numbered.senderOf(record.value());
          long number = Numbered.numberOf(record.value());
          Long before = latest.put(sender, number);
          if ((before != null && number <= before)
              || !Arrays.equals(record.value(), messages.create(sender, number))) {
            throw new IllegalStateException(
                "The datagram at offset %d is damaged, repeated or out of order."
                    .formatted(record.offset()));
          }
        });
  }
}
