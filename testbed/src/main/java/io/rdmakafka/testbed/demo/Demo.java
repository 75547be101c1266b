package io.rdmakafka.testbed.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rdmakafka.testbed.Guest;
import io.rdmakafka.testbed.Ports;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.Testbed;
import io.rdmakafka.testbed.Topic;
import io.rdmakafka.testbed.Worker;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Sends a file through a real worker into a real broker, and shows what arrived. */
@Command(
    name = "scripts/demo",
    sortOptions = false,
    description =
        "Starts Kafka and a Connect worker with the plugin, sends a file's lines over RDMA, reads"
            + " them back from Kafka, and cleans up.")
public final class Demo implements Callable<Integer> {
  private static final String UDP_PORTS = "rdma.udp.ports";
  private static final int SAMPLE_LINES = 20_000;

  /** Enough to outlast the moment that a kill takes. */
  private static final int LONG_SAMPLE_LINES = 1_000_000;

  private static volatile boolean exiting;

  @Option(names = "--soft-roce", description = "Use verbs on Soft-RoCE, in an emulated machine.")
  boolean softRoce;

  @Option(
      names = "--kill-worker",
      description =
          "Kill an exactly-once worker in mid-run, start it again, and check that nothing was"
              + " lost.")
  boolean killWorker;

  @Option(
      names = "--restart-task",
      description =
          "Send as a plain sender, which cannot reconnect or replay. Restart the task in mid-run,"
              + " and check that nothing was lost.")
  boolean restartTask;

  @Option(
      names = "--udp",
      description = "Send a sample as plain UDP, with `nc -u` and config/udp.json.")
  boolean udp;

  @Option(names = "--keep", description = "Stay up for your own senders, until Ctrl-C.")
  boolean keep;

  @Option(
      names = "--config",
      paramLabel = "JSON",
      description =
          "The connector's config. Its transport, address and port are replaced. Default:"
              + " config/verbs.json or config/fabric.json.")
  @Nullable Path configFile;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Parameters(arity = "0..1", paramLabel = "FILE", description = "What to send. Default: a sample.")
  @Nullable Path file;

