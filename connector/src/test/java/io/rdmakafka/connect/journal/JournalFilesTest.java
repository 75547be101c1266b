package io.rdmakafka.connect.journal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rdmakafka.connect.journal.JournalFolder.Kind;
import io.rdmakafka.connect.journal.StoredJournal.Place;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which files a task takes, and what it says of the others. */
class JournalFilesTest {
  @TempDir Path folder;

  private List<Integer> claimedBy(JournalOwner owner) throws IOException {
    List<Integer> sizes = new ArrayList<>();
    for (StoredJournal journal :
        new JournalClaims(Journals.options(folder, owner), 7471).leftByEarlierRuns(null)) {
      try (journal) {
        sizes.add(journal.places().size());
      }
    }
    return sizes;
  }

  private static JournalSummary summaryOf(Path file) {
    return await().until(() -> JournalSummary.of(file), summary -> !summary.inUse());
  }

  /** Under a name that the task looks for. No monitor has heard of this folder. */
  private Path plant(UnaryOperator<byte[]> damage, Path elsewhere) throws IOException {
    Path original = Journals.write(Journals.options(elsewhere), "first", "second", "third");
    return Files.write(
        folder.resolve(original.getFileName()), damage.apply(Files.readAllBytes(original)));
  }

  static Stream<Arguments> unreadable() {
    return Stream.of(
        damage("is a truncated journal", bytes -> Arrays.copyOf(bytes, bytes.length - 1)),
        damage("is a truncated journal", bytes -> Arrays.copyOf(bytes, 30)),
        damage("is a truncated journal", bytes -> new byte[0]),
        damage("is not a journal", bytes -> "Dear diary".getBytes(UTF_8)),
        damage("of format 2, and this release reads only format 1", bytes -> with(bytes, 8, 2)),
        damage("header is damaged", bytes -> with(bytes, 15, -1)),
        damage("header is damaged", bytes -> with(bytes, 40, '!')));
  }

  private static Arguments damage(String message, UnaryOperator<byte[]> change) {
    return Arguments.of(message, change);
  }

  private static byte[] with(byte[] bytes, int at, int value) {
    bytes[at] = (byte) value;
    return bytes;
  }

  @ParameterizedTest
  @MethodSource("unreadable")
  void aFileThatCannotBeReadIsExplainedAndLeftAlone(
      String message, UnaryOperator<byte[]> damage, @TempDir Path elsewhere) throws IOException {
    Path file = plant(damage, elsewhere);
    byte[] before = Files.readAllBytes(file);

    assertThat(claimedBy(Journals.options(folder).owner())).isEmpty();

    assertThat(summaryOf(file).describe()).contains(file.toString(), message, "left alone");
    assertThat(file).hasBinaryContent(before);
  }

  @Test
  void aTornEntryIsNoticedAndCostsNoOther(@TempDir Path elsewhere) throws IOException {
    Path file =
        plant(
            bytes -> with(bytes, new String(bytes, ISO_8859_1).indexOf("second"), 'S'), elsewhere);

    try (StoredJournal journal = StoredJournal.read(file)) {
      assertThat(journal.tornEntries()).isEqualTo(1);
      assertThat(Journals.entriesOf(journal))
          .containsExactly(Journals.entry(0, "first"), Journals.entry(2, "third"));
    }
  }

  @Test
  void aJournalBelongsToOneTaskOfOneCluster() throws IOException {
    Journals.write(Journals.options(folder), "a");

    for (JournalOwner other :
        List.of(
            new JournalOwner("rdma", 1, Journals.CLUSTER),
            new JournalOwner("RDMA", 0, Journals.CLUSTER),
            new JournalOwner("rdma", 0, new ConnectCluster("other", List.of("a:9092", "b:9092"))),
            new JournalOwner("rdma", 0, new ConnectCluster("group", List.of("c:9092"))))) {
      assertThat(claimedBy(other)).as("%s", other).isEmpty();
    }
    assertThat(
            claimedBy(
                new JournalOwner(
                    "rdma", 0, new ConnectCluster("group", List.of("b:9092", "c:9092")))))
        .containsExactly(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"../../up", "-rf", "a/b\n\0*", "", "é"})
  void anyNameMakesAFileInTheFolder(String name) throws IOException {
    JournalOwner owner = new JournalOwner(name.repeat(100), 0, Journals.CLUSTER);

    Path file = Journals.write(Journals.options(folder, owner), "a");

    assertThat(file).hasParent(folder);
    assertThat(file.getFileName().toString()).matches("(?!-)[\\w.-]+");
    assertThat(claimedBy(owner)).containsExactly(1);
  }

