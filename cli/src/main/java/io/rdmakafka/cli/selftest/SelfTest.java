package io.rdmakafka.cli.selftest;

import io.rdmakafka.cli.doctor.Finding;
import io.rdmakafka.cli.doctor.HostSurvey;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.TransportKind;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Runs every check in turn, at one end or both. Both ends come to the same report. */
public final class SelfTest {
  /** Raise it when a check changes what its ends tell each other. */
  private static final int VERSION = 1;

  private static final Duration FIRST_WAIT = Duration.ofMinutes(10);

  private final TransportKind transport;
  private final int trafficClass;
  private final Duration timeout;
  private final List<Scenario> scenarios;

  /** The timeout is for each check. */
  public SelfTest(TransportKind transport, int trafficClass, Duration timeout) {
    this(transport, trafficClass, timeout, scenariosFor(transport));
  }

  SelfTest(TransportKind transport, int trafficClass, Duration timeout, List<Scenario> scenarios) {
    this.trafficClass = trafficClass;
    this.transport = transport;
    this.timeout = timeout;
    this.scenarios = scenarios;
  }

  private static List<Scenario> scenariosFor(TransportKind transport) {
    List<Scenario> all = new ArrayList<>(HostChecks.all(transport));
    all.addAll(MessageChecks.all());
    all.addAll(ConnectionChecks.all(transport));
    all.addAll(StreamChecks.all());
    return all;
  }

  public void runBothEnds(InetAddress receiver, InetAddress sender, Consumer<Finding> report)
      throws IOException, InterruptedException {
    try (ServerSocket listener = bind(new InetSocketAddress(receiver, 0))) {
      End.start(
          "selftest-receiver",
          () -> {
            try (listener) {
              receive(listener, finding -> {});
            } catch (IOException | InterruptedException e) {
              // The sending end reports that this one has gone.
            }
          });
      send(sender, (InetSocketAddress) listener.getLocalSocketAddress(), report);
    }
  }

  /** Serves one run. {@code onWaiting} hears where the sending end must connect. */
  public void listen(
      InetSocketAddress at, Consumer<InetSocketAddress> onWaiting, Consumer<Finding> report)
      throws IOException, InterruptedException {
    try (ServerSocket listener = bind(at)) {
      onWaiting.accept((InetSocketAddress) listener.getLocalSocketAddress());
      receive(listener, report);
    }
  }

  /** Throws only if the receiving end cannot be reached, so that no further check could run. */
  public void send(InetAddress from, InetSocketAddress to, Consumer<Finding> report)
      throws IOException, InterruptedException {
    boolean iwarp = new HostSurvey(transport, from).isIwarp();
    for (Scenario scenario : scenarios) {
      try (ControlChannel channel =
          ControlChannel.connect(from, to, step(scenario), longestCheck())) {
        End.Outcomes ends =
            new End(transport, trafficClass, channel).run(scenario.sender(), timeout);
        judge(scenario, ends.other(), ends.own(), iwarp, report);
      }
    }
  }

  private void receive(ServerSocket listener, Consumer<Finding> report)
      throws IOException, InterruptedException {
    boolean iwarp = new HostSurvey(transport, listener.getInetAddress()).isIwarp();
    Duration wait = FIRST_WAIT;
    for (Scenario scenario : scenarios) {
      try (ControlChannel channel = ControlChannel.accept(listener, step(scenario), wait)) {
        End.Outcomes ends =
            new End(transport, trafficClass, channel).run(scenario.receiver(), timeout);
        judge(scenario, ends.own(), ends.other(), iwarp, report);
      }
      wait = longestCheck();
    }
  }

  static void judge(
      Scenario scenario,
      End.Outcome receiver,
      End.Outcome sender,
      boolean iwarp,
      Consumer<Finding> report) {
    receiver.notes().forEach(report);
    sender.notes().forEach(report);
    if (receiver.passed() && sender.passed()) {
      String shown = (receiver.text() + " " + sender.text()).strip();
      if (!shown.isEmpty()) {
        report.accept(Finding.ok(scenario.check(), scenario.name(), shown));
      }
      return;
    }
    boolean excused = iwarp && scenario.optionalOnIwarp();
    String problem =
        (receiver.passed() ? "" : "Receiver: " + receiver.text() + " ")
            + (sender.passed() ? "" : "Sender: " + sender.text() + " ")
            + (excused ? "iWARP does not promise this, and streams do without it." : "");
    Finding failure = Finding.failure(scenario.check(), scenario.name(), problem.strip());
    report.accept(excused ? failure.softened() : failure);
  }

  private String step(Scenario scenario) {
    return "%s on %s, version %d".formatted(scenario.name(), transport, VERSION);
  }

  /** How long the other end can still be busy with the check before. */
  private Duration longestCheck() {
    return timeout.plus(End.GRACE.multipliedBy(2));
  }

  private static ServerSocket bind(InetSocketAddress at) throws IOException {
    try {
      return new ServerSocket(at.getPort(), 0, at.getAddress());
    } catch (IOException e) {
      throw new IOException(
          "Cannot listen on %s (%s). --address must be one of this host's, and --port free."
              .formatted(Addresses.format(at), e.getMessage()),
          e);
    }
  }
}
