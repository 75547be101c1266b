package io.rdmakafka.testbed.bench;

import io.rdmakafka.testbed.Host;
import io.rdmakafka.testbed.Machine;
import io.rdmakafka.testbed.Remote;
import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.Testbed;
import io.rdmakafka.transport.TransportKind;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where the benchmark's worker and senders run, and what joins them. */
final class HostOptions {
  @Option(names = "--soft-roce", description = "Use verbs in an emulated machine.")
  boolean softRoce;

  @Option(
      names = "--address",
      paramLabel = "IP",
      description = "Use verbs on the card that has this address. By default, fabric on loopback.")
  @Nullable String address;

  @Option(
      names = "--ssh",
      paramLabel = "ARGUMENTS",
      description =
          "Run the senders on another host, reached with these arguments to ssh, such as me@lab2."
              + " The broker then listens on --address too, with no password.")
  @Nullable String ssh;

  @Option(
      names = "--from",
      paramLabel = "IP",
      description = "The address of the senders' card. By default, the same as --address.")
  @Nullable String from;

  @Option(
      names = "--transport",
      paramLabel = "NAME",
      description = "With --address: verbs, the default, or fabric.")
  @Nullable TransportKind transport;

  /** Says what is wrong with the options, if anything. */
  @Nullable String mistake() {
    if (address == null && (ssh != null || from != null || transport != null)) {
      return "--ssh, --from and --transport need --address, which the worker listens on.";
    }
    if (address != null && softRoce) {
      return "--soft-roce has its own addresses. Leave it out, or leave out --address.";
    }
    return ssh != null && from == null ? "--ssh needs --from, the other host's address." : null;
  }

  boolean areDefault() {
    return !softRoce && address == null;
  }

  TransportKind transport() {
    if (transport != null) {
      return transport;
    }
    return softRoce || address != null ? TransportKind.VERBS : TransportKind.FABRIC;
  }

  Testbed open(Path data, Duration delay) throws IOException, InterruptedException {
    String ip = ssh == null ? null : address;
    return new Testbed(
        Testbed.TEMPORARY,
        false,
        data,
        ip == null ? null : folder -> Host.openTo(ip, folder),
        delay);
  }

  Site site(Testbed testbed) throws IOException, InterruptedException {
    if (address == null) {
      return softRoce ? Site.softRoce(testbed.bootGuest()) : Site.fabric(testbed.host());
    }
    String arguments = ssh;
    Machine senders =
        arguments == null
            ? testbed.host()
            : testbed.add(folder -> Remote.reach(List.of(arguments.strip().split(" +")), folder));
    return new Site(senders, transport(), address, from != null ? from : address);
  }

  /** For the results' files. */
  String name() {
    return softRoce ? "soft-roce" : transport().toString();
  }

  @Override
  public String toString() {
    return softRoce
        ? "verbs on Soft-RoCE, in an emulated machine"
        : transport() + (ssh == null ? " within one host" : " between two hosts");
  }
}
