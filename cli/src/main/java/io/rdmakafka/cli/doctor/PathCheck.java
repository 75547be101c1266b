package io.rdmakafka.cli.doctor;

import io.rdmakafka.cli.doctor.Finding.Check;
import io.rdmakafka.protocol.Greeting;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.EventHandler;
import io.rdmakafka.transport.HostAndPort;
import io.rdmakafka.transport.Region;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportException.Reason;
import io.rdmakafka.transport.TransportKind;
import io.rdmakafka.transport.TransportOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether packets of this host's RDMA MTU reach a connector's card. A connection is set
 * up with small packets, so it succeeds on a path that drops large ones.
 */
final class PathCheck implements EventHandler {
  private static final int LARGEST_MTU = 4096;
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final int RETRIES = 2;

  private final Region packet;
  private boolean smallArrived;
  private @Nullable TransportException end;

  private PathCheck(Region packet) {
    this.packet = packet;
  }

  /** Empty if the worker lets nobody in, which other findings explain. */
  static Optional<Finding> run(HostAndPort worker, @Nullable InetAddress from, int trafficClass) {
    try {
      InetSocketAddress peer = worker.resolve();
      InetAddress local = from != null ? from : Addresses.localAddressFor(peer);
      TransportOptions options =
          new TransportOptions(TransportKind.VERBS, local)
              .retryCount(RETRIES)
              .trafficClass(trafficClass);
      PathCheck check = test(peer, options, false);
      if (!check.smallArrived) {
        check = test(peer, options, true);
      }
      return check.smallArrived ? Optional.of(check.finding(worker.toString())) : Optional.empty();
    } catch (TransportException e) {
      return Optional.of(Finding.failure(Check.MTU, worker.toString(), e.getMessage()));
    }
  }

  private static PathCheck test(InetSocketAddress peer, TransportOptions options, boolean asStream)
      throws TransportException {
    try (Transport transport = Transport.open(options)) {
      PathCheck check = new PathCheck(transport.addRegion(LARGEST_MTU, Region.Access.SEND));
      transport.connect(peer, Greeting.ofPathTest(asStream));
      long start = System.nanoTime();
      while (check.end == null && System.nanoTime() - start < TIMEOUT.toNanos()) {
        transport.await(Duration.ofMillis(100));
        transport.poll(check, 8);
      }
      return check;
    }
  }

  private Finding finding(String worker) {
    if (end != null && end.reason() == Reason.CLOSED_BY_PEER) {
      return Finding.failure(
              Check.MTU,
              worker,
              "It hung up before its card answered a full packet. If that happens again, large"
                  + " packets probably do not reach it: compare the MTUs.")
          .softened();
    } else if (end != null && end.reason() != Reason.UNREACHABLE) {
      return Finding.ok(Check.MTU, worker, "Packets of this host's full RDMA MTU reach its card.");
    }
    return Finding.failure(
        Check.MTU,
        worker,
        "Small packets reach its card, but those of this host's full RDMA MTU do not, so a sender"
            + " would fail at its first large message. Give both hosts and every switch between"
            + " them the same MTU (ip link set DEV mtu N), or lower this host's.");
  }

  @Override
  public void onConnected(Endpoint endpoint) throws TransportException {
    endpoint.probe();
  }

  @Override
  public void onSent(Endpoint endpoint, int count) throws TransportException {
    if (smallArrived) {
      endpoint.disconnect(); // iWARP is TCP, which finds the MTU by itself.
    } else {
      smallArrived = true;
      endpoint.testPath(packet, 0, LARGEST_MTU);
    }
  }

  @Override
  public void onClosed(Endpoint endpoint, TransportException why) {
    end = why;
  }
}
