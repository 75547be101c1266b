package io.rdmakafka.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmakafka.connect.journal.JournalEntry;
import io.rdmakafka.connect.journal.JournalException;
import io.rdmakafka.connect.journal.JournalFolder;
import io.rdmakafka.connect.journal.JournalHeader;
import io.rdmakafka.connect.journal.JournalSummary;
import io.rdmakafka.connect.journal.ReplayRequest;
import io.rdmakafka.connect.journal.StoredJournal;
import io.rdmakafka.protocol.Text;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code rdma-kafka journal}. */
@Command(
    name = "journal",
    description = {
      "Finds the plain messages that no task has written to Kafka, shows them, and sends them on.",
      "Run it as the worker's user."
    },
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:Done.",
      "1:A file cannot be read in full, or was not replayed. It is left as it was.",
      "2:The command line is wrong."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class JournalCommand {
  private static final long CHECK_MILLIS = 100;

  /** Which folder. */
  static final class Folder {
    @Option(
        names = "--dir",
        paramLabel = "FOLDER",
        description =
            "The connector's rdma.journal.dir. Default: $RDMA_KAFKA_JOURNAL_DIR, or else"
                + " /var/tmp/kafka-connect-rdma-UID.")
    @Nullable Path path;

    JournalFolder get() {
      return path == null ? JournalFolder.byDefault() : new JournalFolder(path.toAbsolutePath());
    }
  }

  private interface Action {
    /** Tells whether all went well. */
    boolean run() throws IOException, InterruptedException;
  }

  @Spec CommandSpec spec;

  @Command(
      description = "Lists a folder's journals, and the files of payloads that were set aside.")
  int list(@Mixin Folder folder) throws InterruptedException {
    return exitCodeOf(
        () -> {
          List<JournalSummary> summaries = JournalSummary.allIn(folder.get());
          if (summaries.isEmpty()) {
            print(
                "There is no journal in %s. If the worker runs as another user or has another folder, give --dir."
                    .formatted(folder.get().path()));
          }
          for (JournalSummary summary : summaries) {
            print(summary.describe());
            JournalHeader header = summary.header();
            if (header != null && summary.needsAttention()) {
              print(
                  "  Begun at %s, under these settings:"
                      .formatted(Instant.ofEpochMilli(header.createdMillis())));
              header.settings().forEach((name, value) -> print("    " + name + "=" + value));
              print("  " + summary.advice());
            }
          }
          return summaries.stream().allMatch(summary -> summary.problem() == null);
        });
  }

  @Command(
      description = "Prints a file's messages in order, as JSON Lines with payloads in base64.")
  int dump(@Parameters(paramLabel = "FILE") Path file) throws InterruptedException {
    return exitCodeOf(
        () -> {
          try (StoredJournal journal = StoredJournal.read(requireFile(file))) {
            for (StoredJournal.Place place : journal.places()) {
              spec.commandLine().getOut().println(toJson(journal.entryAt(place)));
            }
            return isWhole(journal);
          }
        });
  }

  @Command(
      sortOptions = false,
      description = {
        "Has a running task on this host write a file's messages to Kafka, and then deletes the"
            + " file.",
        "If the task has moved to another host, copy the file there first."
      })
  int replay(
      @Parameters(paramLabel = "FILE") Path file,
      @Option(
              names = "--port",
              required = true,
              paramLabel = "PORT",
              description = "The task's port: rdma.listen.port, plus the task's number.")
          int port,
      @Mixin Folder folder,
      @Option(
              names = "--as-configured",
              description =
                  "Use that task's topics and payload settings, even where they differ from those"
                      + " that the messages were received under.")
          boolean asConfigured,
      @Option(
              names = "--wait-ms",
              paramLabel = "MS",
              defaultValue = "15000",
              description = "How long to wait for a task to take the file. Default: 15000.")
          long waitMillis)
      throws InterruptedException {
    return exitCodeOf(
        () -> {
          try (StoredJournal journal = StoredJournal.lock(requireFile(file))) {
            try (ReplayRequest request =
                ReplayRequest.make(journal, folder.get(), port, asConfigured)) {
              if (!await(request, waitMillis)) {
                throw new JournalException(
                    "No task on port %d is replaying the file. Check that it runs on this host as this user, that it is neither paused nor failed, and that its journal's folder is %s."
                        .formatted(port, folder.get().path()));
              }
            }
            print(
                "The task has settled all %d messages. Any that it could not read are set aside."
                    .formatted(journal.places().size()));
            if (!isWhole(journal)) {
              return false;
            }
            journal.delete();
            print("Deleted " + file + ". If it was a copy, delete the original too.");
            return true;
          }
        });
  }

  /** It waits for as long as Kafka needs, but only so long while no task has the request. */
  private static boolean await(ReplayRequest request, long waitMillis)
      throws IOException, InterruptedException {
    long untakenSince = System.nanoTime();
    while (!request.isDone()) {
      if (request.isTaken()) {
        untakenSince = System.nanoTime();
      } else if (System.nanoTime() - untakenSince > TimeUnit.MILLISECONDS.toNanos(waitMillis)) {
        return false;
      }
      Thread.sleep(CHECK_MILLIS);
    }
    return true;
  }

  private boolean isWhole(StoredJournal journal) {
    if (journal.tornEntries() > 0) {
      complain(
          "%s also has %d torn messages, which cannot be read. It was cut short or changed, or its host lost power."
              .formatted(journal.path(), journal.tornEntries()));
    }
    return journal.tornEntries() == 0;
  }

  private static Path requireFile(Path file) throws JournalException {
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw new JournalException(
          "Cannot read " + file + ": it is missing, no ordinary file, or not yours to read.");
    }
    return file;
  }

  private static ObjectNode toJson(JournalEntry entry) {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put(
                "id",
                JournalEntry.idOf(entry.receivedMicros(), entry.sequence(), entry.firstByte()))
            .put("connection", entry.connection())
            .put("receive_time_us", entry.receivedMicros());
    entry
        .immediate()
        .ifPresent(bits -> json.put("immediate", new BigInteger(Long.toUnsignedString(bits))));
    if (!entry.reason().isEmpty()) {
      json.put("reason", entry.reason());
    }
    byte[] payload = new byte[entry.payload().limit()];
    entry.payload().get(0, payload);
    return json.put("payload", payload);
  }

  private int exitCodeOf(Action action) throws InterruptedException {
    try {
      return action.run() ? ExitCode.OK : ExitCode.SOFTWARE;
    } catch (IOException e) {
      complain(JournalException.describe(e));
      return ExitCode.SOFTWARE;
    } finally {
      spec.commandLine().getOut().flush();
    }
  }

  private void print(String line) {
    spec.commandLine().getOut().println(Text.printable(line));
  }

  private void complain(String line) {
    spec.commandLine().getErr().println(Text.printable(line));
    spec.commandLine().getErr().flush();
  }
}
