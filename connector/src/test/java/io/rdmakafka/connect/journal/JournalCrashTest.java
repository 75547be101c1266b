package io.rdmakafka.connect.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.connect.buffer.SlotPacker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Crashes the journal at every write of seeded runs, and in the middle of each, and reads it. */
class JournalCrashTest {
  private static final int SLOTS = 4;
  private static final int SLOT_SIZE = 1000;
  private static final int CHUNK_BYTES = (int) ChunkWriter.chunkBytesFor(SLOT_SIZE);

  @TempDir Path folder;

  private final class Run implements ChunkStorage {
    final Random random;
    final byte[] header;
    final ByteBuffer file;
    final ChunkWriter writer = new ChunkWriter(this, SLOTS, CHUNK_BYTES);
    final SortedMap<Long, JournalEntry> unsettled = new TreeMap<>();
    final Map<Long, Long> handles = new HashMap<>();
    final Set<Long> suspects = new HashSet<>();
    final int[] room = new int[SLOTS];
    int crashes;
    int shared;

    Run(long seed) throws IOException {
      random = new Random(seed);
      header = JournalHeader.of(Journals.options(folder), SLOTS, CHUNK_BYTES).encode();
      file =
          ByteBuffer.allocate(header.length + SLOTS * CHUNK_BYTES)
              .order(EntryFormat.ORDER)
              .put(0, header);
    }

    void step(long sequence) {
      List<Long> open = List.copyOf(unsettled.keySet());
      int slot = random.nextInt(SLOTS);
      boolean held = open.stream().anyMatch(each -> handles.get(each) >>> 32 == slot);
      int most = held ? room[slot] - SlotPacker.OVERHEAD_BYTES : SLOT_SIZE;
      if (most >= 0 && (open.isEmpty() || random.nextInt(5) < 3)) {
        JournalEntry entry = entry(sequence, most);
        room[slot] = most - entry.payload().limit();
        shared += held ? 1 : 0;
        handles.put(sequence, writer.append(slot, entry));
        unsettled.put(sequence, entry);
      } else {
        long chosen = open.get(random.nextInt(open.size()));
        if (random.nextInt(5) == 0) {
          writer.suspect(handles.get(chosen));
          suspects.add(chosen);
        } else {
          writer.settle(handles.get(chosen));
          unsettled.remove(chosen);
        }
      }
      crash();
    }

    /** Some payloads are themselves valid entries, which a reader must never take for one. */
    JournalEntry entry(long sequence, int most) {
      int[] lengths = {most, random.nextInt(most + 1), Math.min(most, random.nextInt(32))};
      byte[] payload = new byte[lengths[random.nextInt(lengths.length)]];
      random.nextBytes(payload);
      byte[] decoy = new JournalAppender().encode(Journals.entry(-1, ""));
      for (int at = 0;
          at + decoy.length <= payload.length && sequence % 2 == 0;
          at += decoy.length) {
        System.arraycopy(decoy, 0, payload, at, decoy.length);
      }
      String connection = "x".repeat(random.nextBoolean() ? 8 : EntryFormat.MAX_CONNECTION_BYTES);
      return new JournalEntry(
          sequence,
          0,
          OptionalLong.of(random.nextBoolean() ? -1 : random.nextLong()),
          random.nextLong(),
          connection,
          "",
          ByteBuffer.wrap(payload));
    }

    @Override
    public void write(int chunk, int offset, ByteBuffer source) {
      assertThat(offset + source.remaining()).isLessThanOrEqualTo(CHUNK_BYTES);
      int at = header.length + chunk * CHUNK_BYTES + offset;
      crash();
      // A copy may proceed in any order.
      for (int i = 0; i < source.remaining(); i++) {
        if (random.nextBoolean()) {
          file.put(at + i, source.get(source.position() + i));
        }
      }
      crash();
      file.put(at, source, source.position(), source.remaining());
    }

    @Override
    public void writeState(int chunk, int offset, int state) {
      crash();
      file.putInt(header.length + chunk * CHUNK_BYTES + offset, state);
    }

    /** What a reader finds must be exactly what was unsettled when the last call returned. */
    void crash() {
      crashes++;
      try {
        Path path = folder.resolve("crashed.journal");
        Files.write(path, file.array(), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try (StoredJournal journal = StoredJournal.read(path)) {
          assertThat(journal.tornEntries()).isZero();
          assertThat(Journals.entriesOf(journal)).isEqualTo(List.copyOf(unsettled.values()));
          assertThat(journal.places())
              .allMatch(place -> place.suspect() == suspects.contains(place.sequence()));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Test
  void aCrashAtAnyWriteLeavesExactlyTheUnsettledEntriesInOrder() throws IOException {
    int crashes = 0;
    for (long seed = 0; seed < 20; seed++) {
      Run run = new Run(seed);
      for (long sequence = 0; sequence < 100; sequence++) {
        run.step(sequence);
      }
      assertThat(run.writer.unsettledEntries()).isEqualTo(run.unsettled.size());
      assertThat(run.shared).isPositive();
      crashes += run.crashes;
    }
    assertThat(crashes).isGreaterThan(5_000);
  }
}