  @Test
  void theClusterComesFromTheWorkersFile() throws IOException {
    Path group = Files.writeString(folder.resolve("group"), "id=west");
    Path file =
        Files.writeString(
            folder.resolve("my worker.properties"),
            "bootstrap.servers = a:1, b:2 \r\n"
                + "offset.storage.file.filename=/o\r\n"
                + "listeners=http://:1\r\n"
                + "config.providers=f\r\n"
                + "config.providers.f.class=org.apache.kafka.common.config.provider.FileConfigProvider\r\n"
                + "group.id=${f:"
                + group
                + ":id}");
    String main = "org.apache.kafka.connect.cli.Connect";

    assertThat(ConnectCluster.ofCommand(main + "Distributed " + file))
        .isEqualTo(new ConnectCluster("west", List.of("a:1", "b:2")));
    assertThat(ConnectCluster.ofCommand(main + "Standalone " + file + " c.json").name())
        .isEqualTo("/o http://:1");
    assertThat(ConnectCluster.ofCommand("Other " + file).name()).isEmpty();
  }

  @Test
  void theFolderAndItsFilesAreTheUsersAlone() throws IOException {
    Path made = folder.resolve("a/b");
    Path file = Journals.write(Journals.options(made), "a");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(made)))
        .isEqualTo("rwx------");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");

    Files.setPosixFilePermissions(made, PosixFilePermissions.fromString("rwxrwxrwx"));
    assertThatThrownBy(() -> new JournalFolder(made).prepareFor(1))
        .hasMessageContainingAll("written by every user", "rdma.journal.dir");
  }

  @Test
  void aFolderThatSomebodyElseOwnsIsRefused() throws IOException {
    boolean isRoot = Files.getAttribute(folder, "unix:uid").equals(0);
    Path foreign =
        isRoot
            ? Files.setAttribute(Files.createDirectory(folder.resolve("theirs")), "unix:uid", 12345)
            : Path.of("/usr");
    Path link = Files.createSymbolicLink(folder.resolve("link"), foreign);

    for (Path path : List.of(foreign, link)) {
      assertThatThrownBy(() -> Journals.write(Journals.options(path), "a"))
          .hasMessageContaining("belongs to user");
    }
  }

  @Test
  void aJournalIsAllocatedInFullOrRefused() throws IOException {
    LiveJournal journal = new LiveJournal(Journals.options(folder), 512, 68 * 1024);
    while (!journal.isReady()) {
      journal.allocateMore();
    }
    Process du = new ProcessBuilder("du", "-B1", journal.path().toString()).start();
    assertThat(
            Long.parseLong(new String(du.getInputStream().readAllBytes(), UTF_8).split("\t", 2)[0]))
        .isGreaterThan(512 * 68 * 1024);
    assertThat(journal.close()).isNull();
    assertThat(folder).isEmptyDirectory();

    assertThatThrownBy(new LiveJournal(Journals.options(folder), 1 << 18, 1 << 30)::allocateMore)
        .hasMessageContainingAll("The journal needs", "MiB free", "rdma.journal.dir");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void whatIsSetAsideStaysWithinItsBoundAcrossTasks() throws IOException {
    JournalEntry large =
        new JournalEntry(1, 0, OptionalLong.of(0), 0, "a:1", "Bad.", ByteBuffer.allocate(15 << 20));
    for (int task = 0; task < 2; task++) {
      SetAside setAside = new SetAside(Journals.options(folder), 1);
      for (int i = 0; i < 3; i++) {
        setAside.keepOrCountAsLost(large);
      }
    }

    List<Path> files = new JournalFolder(folder).list("", Kind.ASIDE);
    assertThat(files.stream().mapToInt(file -> summaryOf(file).messages()).sum()).isEqualTo(4);
  }

  @Test
  void theJournalsOfFormat1Open() throws IOException {
    Path stored = Path.of("src/test/resources/stored/journal-1");
    try (StoredJournal journal = StoredJournal.read(stored.resolve("rdma.journal"));
        StoredJournal aside = StoredJournal.read(stored.resolve("payloads.aside"))) {
      assertThat(journal.header().owner()).isEqualTo(new JournalOwner("rdma", 0, Journals.CLUSTER));
      assertThat(journal.header().settings()).isEqualTo(Map.of("topic", "t"));
      assertThat(Journals.entriesOf(journal))
          .containsExactly(Journals.entry(1, "suspect"), Journals.entry(2, "pending"));
      assertThat(journal.places()).extracting(Place::suspect).containsExactly(true, false);
      assertThat(Journals.entriesOf(aside))
          .containsExactly(
              new JournalEntry(
                  3,
                  5,
                  OptionalLong.empty(),
                  9,
                  "fpga@192.0.2.2",
                  "Bad payload.",
                  UTF_8.encode("{x")));
    }
  }
}
