package io.rdmakafka.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.connect.journal.ConnectCluster;
import io.rdmakafka.connect.journal.JournalEntry;
import io.rdmakafka.connect.journal.JournalFolder;
import io.rdmakafka.connect.journal.JournalOptions;
import io.rdmakafka.connect.journal.JournalOwner;
import io.rdmakafka.connect.journal.LiveJournal;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The command on files alone. RestartContract replays through a real task. */
class JournalCommandTest {
  @TempDir Path folder;
  private final StringWriter output = new StringWriter();
  private Path file;

  @BeforeEach
  void leaveAJournal(@TempDir Path elsewhere) throws IOException {
    JournalOwner owner = new JournalOwner("a\033[2Jb", 3, new ConnectCluster("", List.of()));
    LiveJournal journal =
        new LiveJournal(
            new JournalOptions(new JournalFolder(elsewhere), owner, Map.of("topic", "t")), 2, 8);
    journal.allocateMore();
    journal.append(
        0, new JournalEntry(10, 0, OptionalLong.of(7), 5, "192.0.2.1:9", "", UTF_8.encode("hi")));
    journal.append(
        1, new JournalEntry(11, 0, OptionalLong.empty(), 6, "adc@192.0.2.2", "", UTF_8.encode("")));
    file = Files.copy(journal.close(), folder.resolve("copy.journal"));
  }

  private int run(String arguments) {
    return RdmaKafka.commandLine(InputStream.nullInputStream(), Map.of(), false)
        .setOut(new PrintWriter(output))
        .setErr(new PrintWriter(output))
        .execute(arguments.split(" "));
  }

  @Test
  void listSaysWhoseMessagesWaitAndUnderWhichSettings() {
    assertThat(run("journal list --dir " + folder)).isZero();
    assertThat(output.toString())
        .contains(
            file + " has 2 messages",
            "task 3 of the connector \"a?[2Jb\"",
            "topic=t",
            "journal replay");
  }

  @Test
  void dumpPrintsJsonLines() {
    assertThat(run("journal dump " + file)).isZero();
    assertThat(output.toString().replace('"', '\'').lines())
        .containsExactly(
            "{'id':'5-a-0','connection':'192.0.2.1:9','receive_time_us':5,'immediate':7,'payload':'aGk='}",
            "{'id':'6-b-0','connection':'adc@192.0.2.2','receive_time_us':6,'payload':''}");
  }

  @Test
  void aReplayThatNoTaskTakesChangesNothing() throws IOException {
    byte[] before = Files.readAllBytes(file);

    assertThat(run("journal replay %s --port 7471 --wait-ms 0 --dir %s".formatted(file, folder)))
        .isEqualTo(1);

    assertThat(output.toString()).contains("No task on port 7471");
    assertThat(folder.toFile().list()).containsExactly("copy.journal");
    assertThat(file).hasBinaryContent(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"dump FILE", "replay FILE --port 1 --dir FOLDER", "list --dir FOLDER"})
  void aWrongFileGetsItsCause(String arguments) throws IOException {
    Files.writeString(file, "text");

    assertThat(
            run("journal " + arguments.replace("FILE", "" + file).replace("FOLDER", "" + folder)))
        .isEqualTo(1);

    assertThat(output.toString()).contains("is not a journal").doesNotContain("Usage");
    assertThat(file).hasContent("text");
  }

  @Test
  void theDoctorReportsItAndAFolderThatCannotBeUsed() throws IOException {
    String config =
        """
        name=n
        topic=t
        key.converter=ByteArrayConverter
        value.converter=ByteArrayConverter
        rdma.transport=fabric
        rdma.journal.dir=\
        """;
    run("doctor --config " + Files.writeString(folder.resolve("a.properties"), config + folder));
    assertThat(output.toString()).containsPattern("warning +journal +" + file + " has 2 messages");

    run(
        "doctor --config "
            + Files.writeString(folder.resolve("b.properties"), config + file + "/below"));
    assertThat(output.toString()).contains("cannot be written", "only streams can connect");
  }
}
