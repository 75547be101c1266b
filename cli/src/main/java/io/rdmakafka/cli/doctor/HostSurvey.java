package io.rdmakafka.cli.doctor;

import io.rdmakafka.cli.doctor.Finding.Check;
import io.rdmakafka.connect.device.EndpointSpec;
import io.rdmakafka.connect.net.AddressPattern;
import io.rdmakafka.connect.net.LocalAddresses;
import io.rdmakafka.connect.preflight.Preflight;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.InletOptions;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportKind;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a bug report needs to say of a host, and of the card that has one of its addresses. */
public final class HostSurvey {
  private static final Path ROOT = Path.of("/");
  private static final Pattern LIBRARY =
      Pattern.compile("/(lib(?:ibverbs|rdmacm|fabric)\\.so[\\d.]*)$", Pattern.MULTILINE);
  private static final Pattern RDMA_CORE =
      Pattern.compile("libibverbs\\.so\\.1\\.\\d+\\.(\\d+\\.\\d+)");
  private static final Pattern SYSTEM =
      Pattern.compile("^PRETTY_NAME=\"?([^\"\n]+)", Pattern.MULTILINE);

  // Groups of these two ranges stay inside a site.
  private static final String IPV4_GROUP = "239.255.74.71";
  private static final String IPV6_GROUP = "ff15::7471";
  private static final int UDP_PORT = 47471;

  private final TransportKind transport;
  private final InetAddress address;
  private final CardCheck cards;
  private final Optional<CardPort> port;

  public HostSurvey(TransportKind transport, InetAddress address) throws TransportException {
    this.transport = transport;
    this.address = address;
    Interfaces interfaces = new Interfaces(Preflight.interfaceNames());
    cards = new CardCheck(ROOT, interfaces::hasAddress);
    port =
        transport == TransportKind.VERBS
            ? cards.portOf(interfaces.nameOf(address))
            : Optional.empty();
  }

  /** Returns the host's only usable address. If there is not just one, it reports why. */
  public static Optional<InetAddress> onlyAddress(TransportKind transport, Consumer<Finding> report)
      throws IOException {
    Interfaces interfaces = new Interfaces(Preflight.interfaceNames());
    CardCheck cards = new CardCheck(ROOT, interfaces::hasAddress);
    List<LocalAddresses.Candidate> usable = List.of();
    String problem = "No address is usable.";
    try {
      usable =
          LocalAddresses.usable(new AddressPattern.Any(), transport).stream()
              .filter(each -> !each.address().isLoopbackAddress())
              .filter(
                  each -> transport != TransportKind.VERBS || !cards.isBroken(each.interfaceName()))
              .toList();
    } catch (TransportException e) {
      problem = e.getMessage();
    }
    List<LocalAddresses.Candidate> ipv4 =
        usable.stream().filter(each -> each.address() instanceof Inet4Address).toList();
    if (usable.size() == 1 || ipv4.size() == 1) {
      return Optional.of((ipv4.isEmpty() ? usable : ipv4).get(0).address());
    }
    if (usable.isEmpty()) {
      report.accept(Finding.ok(Check.HOST, "", software()));
      if (transport == TransportKind.VERBS) {
        cards.findings().forEach(report);
      }
    } else {
      problem = "Several addresses are usable. Choose one with --address: %s.".formatted(usable);
    }
    report.accept(Finding.failure(Check.ADDRESS, "", problem));
    return Optional.empty();
  }

  public boolean isIwarp() {
    return port.filter(CardPort::isIwarp).isPresent();
  }

  /** Reports the software, the card and its link, and whether the address can reach itself. */
  public void describe(Consumer<Finding> report) throws IOException {
    Finding loopback = LoopbackCheck.check(transport, address); // It loads the libraries.
    report.accept(Finding.ok(Check.HOST, Addresses.format(address), software()));
    if (port.isPresent()) {
      String card = port.get().card();
      report.accept(Finding.ok(Check.CARD, card, new Sysfs(ROOT).identify(card)));
      cards.judge(port.get()).forEach(report);
    } else if (transport == TransportKind.VERBS) {
      cards.findings().forEach(report);
    }
    report.accept(loopback);
  }

  /** Few cards have every kind, and only devices need them, so one that is missing is a warning. */
  public void tryQueuePairs(Consumer<Finding> report) throws IOException {
    InetAddress group =
        InetAddress.getByName(address instanceof Inet4Address ? IPV4_GROUP : IPV6_GROUP);
    Stream.concat(
            Stream.of(InletOptions.Type.RC, InletOptions.Type.UC, InletOptions.Type.UD)
                .map(type -> EndpointSpec.ofQueuePair(type.name(), type, null)),
            Stream.of(EndpointSpec.ofGroup(group), EndpointSpec.ofRawPort(UDP_PORT)))
        .forEach(spec -> report.accept(QueuePairCheck.check(spec, address, port).softened()));
  }

  private static String software() throws IOException {
    Matcher system = SYSTEM.matcher(Sysfs.read(Path.of("/etc/os-release")));
    return "rdma-kafka %s, Java %s, %s, kernel %s on %s. Libraries: %s. The locked-memory limit is %s."
        .formatted(
            HostSurvey.class.getPackage().getImplementationVersion(),
            Runtime.version(),
            system.find() ? system.group(1) : "Linux",
            System.getProperty("os.version"),
            System.getProperty("os.arch"),
            librariesIn(Sysfs.read(Path.of("/proc/self/maps"))),
            LockedMemory.ofThisProcess().describe());
  }

  /** rdma-core has no call for its version, but ends the names of its libraries with it. */
  static String librariesIn(String maps) {
    String names =
        LIBRARY
            .matcher(maps)
            .results()
            .map(match -> match.group(1))
            .distinct()
            .sorted()
            .collect(Collectors.joining(", "));
    Matcher version = RDMA_CORE.matcher(names);
    if (version.find()) {
      return "rdma-core %s (%s)".formatted(version.group(1), names);
    }
    return names.isEmpty() ? "none loaded" : names;
  }
}
