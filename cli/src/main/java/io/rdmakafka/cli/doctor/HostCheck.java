package io.rdmakafka.cli.doctor;

import io.rdmakafka.cli.doctor.Finding.Check;
import io.rdmakafka.connect.config.SocketQueue;
import io.rdmakafka.connect.device.EndpointSpec;
import io.rdmakafka.connect.preflight.Preflight;
import io.rdmakafka.connect.producer.ProducerSettings;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportKind;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Tells whether a connector can run on this host, by doing what its tasks would. */
public final class HostCheck {
  private final CheckedConfig checked;
  private final TransportKind transport;
  private final Preflight preflight;
  private final Consumer<Finding> report;
  private final Interfaces interfaces;
  private final CardCheck cards;

  private HostCheck(CheckedConfig checked, Consumer<Finding> report) throws TransportException {
    this.checked = checked;
    this.transport = checked.settings().transport();
    this.preflight = new Preflight(checked.settings(), checked.tasks());
    this.report = report;
    this.interfaces = new Interfaces(Preflight.interfaceNames());
    this.cards = new CardCheck(Path.of("/"), interfaces::hasAddress);
  }

  /** Checks for the default pool, on every usable address. */
  public static void check(TransportKind transport, Consumer<Finding> report)
      throws IOException, InterruptedException {
    new HostCheck(CheckedConfig.ofDefaults(transport), report).run();
  }

  public static void check(Path config, @Nullable Path worker, Consumer<Finding> report)
      throws IOException, InterruptedException {
    Map<String, String> workerSettings;
    try {
      workerSettings = worker == null ? null : ConnectorFile.readWorker(worker);
    } catch (KafkaException e) {
      report.accept(
          Finding.failure(Check.CONFIG, String.valueOf(worker), String.valueOf(e.getMessage())));
      return;
    }
    String file = config.toString();
    ProducerSettings producer;
    CheckedConfig checked;
    try {
      Map<String, String> properties = ConnectorFile.read(config);
      List<String> problems = CheckedConfig.problemsIn(properties);
      problems.forEach(problem -> report.accept(Finding.failure(Check.CONFIG, file, problem)));
      if (!problems.isEmpty()) {
        return;
      }
      producer =
          workerSettings == null
              ? ProducerSettings.of(properties)
              : ProducerSettings.of(properties, workerSettings);
      checked = CheckedConfig.of(properties, producer);
    } catch (KafkaException e) {
      report.accept(Finding.failure(Check.CONFIG, file, String.valueOf(e.getMessage())));
      return;
    }
    report.accept(Finding.ok(Check.CONFIG, file, "The connector's own settings are valid."));
    checked.warnings().forEach(risk -> report.accept(Finding.warning(Check.CONFIG, file, risk)));
    report.accept(ProducerCheck.check(producer, !ConnectorFile.isProperties(config)));
    new HostCheck(checked, report).run();
  }

  private void run() throws IOException, InterruptedException {
    JournalCheck.check(checked.settings(), checked.tasks(), report);
    Predicate<String> isBroken = name -> false;
    if (transport == TransportKind.VERBS) {
      cards.findings().forEach(report);
      isBroken = cards::isBroken;
    }
    List<InetAddress> usable;
    try {
      usable = new ArrayList<>(preflight.usableAddresses());
    } catch (ConnectException e) {
      fail(Check.LIBRARIES, e);
      return;
    }
    report.accept(
        Finding.ok(Check.LIBRARIES, transport.toString(), "They load, and have a driver."));
    List<InetAddress> broken = interfaces.addressesOn(isBroken);
    usable.removeAll(broken);
    usable.forEach(
        address ->
            report.accept(
                Finding.ok(
                    Check.ADDRESS,
                    Addresses.format(address),
                    "Usable, on " + interfaces.nameOf(address) + ".")));
    if (checked.isGiven()) {
      checkChosen(usable, broken);
    } else if (usable.isEmpty()) {
      report.accept(
          Finding.failure(
              Check.ADDRESS,
              "",
              broken.isEmpty()
                  ? "No address is usable. Give one to the network interface of a port that is up."
                  : "No address is usable, since no port that has one works. The reasons are"
                      + " above."));
    } else {
      checkMemory(usable.get(0));
      checkTransfers(usable);
    }
  }

