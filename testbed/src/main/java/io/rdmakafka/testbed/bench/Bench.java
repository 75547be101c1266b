package io.rdmakafka.testbed.bench;

import io.rdmakafka.testbed.Guest;
import io.rdmakafka.testbed.Machine;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.Testbed;
import io.rdmakafka.transport.TransportKind;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.kafka.connect.converters.ByteArrayConverter;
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
  private static final String WORKER_FILE = "worker-distributed.properties";
  private static final long ROOM_FOR_LOGS = 6L << 30;

  @Mixin HostOptions hosts = new HostOptions();

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "MEASURE",
      description = "Some of: ${COMPLETION-CANDIDATES}.")
  Set<Measure> measures = EnumSet.noneOf(Measure.class);

  @Option(
      names = "--sizes",
      split = ",",
      paramLabel = "SIZE",
      description =
          "Record sizes, such as 100,1KiB,mixed, for the measures streams, plain, delay, java, c,"
              + " journal and transactions.")
  List<String> sizeNames = new ArrayList<>();

  @Option(
      names = "--collector",
      paramLabel = "NAME",
      description =
          "The worker's garbage collector: g1, as in Kafka's scripts and by default, or parallel.")
  Workers.Collector collector = Workers.Collector.G1;

  @Option(
      names = "--length",
      paramLabel = "FACTOR",
      description = "Multiplies the number of records in a run. Default: 1.")
  double length = 1;

  @Option(
      names = "--write-docs",
      description =
          "Write the tables and charts into docs/performance.md, docs/sizing.md and README.md.")
  boolean writeDocs;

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
    String origin =
        "Measured at %s, in %d round%s%s, on %d cores."
            .formatted(
                Docs.build(Project.ROOT),
                roundCount,
                roundCount == 1 ? "" : "s",
                length == 1 ? "" : " of " + length + " times the usual length",
                Runtime.getRuntime().availableProcessors());
    String conditions = "%s %s; collector %s.".formatted(origin, hosts, collector);
    System.out.println(conditions);
    System.out.println("CPU times are in ns a record, and k marks time in the kernel.");
    Report report =
        new Report(Files.createDirectories(out).resolve(hosts.name() + ".json"), conditions);
    Docs docs = new Docs(Project.ROOT, origin);
    Rounds rounds = new Rounds(roundCount, report);
    Set<Measure> done = EnumSet.noneOf(Measure.class);
    Duration delay = chosen().contains(Measure.DELAY) ? Throughput.DELAY : Duration.ZERO;
    try (Testbed testbed = hosts.open(inMemory ? Path.of("/dev/shm") : Testbed.TEMPORARY, delay)) {
      Site site = hosts.site(testbed);
      Workers workers = new Workers(testbed, site, length);
      for (Measure measure : chosen()) {
        long start = System.nanoTime();
        int known = report.tables().size();
        try {
          measure(measure, testbed, site, workers, rounds, report);
          report.save();
          for (Table table : report.tables().subList(known, report.tables().size())) {
            if (!table.name().equals(Throughput.HEADLINE)) {
              publish(table, docs);
            }
          }
          done.add(measure);
          if (measure == Measure.STREAMS && writeDocs) {
            publish(machine(report, inMemory), docs);
          }
          // The README's table has rows of both measures.
          if (measure == Measure.PLAIN && done.contains(Measure.STREAMS)) {
            publish(report.table(Throughput.HEADLINE, ""), docs);
          }
        } catch (IOException | RuntimeException e) {
          System.err.printf("%nThe measure `%s` FAILED: %s%n", measure, e);
          workers.stopAll(); // One may still run the failed connector.
          rounds.forgetWarmUps();
        }
        System.out.printf("%n`%s` took %.0f s.%n", measure, (System.nanoTime() - start) / 1e9);
      }
    }
    System.out.printf("%nThe results and the charts are in %s.%n", out);
    Set<Measure> failed = chosen();
    failed.removeAll(done);
    if (!failed.isEmpty()) {
      System.err.println("These measures failed: " + failed + ". See above for why.");
    }
    return failed.isEmpty() ? 0 : CommandLine.ExitCode.SOFTWARE;
  }

  private @Nullable String mistake() {
    if (roundCount < 1) {
      return "--rounds takes 1 or more.";
    }
    if (!(length >= 0.01 && length <= 100)) {
      return "--length takes a factor from 0.01 to 100.";
    }
    if (writeDocs
        && !(hosts.areDefault() && sizeNames.isEmpty() && collector == Workers.Collector.G1)) {
      return "The docs describe the default hosts, sizes and collector. Leave out those options, or"
          + " --write-docs.";
    }
    if (measures.contains(Measure.DELAY) && hosts.softRoce) {
      return "The measure `delay` needs the worker on this host. Leave out --soft-roce.";
    }
    try {
      chosen().forEach(this::sizes);
    } catch (IllegalArgumentException e) {
      return e.getMessage();
    }
    return hosts.mistake();
  }

  private void measure(
      Measure measure, Testbed testbed, Site site, Workers workers, Rounds rounds, Report report)
      throws IOException, InterruptedException {
    if (measure == Measure.TRANSPORT) {
      workers.stopAll();
      Site verbs =
          site.transport() == TransportKind.VERBS ? site : Site.softRoce(testbed.bootGuest());
      Machine receiver = verbs.machine() instanceof Guest ? verbs.machine() : testbed.host();
      new TransportRate(verbs, receiver, rounds, report, length).compare();
      return;
    }
    LoadRunner runner =
        switch (measure) {
          case OFFSETS -> workers.get("worker-offset-commit.properties", collector);
          // Kafka's options rule out the full collection that shows the live heap.
          case SCALE, SOAK -> workers.get(WORKER_FILE, Workers.Collector.PARALLEL);
          default -> workers.get(WORKER_FILE, collector);
        };
    Throughput throughput = new Throughput(runner, rounds, report, testbed.folder());
    Features features = new Features(runner, rounds, report, testbed.folder());
    switch (measure) {
      case STREAMS -> throughput.streams(sizes(measure));
      case PLAIN -> throughput.plain(sizes(measure));
      case DELAY -> throughput.delayed(sizes(measure));
      case JAVA -> new Direct(runner, rounds, report).java(sizes(measure));
      case C -> new Direct(runner, rounds, report).c(sizes(measure));
      case JOURNAL -> features.journal(sizes(measure));
      case LATENCY -> new Latency(runner, rounds, report).compare();
      case TRANSACTIONS -> {
        LoadRunner other = workers.get("worker-exactly-once.properties", collector);
        features.exactlyOnce(other, sizes(measure));
        workers.stop(other);
      }
      case PYTHON -> new PythonSender(runner, rounds, report, testbed.folder()).compare();
      case UDP -> new UdpRate(runner, rounds, report).compare();
      case FORMATS -> features.formats();
      case IDLE -> new Idle(runner, report).measure();
      case OFFSETS -> {
        features.offsetCommit();
        workers.stop(runner);
      }
      case SCALE -> {
        rounds.forgetWarmUps();
        new Scale(runner, rounds, report).tenTimes();
      }
      case SOAK -> new Scale(runner, rounds, report).soak();
      case TRANSPORT -> throw new AssertionError(measure);
    }
  }

  private void publish(Table table, Docs docs) throws IOException, InterruptedException {
    System.out.printf("%n%s", table.markdown());
    Chart.draw(table, out);
    if (writeDocs) {
      docs.write(table);
    }
  }

  private static Table machine(Report report, boolean logInMemory) throws IOException {
    String processor =
        Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
            .filter(line -> line.startsWith("model name"))
            .map(line -> line.substring(line.indexOf(':') + 1).strip())
            .findFirst()
            .orElse(System.getProperty("os.arch"));
    Table table =
        report.table("machine", "Processor | Linux | Java | Kafka | Broker's log | Journal");
    table.add(
        processor,
        System.getProperty("os.version"),
        "" + Runtime.version().feature(),
        new ByteArrayConverter().version(),
        logInMemory ? "In memory" : "On disk",
        "On " + Files.getFileStore(Workers.JOURNALS).type());
    return table;
  }

  private List<Integer> sizes(Measure measure) {
    return measure.sizes(sizeNames.stream().map(Sizes::parse).toList());
  }

  /** Without --only: all that these hosts can run, or with --sizes all of those that take sizes. */
  private Set<Measure> chosen() {
    if (!measures.isEmpty()) {
      return EnumSet.copyOf(measures);
    }
    Set<Measure> chosen = EnumSet.allOf(Measure.class);
    chosen.removeIf(measure -> !sizeNames.isEmpty() && !measure.takesSizes());
    if (hosts.softRoce) {
      chosen.remove(Measure.DELAY);
    }
    if (hosts.transport() != TransportKind.VERBS && !writeDocs) {
      chosen.remove(Measure.TRANSPORT);
    }
    return chosen;
  }
}
