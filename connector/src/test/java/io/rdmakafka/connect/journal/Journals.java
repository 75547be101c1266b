package io.rdmakafka.connect.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Makes and reads journals for tests. */
final class Journals {
  static final ConnectCluster CLUSTER = new ConnectCluster("group", List.of("a:9092", "b:9092"));

  private Journals() {}

  static JournalOptions options(Path folder) {
    return options(folder, new JournalOwner("rdma", 0, CLUSTER));
  }

  static JournalOptions options(Path folder, JournalOwner owner) {
    return new JournalOptions(new JournalFolder(folder), owner, Map.of("topic", "t"));
  }

  static JournalEntry entry(long sequence, String payload) {
    return new JournalEntry(
        sequence,
        0,
        OptionalLong.of(7),
        1_700_000_000_000_000L,
        "192.0.2.1:50000",
        "",
        ByteBuffer.wrap(payload.getBytes(UTF_8)));
  }

  /** Leaves a journal as a stopped worker does. */
  static Path write(JournalOptions options, String... payloads) throws IOException {
    LiveJournal journal = new LiveJournal(options, 4, 64);
    journal.allocateMore();
    for (int i = 0; i < payloads.length; i++) {
      journal.append(i % 4, entry(i, payloads[i]));
    }
    return journal.close();
  }

  static List<JournalEntry> entriesOf(StoredJournal journal) throws IOException {
    List<JournalEntry> entries = new ArrayList<>();
    for (StoredJournal.Place place : journal.places()) {
      entries.add(journal.entryAt(place));
    }
    return entries;
  }
}
