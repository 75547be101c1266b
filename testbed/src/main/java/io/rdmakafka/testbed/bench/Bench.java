package io.rdmakafka.testbed.bench;

import io.rdmakafka.testbed.JvmMetrics;
import io.rdmakafka.testbed.Machine;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.Testbed;
import io.rdmakafka.testbed.Worker;
import io.rdmakafka.transport.TransportKind;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The benchmark's command line. */
@Command(
    name = "scripts/bench",
    sortOptions = false,
    description =
        "Measures the connector in a real worker, each figure beside a baseline. Every record is"
            + " read back from Kafka, and a wrong or missing one fails the run. A missed target"
            + " does not. See docs/performance.md.")
public final class Bench implements Callable<Integer> {
  enum Measure {
    STREAMS,
    PLAIN,
    UDP,
    JOURNAL,
    FORMATS,
    COMMAND,
    TRANSACTIONS,
    JAVA,
    C,
    PYTHON,
    LATENCY,
    TRANSPORT,
    WORKER,
    SCALE,
    SOAK,
    IDLE,
    OFFSETS
  }

  private static final long ROOM_FOR_LOGS = 6L << 30;

  @Mixin HostOptions hosts = new HostOptions();

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "MEASURE",
      description =
          "Some of: streams, plain, udp, journal, formats, command, transactions, java, c, python,"
              + " latency, transport, worker, scale, soak, idle, offsets.")
  Set<Measure> measures = EnumSet.noneOf(Measure.class);

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "Measured rounds, after the warm-up. Default: ${DEFAULT-VALUE}.")
  int roundCount = 3;

  @Option(
      names = "--out",
      paramLabel = "FOLDER",
      description = "Where to write the JSON and the charts. Default: testbed/target/bench.")
  Path out = Project.ROOT.resolve("testbed/target/bench");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    Locale.setDefault(Locale.ROOT);
    System.exit(
        new CommandLine(new Bench())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExecutionExceptionHandler(
                (e, line, parsed) -> {
                  System.err.println(e instanceof IOException ? e.getMessage() : e);
                  return CommandLine.ExitCode.SOFTWARE;
                })
            .execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    String mistake = mistake();
    if (mistake != null) {
      System.err.println(mistake);
      return CommandLine.ExitCode.USAGE;
    }
    boolean inMemory = new File("/dev/shm").getUsableSpace() > ROOM_FOR_LOGS;
    Report report =
        new Report(
            out,
            hosts.name(),
            "%s; %d cores; Java %s; one broker and partition, with the log %s; %d rounds."
                .formatted(
                    hosts,
                    Runtime.getRuntime().availableProcessors(),
                    Runtime.version().feature(),
                    inMemory ? "in memory" : "on disk",
                    roundCount));
    try (Testbed testbed = hosts.open(inMemory ? Path.of("/dev/shm") : Testbed.TEMPORARY)) {
      measure(testbed, hosts.site(testbed), new Rounds(roundCount, report));
    }
    report.finish();
    return 0;
  }

  private @Nullable String mistake() {
    if (roundCount < 1) {
      return "--rounds takes 1 or more.";
    }
    return measures.contains(Measure.TRANSPORT) && hosts.transport() != TransportKind.VERBS
        ? "The measure `transport` needs verbs. Add --soft-roce or --address."
        : hosts.mistake();
  }

  private void measure(Testbed testbed, Site site, Rounds rounds)
      throws IOException, InterruptedException {
    LoadRunner runner = startWorker(testbed, site, "worker-distributed.properties");
    Rates rates = new Rates(runner, rounds, testbed.folder());
    rates.warmUp();
    try (JvmMetrics jvm = runner.worker().jvmMetrics()) {
      for (Measure measure : chosen()) {
        switch (measure) {
          case STREAMS -> rates.streams();
          case PLAIN -> rates.plain();
          case UDP -> new UdpRate(runner, rounds, jvm).compare(rates);
          case JOURNAL -> rates.journal();
          case FORMATS -> rates.formats();
          case COMMAND -> rates.command();
          case TRANSACTIONS -> {
            LoadRunner other = startWorker(testbed, site, "worker-exactly-once.properties");
            rates.exactlyOnce(other);
            other.worker().program().kill();
          }
          case JAVA -> new JavaSender(runner, rounds).cost();
          case C -> new CSender(runner, rounds).cost();
          case PYTHON -> new PythonSender(runner, rounds, testbed.folder()).compare();
          case LATENCY -> new JavaSender(runner, rounds).latency();
          case TRANSPORT -> new TransportRate(site, runner.machine(), rounds).compare();
          case WORKER -> new WorkerCost(runner, rounds, jvm).underLoad();
          case SCALE -> new Scale(runner, rounds, jvm).tenTimes();
          case SOAK -> new Scale(runner, rounds, jvm).soak();
          case IDLE -> new WorkerCost(runner, rounds, jvm).idle();
          case OFFSETS ->
              rates.offsetCommit(startWorker(testbed, site, "worker-offset-commit.properties"));
        }
      }
    }
  }

  private Set<Measure> chosen() {
    Set<Measure> chosen =
        measures.isEmpty() ? EnumSet.allOf(Measure.class) : EnumSet.copyOf(measures);
    if (hosts.transport() != TransportKind.VERBS) {
      chosen.remove(Measure.TRANSPORT);
    }
    return chosen;
  }

  private LoadRunner startWorker(Testbed testbed, Site site, String file)
      throws IOException, InterruptedException {
    Machine machine = hosts.softRoce ? site.machine() : testbed.host();
    List<String> residentHeap = List.of("env", "JDK_JAVA_OPTIONS=-XX:+AlwaysPreTouch");
    Worker.Launch launch = new Worker.Launch(file, Map.of(), true, residentHeap);
    return new LoadRunner(testbed.broker(), site, machine, testbed.startWorker(machine, launch));
  }
}