  public static void main(String[] args) {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> exiting = true));
    System.exit(new CommandLine(new Demo()).setExpandAtFiles(false).execute(args));
  }

  @Override
  public Integer call() throws InterruptedException {
    try {
      if (killWorker && restartTask) {
        throw new IOException("Give --kill-worker or --restart-task, but not both.");
      }
      if (udp && (killWorker || restartTask || file != null)) {
        throw new IOException(
            "--udp sends a sample, and takes no FILE, --kill-worker or --restart-task. To send your"
                + " own data, add --keep.");
      }
      requireReadable(file);
      requireReadable(configFile);
      System.out.println("Starting a Kafka broker.");
      try (Testbed testbed = new Testbed()) {
        run(testbed);
      }
      System.out.println("Stopped everything, and removed its files.");
      return 0;
    } catch (IOException e) {
      if (!exiting) { // After Ctrl-C, failures come from our own cleaning up.
        System.err.println(e.getMessage());
      }
      return 1;
    }
  }

  private void run(Testbed testbed) throws IOException, InterruptedException {
    Site site = SiteChoice.choose(testbed, softRoce);
    Path source =
        configFile != null
            ? configFile
            : Project.config((udp ? "udp" : site.transport()) + ".json");
    String topicName = Project.connectorConfig(source).getOrDefault("topic", "rdma");
    int port = Ports.claim(1);
    Map<String, String> config = site.connectorConfig(source, topicName, port);
    if (killWorker) {
      Crash.prepare(config);
    } else if (restartTask) {
      Restart.prepare(config);
    }
    if (udp) {
      config.put(UDP_PORTS, Integer.toString(port));
    } else if (config.containsKey(UDP_PORTS)) {
      throw new IOException(source + " takes UDP. Add --udp.");
    }
    String workerFile = workerFileFor(config);

    System.out.printf(
        "Starting a Connect worker from config/%s%s.%n",
        workerFile, softRoce ? ", which takes about a minute under emulation" : "");
    Worker worker = testbed.startWorker(site.machine(), new Worker.Launch(workerFile, false));
    try (Topic topic = testbed.broker().createTopicFor(topicName, config)) {
      System.out.printf(
          "Posting %s, to listen on %s:%d.%n", source.getFileName(), site.receiverIp(), port);
      worker.api().start("rdma", config);

      String sendCommand =
          udp
              ? passDatagrams(site, port, topic)
              : passLines(testbed, site, worker, port, topic, config.get("rdma.secret"));
      if (keep) {
        System.out.printf(
            "%nUp until Ctrl-C. New records are shown here.%n  Kafka: %s, topic %s%n  Connect: %s%n"
                + "  Worker's log: %s%n  Send with: echo hello | %s%n",
            testbed.broker().address(),
            topicName,
            worker.api().url(),
            worker.program().logFile(),
            sendCommand);
        if (site.machine() instanceof Guest guest) {
          System.out.println("Senders must run in the guest. Each line typed here runs there.");
          runTypedCommands(guest);
        }
        new Display().follow(topic);
      }
    }
  }

  /** Sends, and shows what arrived. Returns the command for sending more, as the next does. */
  private static String passDatagrams(Site site, int port, Topic topic)
      throws IOException, InterruptedException {
    Netcat netcat = new Netcat(site, port);
    new Display().showArrival(topic, netcat.sendSample(), record -> {});
    return netcat.command();
  }

  private String passLines(
      Testbed testbed, Site site, Worker worker, int port, Topic topic, @Nullable String secret)
      throws IOException, InterruptedException {
    List<String> send =
        new ArrayList<>(
            restartTask ? List.of("send", "--plain") : List.of("send", "--stream", "demo"));
    send.addAll(site.senderOptions(port));
    Program sender = startSender(testbed, site, send, secret);
    if (killWorker) {
      Crash.strike(worker, sender, topic);
    } else if (restartTask) {
      Restart.strike(worker, sender, topic);
    }
    long count = awaitReport(sender);
    Display display = new Display();
    if (restartTask) {
      Restart.check(topic, count, display);
    } else {
      display.showArrival(topic, count, killWorker ? Crash.check() : record -> {});
    }
    if (killWorker) {
      System.out.println("Nothing was lost: each record is there once, and in order.");
    }

    return "java -jar %s %s".formatted(Project.CLI_JAR, String.join(" ", send));
  }

  private String workerFileFor(Map<String, String> config) {
    if (killWorker || "required".equalsIgnoreCase(config.get("exactly.once.support"))) {
      return "worker-exactly-once.properties";
    }
    return "offset-commit".equalsIgnoreCase(config.get("rdma.repost.on"))
        ? "worker-offset-commit.properties"
        : "worker-distributed.properties";
  }

  private Program startSender(
      Testbed testbed, Site site, List<String> send, @Nullable String secret) throws IOException {
    // A copy in the testbed's folder, since the guest cannot see every file, nor the sender a pipe.
    Path input = testbed.folder().resolve(file == null ? "sample.txt" : "input");
    if (file == null) {
      Files.write(
          input,
          IntStream.rangeClosed(1, sampleLines())
              .mapToObj(i -> "{\"shot\": %d, \"channel\": %d}".formatted(i, i % 8))
              .toList());
    } else {
      try (var in = Files.newInputStream(file)) {
        Files.copy(in, input);
      }
    }
    System.out.printf(
        "Sending %s with `rdma-kafka %s`.%n%n",
        file == null ? "a sample" : file, String.join(" ", send));
    List<String> arguments = new ArrayList<>(send);
    if (secret != null) {
      arguments.add(
          "--secret-file=" + Files.writeString(testbed.folder().resolve("secret"), secret));
    }
    arguments.add(input.toString());
    return site.machine().startCli(arguments);
  }

  private int sampleLines() {
    if (restartTask) {
      return softRoce ? SAMPLE_LINES : 10 * SAMPLE_LINES;
    }
    return killWorker ? LONG_SAMPLE_LINES / (softRoce ? 10 : 1) : SAMPLE_LINES;
  }

  /** Returns how many records the sender knows Kafka to have, or a plain one the connector. */
  private static long awaitReport(Program sender) throws IOException, InterruptedException {
    String report = sender.awaitSuccess();
    Matcher sent =
        Pattern.compile("(?:Kafka committed|Sent) (\\d+) (?:of|message)").matcher(report);
    if (!sent.find()) {
      throw new IOException("The sender's report cannot be read: " + report);
    }
    System.out.println(report);
    return Long.parseLong(sent.group(1));
  }

  private static void runTypedCommands(Guest guest) {
    Thread console =
        new Thread(
            () -> {
              BufferedReader typed = new BufferedReader(new InputStreamReader(System.in, UTF_8));
              try {
                for (String line; (line = typed.readLine()) != null; ) {
                  Program program = guest.start("typed", List.of("bash", "-c", line));
                  program.awaitEnd();
                  System.out.print(program.output());
                }
              } catch (IOException | InterruptedException e) {
                System.err.println("No more commands can be run. " + e.getMessage());
              }
            });
    console.setDaemon(true);
    console.start();
  }

  private static void requireReadable(@Nullable Path path) throws IOException {
    if (path != null && (!Files.isReadable(path) || Files.isDirectory(path))) {
      throw new IOException(
          "Cannot read " + path + ": it is missing, a folder, or not yours to read.");
    }
  }
}
