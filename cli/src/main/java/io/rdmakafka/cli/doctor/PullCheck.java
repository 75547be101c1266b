package io.rdmakafka.cli.doctor;

import io.rdmakafka.cli.doctor.Finding.Check;
import io.rdmakafka.connect.config.Settings;
import io.rdmakafka.connect.device.DeviceOptions;
import io.rdmakafka.connect.device.EndpointSpec;
import io.rdmakafka.connect.device.PullOptions;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.EndpointDetails;
import io.rdmakafka.transport.EventHandler;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportFactory;
import io.rdmakafka.transport.TransportKind;
import io.rdmakafka.transport.TransportOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Connects to each passive device, and shows what a task would READ. It posts no READ, since that
 * would take a frame out of a FIFO.
 */
final class PullCheck implements EventHandler {
  private static final Duration TIMEOUT = Duration.ofSeconds(15);

  private @Nullable EndpointDetails details;

  private PullCheck() {}

  /**
   * Returns one finding for each device.
   *
   * @param mayBePulling whether a task seems to run. A device that serves one reader might drop
   *     that task for the doctor, so none is then tried.
   */
  static List<Finding> check(
      Settings settings, InetAddress address, boolean mayBePulling, TransportFactory transports) {
    DeviceOptions devices = settings.receiver(0, 1).devices();
    List<Finding> findings = new ArrayList<>();
    for (EndpointSpec spec : devices.endpoints()) {
      PullOptions pull = spec.pull();
      if (pull != null) {
        findings.add(
            mayBePulling
                ? Finding.warning(
                    Check.PULL,
                    pull.device().toString(),
                    "Not tried. A task may be pulling from it, and a second connection could cut"
                        + " that off. The task's log shows the address and the key.")
                : check(pull, devices.allowed(), address, transports));
      }
    }
    return findings;
  }

  private static Finding check(
      PullOptions pull,
      Predicate<InetAddress> allowed,
      InetAddress address,
      TransportFactory transports) {
    String subject = pull.device().toString();
    InetSocketAddress device = pull.device().resolve();
    if (device.isUnresolved()) {
      return Finding.failure(
          Check.PULL, subject, "The host name is unknown. Check rdma.pull.from.");
    } else if (!allowed.test(device.getAddress())) {
      return Finding.failure(Check.PULL, subject, "The device is not in rdma.allowed.senders.");
    }
    try (Transport transport =
        transports.open(new TransportOptions(TransportKind.VERBS, address).readDepth(1))) {
      transport.connectReader(device, pull.ackTimeout(), pull.mayRepeatReads());
      EndpointDetails accepted = new PullCheck().awaitAccept(transport);
      return Finding.ok(
          Check.PULL,
          subject,
          "It accepts. A task would READ %d bytes at %#x with the key %#x. Nothing was read, so those are untested."
              .formatted(
                  pull.frameBytes(),
                  pull.address().in(accepted.reply()),
                  pull.key().in(accepted.reply())));
    } catch (TransportException e) {
      return Finding.failure(Check.PULL, subject, e.getMessage() + " Check rdma.pull.from.");
    }
  }

  private EndpointDetails awaitAccept(Transport transport) throws TransportException {
    long start = System.nanoTime();
    while (details == null) {
      if (System.nanoTime() - start > TIMEOUT.toNanos()) {
        throw new TransportException(
            TransportException.Reason.UNREACHABLE,
            "The device did not accept in %d s. It may be serving another reader."
                .formatted(TIMEOUT.toSeconds()));
      }
      transport.await(Duration.ofMillis(10));
      transport.poll(this, 4);
    }
    return details;
  }

  @Override
  public void onConnected(Endpoint endpoint) throws TransportException {
    details = endpoint.details();
  }

  @Override
  public void onClosed(Endpoint endpoint, TransportException why) throws TransportException {
    throw why;
  }
}
