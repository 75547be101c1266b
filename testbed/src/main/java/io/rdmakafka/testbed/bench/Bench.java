package io.rdmakafka.testbed.bench;

import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.Testbed;
import io.rdmakafka.testbed.Worker;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The benchmark's command line. */
@Command(
    name = "scripts/bench",
    sortOptions = false,
    description =
        "Measures the connector in a real worker. Every record is read back from Kafka and"
            + " checked.")
public final class Bench implements Callable<Integer> {
  enum Measure {
    IDLE,
    CEILING,
    STREAMS,
    COMMAND,
    C,
    FORMATS,
    SOAK,
    OFFSETS
  }

  private static final long ROOM_FOR_LOGS = 6L << 30;

  @Option(
      names = "--soft-roce",
      description = "Use verbs in the guest. Without it, fabric on loopback.")
  boolean softRoce;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "MEASURE",
      description =
          "Some of: idle, ceiling, streams, command, c for the C library, formats, soak, and"
              + " offsets for config/offset-commit.json.")
  Set<Measure> measures = EnumSet.allOf(Measure.class);

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description =
          "Measured rounds against the ceiling, after the warm-up. Default: ${DEFAULT-VALUE}.")
  int rounds = 5;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Bench()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (rounds < 1) {
      System.err.println("--rounds takes 1 or more.");
      return CommandLine.ExitCode.USAGE;
    }
    Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
    Path data =
        new File("/dev/shm").getUsableSpace() > ROOM_FOR_LOGS ? Path.of("/dev/shm") : temporary;
    System.out.printf(
        "%s; %d cores, shared by broker, worker and sender; the broker's log is in %s.%n",
        softRoce ? "verbs on Soft-RoCE, in an emulated machine" : "fabric on loopback",
        Runtime.getRuntime().availableProcessors(),
        data);
    try (Testbed testbed = new Testbed(temporary, false, data)) {
      Site site = softRoce ? Site.softRoce(testbed.bootGuest()) : Site.fabric(testbed.host());
      measure(
          testbed,
          site,
          "worker-distributed.properties",
          EnumSet.complementOf(EnumSet.of(Measure.OFFSETS)));
      measure(testbed, site, "worker-offset-commit.properties", EnumSet.of(Measure.OFFSETS));
    }
    return 0;
  }

  private void measure(Testbed testbed, Site site, String workerFile, Set<Measure> possible)
      throws IOException, InterruptedException {
    possible.retainAll(measures);
    if (possible.isEmpty()) {
      return;
    }
    Worker worker = testbed.startWorker(site.machine(), new Worker.Launch(workerFile, true));
    Rig rig = new Rig(testbed.broker(), site, worker);
    Measurements measurements = new Measurements(rig, softRoce);
    for (Measure measure : possible) {
      switch (measure) {
        case IDLE -> measurements.idle();
        case CEILING -> measurements.againstCeiling(rounds);
        case STREAMS -> measurements.streams(rounds);
        case COMMAND -> measurements.command(rounds, testbed.folder());
        case C -> new SenderCost(rig, softRoce).compare(rounds);
        case FORMATS -> measurements.formats(rounds, testbed.folder());
        case SOAK -> measurements.soak();
        case OFFSETS -> measurements.offsetCommit();
      }
    }
    worker.program().kill();
  }
}