  private void checkChosen(List<InetAddress> usable, List<InetAddress> broken)
      throws IOException, InterruptedException {
    // A task would only say that such an address belongs to no card.
    Optional<InetAddress> unusable = broken.stream().filter(this::isWanted).findFirst();
    if (unusable.isPresent() && usable.stream().noneMatch(this::isWanted)) {
      failBroken(unusable.get(), usable);
      return;
    }
    InetAddress address;
    try {
      address = preflight.chooseAddress();
    } catch (ConnectException e) {
      fail(Check.LISTEN, e);
      return;
    }
    if (broken.contains(address)) {
      failBroken(address, usable);
      return;
    }
    checkMemory(address);
    checkSocketQueue();
    boolean portsAreFree = checkPorts(address);
    checkEndpoints(address);
    PullCheck.check(checked.settings(), address, !portsAreFree, Transport::open).forEach(report);
    checkTransfers(List.of(address));
  }

  private boolean isWanted(InetAddress address) {
    return checked.settings().listenAddress().matches(interfaces.nameOf(address), address);
  }

  private void failBroken(InetAddress address, List<InetAddress> usable) {
    report.accept(
        Finding.failure(
            Check.LISTEN,
            Addresses.format(address),
            "Its port does not work, for the reason above. Mend that"
                + (usable.isEmpty() ? "." : ", or set rdma.listen.address to a usable address.")));
  }

  private void checkMemory(InetAddress address) throws IOException, InterruptedException {
    try {
      long bytes = preflight.registerMemory(address);
      report.accept(
          transport == TransportKind.VERBS
              ? LockedMemory.ofThisProcess().judgePinned(bytes)
              : Finding.ok(
                  Check.MEMORY,
                  "",
                  "The buffers take %s, and fabric pins none of it."
                      .formatted(LockedMemory.format(bytes))));
    } catch (ConnectException e) {
      fail(Check.MEMORY, e);
    }
  }

  /** One that is too small is among the config's warnings, as it is in a task's log. */
  private void checkSocketQueue() {
    SocketQueue.onThisHost(checked.settings().devices())
        .filter(queue -> !queue.isFarTooSmall())
        .ifPresent(queue -> report.accept(Finding.ok(Check.MEMORY, "UDP", queue.describe())));
  }

  private boolean checkPorts(InetAddress address) {
    int first = checked.settings().listenPort();
    try {
      preflight.listen(address);
      report.accept(
          Finding.ok(
              Check.LISTEN,
              Addresses.format(address),
              checked.tasks() == 1
                  ? "Port %d is free.".formatted(first)
                  : "Ports %d to %d are free.".formatted(first, first + checked.tasks() - 1)));
      return true;
    } catch (TransportException e) {
      report.accept(
          Finding.failure(
              Check.LISTEN,
              Addresses.format(address),
              e.getMessage()
                  + (e.reason() == TransportException.Reason.PORT_TAKEN
                      ? " Stop that, or change rdma.listen.port. If it is this connector, check it"
                          + " with --to. A stopped one keeps its port for rdma.hold.ms, but gives"
                          + " it to a task."
                      : "")));
      return false;
    }
  }

  private void checkEndpoints(InetAddress address) throws InterruptedException {
    Optional<CardPort> port = cards.portOf(interfaces.nameOf(address));
    Set<String> asked = new HashSet<>();
    List<Finding> kinds = new ArrayList<>();
    for (EndpointSpec spec : checked.settings().devices().specs()) {
      if (spec.isQueuePair() && asked.add(QueuePairCheck.kindOf(spec))) {
        kinds.add(QueuePairCheck.check(spec, address, port));
      }
    }
    kinds.forEach(report);
    if (checked.settings().devices().specs().isEmpty()
        || kinds.stream().anyMatch(Finding::isFailure)) {
      return;
    }
    try {
      preflight.openDevices(address);
      report.accept(
          Finding.ok(Check.LISTEN, Addresses.format(address), "The devices' endpoints open."));
    } catch (ConnectException e) {
      fail(Check.LISTEN, e);
    }
  }

  /** One address that works is enough. */
  private void checkTransfers(List<InetAddress> addresses) {
    Finding.anyOf(
            addresses.stream().map(address -> LoopbackCheck.check(transport, address)).toList())
        .forEach(report);
  }

  private void fail(Check check, ConnectException cause) {
    report.accept(Finding.failure(check, "", String.valueOf(cause.getMessage())));
  }
}
