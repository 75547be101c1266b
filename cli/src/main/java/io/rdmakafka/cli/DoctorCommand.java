package io.rdmakafka.cli;

import io.rdmakafka.cli.doctor.HostCheck;
import io.rdmakafka.cli.doctor.RemoteCheck;
import io.rdmakafka.transport.HostAndPort;
import io.rdmakafka.transport.TransportKind;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "doctor",
    sortOptions = false,
    customSynopsis = "rdma-kafka doctor [--config FILE | --to HOST:PORT] [OPTIONS]",
    description = {
      "Checks whether the connector can run on this host, and says how to mend what fails.",
      "Run it as the worker's user, with the worker's limits."
    },
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:The connector can run here. With --to, it accepts a sender.",
      "1:A check failed.",
      "2:The command line is wrong."
    })
final class DoctorCommand implements Callable<Integer> {
  @Option(
      names = "--config",
      paramLabel = "FILE",
      description =
          "The connector's JSON or .properties file. Default: the default pool, on every usable"
              + " address.")
  @Nullable Path config;

  @Option(
      names = "--worker",
      paramLabel = "FILE",
      description = "With --config, the worker's .properties file, which may tune the producer.")
  @Nullable Path worker;

  @Option(
      names = "--to",
      split = ",",
      paramLabel = "HOST:PORT",
      description =
          "Check a running connector instead, as a sender on this host. Writes no record.")
  List<HostAndPort> targets = new ArrayList<>();

  @Option(
      names = "--transport",
      paramLabel = "verbs|fabric",
      description = "Without --config, the connector's rdma.transport. Default: verbs.")
  @Nullable TransportKind transport;

  @Option(
      names = "--from",
      paramLabel = "IP",
      description = "With --to, the local address. Default: the route's.")
  @Nullable InetAddress from;

  @Mixin TrafficClassOption trafficClass = new TrafficClassOption();

  @Option(names = "--secret-file", paramLabel = "FILE", description = SecretSource.HELP)
  @Nullable Path secretFile;

  @Option(names = "--json", description = "Print one JSON object, for scripts.")
  boolean json;

  @Spec
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  CommandSpec spec;

  private final Map<String, String> environment;

  DoctorCommand(Map<String, String> environment) {
    this.environment = environment;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    String secret;
    try {
      Usage.require(
          config == null || (targets.isEmpty() && transport == null),
          "--config goes with neither --to nor --transport.");
      Usage.require(
          !targets.isEmpty() || (from == null && secretFile == null),
          "--from and --secret-file need --to.");
      Usage.require(worker == null || config != null, "--worker needs --config.");
      trafficClass.check();
      secret = SecretSource.find(secretFile, environment);
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), e.getMessage());
    }
    TransportKind kind = Objects.requireNonNullElse(transport, TransportKind.VERBS);
    DoctorReport report = new DoctorReport(spec.commandLine().getOut(), json);
    if (!targets.isEmpty()) {
      new RemoteCheck(targets, kind, from, trafficClass.value, secret).run().forEach(report::add);
    } else if (config != null) {
      HostCheck.check(config, worker, report::add);
    } else {
      HostCheck.check(kind, report::add);
    }
    return report.conclude(
            targets.isEmpty()
                ? "The connector can run here."
                : "The connector can be reached from here.",
            "Mend what FAILED, from the top, and check again.")
        ? ExitCode.OK
        : ExitCode.SOFTWARE;
  }
}
