package io.rdmakafka.cli;

import io.rdmakafka.cli.doctor.Finding;
import io.rdmakafka.cli.doctor.HostSurvey;
import io.rdmakafka.cli.selftest.SelfTest;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.HostAndPort;
import io.rdmakafka.transport.TransportKind;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "selftest",
    sortOptions = false,
    customSynopsis = "rdma-kafka selftest [--listen | --to HOST:PORT] [OPTIONS]",
    description = {
      "Runs the transport and real streams on a card, and prints a report to paste into a bug"
          + " report. It needs no Kafka and no worker.",
      "Alone, it plays both ends on this host. For two hosts, run --listen on the worker's, and"
          + " then --to on the sender's."
    },
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {"0:Nothing failed.", "1:A check failed.", "2:The command line is wrong."})
final class SelfTestCommand implements Callable<Integer> {
  private static final int DEFAULT_PORT = 7470;
  private static final int MOST_SECONDS = 3600;

  @Option(names = "--listen", description = "Be the receiving end, for one run.")
  boolean listen;

  @Option(
      names = "--to",
      paramLabel = "HOST:PORT",
      description = "Be the sending end, to where --listen says that it waits.")
  @Nullable HostAndPort target;

  @Option(
      names = "--address",
      paramLabel = "IP",
      description = "The receiving end's address, and so its card. Default: the only usable one.")
  @Nullable InetAddress address;

  @Option(
      names = "--from",
      paramLabel = "IP",
      description =
          "The sending end's address. Default: the route's, or on one host the receiving end's.")
  @Nullable InetAddress from;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "With --listen, the TCP port over which the ends keep in step. Default: 7470.")
  @Nullable Integer port;

  @Option(names = "--transport", paramLabel = "verbs|fabric", description = "Default: verbs.")
  TransportKind transport = TransportKind.VERBS;

  @Mixin TrafficClassOption trafficClass = new TrafficClassOption();

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "How long one check may take. Default: 30.")
  int timeout = 30;

  @Option(names = "--json", description = "Print one JSON object, for scripts.")
  boolean json;

  @Spec
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  CommandSpec spec;

  @Override
  public Integer call() throws InterruptedException {
    try {
      Usage.require(
          !listen || (target == null && from == null),
          "--listen goes with neither --to nor --from.");
      Usage.require(target == null || address == null, "With --to, the local address is --from.");
      trafficClass.check();
      Usage.require(port == null || listen, "--port needs --listen.");
      Usage.require(port == null || (port >= 0 && port <= 65535), "--port is from 0 to 65535.");
      Usage.require(timeout >= 5 && timeout <= MOST_SECONDS, "--timeout is from 5 to 3600.");
      Usage.require(
          Stream.of(address, from).noneMatch(ip -> ip != null && ip.isAnyLocalAddress()),
          "An address must be that of one card, and not a wildcard.");
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), e.getMessage());
    }
    DoctorReport report = new DoctorReport(spec.commandLine().getOut(), json);
    try {
      run(report::add);
    } catch (IOException e) {
      report.add(Finding.failure(Finding.Check.HOST, "", String.valueOf(e.getMessage())));
    }
    return report.conclude(
            "Nothing failed on %s.".formatted(transport),
            "Something FAILED on %s. If its cause is not on your side, please report all of this output."
                .formatted(transport))
        ? ExitCode.OK
        : ExitCode.SOFTWARE;
  }

  private void run(Consumer<Finding> report) throws IOException, InterruptedException {
    SelfTest test = new SelfTest(transport, trafficClass.value, Duration.ofSeconds(timeout));
    if (target != null) {
      InetSocketAddress receiver = target.resolve();
      test.send(from != null ? from : Addresses.localAddressFor(receiver), receiver, report);
      return;
    }
    InetAddress local = address;
    if (local == null) {
      local =
          transport == TransportKind.FABRIC && !listen
              ? InetAddress.getLoopbackAddress()
              : HostSurvey.onlyAddress(transport, report).orElse(null);
    }
    if (local != null && listen) {
      InetSocketAddress at =
          new InetSocketAddress(local, Objects.requireNonNullElse(port, DEFAULT_PORT));
      test.listen(at, this::announce, report);
    } else if (local != null) {
      test.runBothEnds(local, Objects.requireNonNullElse(from, local), report);
    }
  }

  private void announce(InetSocketAddress at) {
    PrintWriter err = spec.commandLine().getErr();
    err.printf(
        "Waiting. On the other host, run: rdma-kafka selftest --transport %s --to %s%s%n",
        transport,
        Addresses.format(at),
        trafficClass.value == 0 ? "" : " --traffic-class " + trafficClass.value);
    err.flush();
  }
}
