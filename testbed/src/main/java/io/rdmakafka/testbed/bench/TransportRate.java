package io.rdmakafka.testbed.bench;

import static io.rdmakafka.testbed.bench.Sizes.LARGE;

import io.rdmakafka.testbed.Guest;
import io.rdmakafka.testbed.Machine;
import io.rdmakafka.testbed.Ports;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.load.BareTransport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The transport with no Kafka behind it, beside perftest's {@code ib_send_bw}. Verbs only. */
record TransportRate(Site site, Machine receiver, Rounds rounds, Report report, double length) {
  private static final int MAX_ATTEMPTS = 20;

  // What we do too. Where cores are few, each may make it faster or slower.
  private static final String SLEEPING = "--events";
  private static final String CHAINED_SENDS = "--post_list=16";
  private static final String CHAINED_RECEIVES = "--recv_post_list=16";

  void compare() throws IOException, InterruptedException {
    boolean emulated = receiver instanceof Guest;
    compare(LARGE, emulated ? 2_000 : 500_000, Target.atLeast(0.8));
    compare(64, emulated ? 50_000 : 20_000_000, Target.NONE);
  }

  private void compare(int size, long usualCount, Target target)
      throws IOException, InterruptedException {
    // Chained posts need a multiple of their length.
    long count = 16 * (long) Math.ceil(length * usualCount / 16);
    // The best options are found in runs that do not count, so that noise does not add to them.
    List<String> best = List.of();
    double bestRate = 0;
    for (List<String> options :
        List.<List<String>>of(
            List.of(),
            List.of(SLEEPING),
            List.of(CHAINED_SENDS, CHAINED_RECEIVES),
            List.of(SLEEPING, CHAINED_SENDS, CHAINED_RECEIVES))) {
      double rate = perftest(size, count, options);
      if (rate > bestRate) {
        best = options;
        bestRate = rate;
      }
    }
    List<String> chosen = best;
    Series series =
        rounds.run(
            "transport, " + Sizes.name(size),
            new Rounds.Contender(
                "ib_send_bw", "", () -> Sample.of(Metric.RATE, perftest(size, count, chosen))),
            new Rounds.Contender("ours", "", () -> Sample.of(Metric.RATE, ours(size, count))));
    report
        .table(
            "transport", "Message size | Ours, messages a second | `ib_send_bw` | Ratio | Target")
        .add(Sizes.name(size), series.compare("ib_send_bw", "ours", Metric.RATE, target).cells(""));
  }

  private double ours(int size, long count) throws IOException, InterruptedException {
    // Within one machine, ib_send_bw sends from the receiver's own card, whatever it is told.
    String from = site.machine().equals(receiver) ? site.receiverIp() : site.senderIp();
    Site path = new Site(site.machine(), site.transport(), site.receiverIp(), from);
    List<String> arguments = new ArrayList<>(path.senderOptions(Ports.claim(1)));
    arguments.addAll(List.of("--count=" + count, "--size=" + size));
    List<String> listening = new ArrayList<>(arguments);
    listening.add("--receive");
    Program drain = receiver.startMain(BareTransport.class, listening);
    drain.awaitOutput("listening");
    site.machine().startMain(BareTransport.class, arguments).awaitSuccess();
    drain.awaitSuccess();
    return drain.figure("rate");
  }

  /** It reports a rate of 0 when it fails to calibrate its clock, as it often does in the guest. */
  private double perftest(int size, long count, List<String> options)
      throws IOException, InterruptedException {
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      double rate = perftestOnce(size, count, options);
      if (rate > 0) {
        return rate;
      }
    }
    throw new IOException("ib_send_bw could not calibrate its clock. Try on a quieter machine.");
  }

  private double perftestOnce(int size, long count, List<String> options)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of("stdbuf", "-oL", "ib_send_bw", "--rdma_cm"));
    command.addAll(List.of("--CPU-freq", "--size=" + size, "--iters=" + count, "--noPeak"));
    command.add("--port=" + Ports.claim(1));
    command.addAll(options);
    Program server = receiver.start("ib_send_bw", command);
    server.awaitOutput("Waiting for client");
    command.add(site.receiverIp());
    site.machine().start("ib_send_bw", command).awaitSuccess();
    // Its row has the size, the count, two bandwidths, and millions of messages a second.
    return server
        .awaitSuccess()
        .lines()
        .map(line -> line.strip().split("\\s+"))
        .filter(row -> row.length == 5 && row[0].equals("" + size))
        .mapToDouble(row -> Double.parseDouble(row[4]) * 1e6)
        .findFirst()
        .orElseThrow(() -> new IOException("ib_send_bw gave no rate. See " + server.logFile()));
  }
}
