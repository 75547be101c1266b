package io.rdmakafka.cli.doctor;

import io.rdmakafka.cli.doctor.Finding.Check;
import io.rdmakafka.connect.device.EndpointSpec;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.EventHandler;
import io.rdmakafka.transport.Inlet;
import io.rdmakafka.transport.InletOptions;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportKind;
import io.rdmakafka.transport.TransportOptions;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Optional;

/**
 * Asks a card for the kinds of queue pair that devices need, and takes each as far as it goes
 * without a device. No table of cards could keep up with their drivers and firmware.
 */
final class QueuePairCheck implements EventHandler {
  private static final Duration JOIN_TIMEOUT = Duration.ofSeconds(10);

  private boolean joined;

  private QueuePairCheck() {}

  /**
   * A failure names the card, its driver, and what it lacks.
   *
   * @param port the one that has the address, if the kernel shows which that is
   */
  static Finding check(EndpointSpec spec, InetAddress address, Optional<CardPort> port) {
    String card = port.map(CardPort::nameAndDriver).orElse("The card");
    String kind = kindOf(spec);
    String problem;
    if (port.filter(CardPort::isIwarp).isPresent()) {
      problem = "It speaks iWARP, and devices speak RoCE or InfiniBand.";
    } else {
      try (Transport transport =
          Transport.open(new TransportOptions(TransportKind.VERBS, address))) {
        int mtu = new QueuePairCheck().makeReady(transport, spec);
        return Finding.ok(
            Check.QUEUE_PAIR,
            kind,
            "%s is ready to receive, at an MTU of %d.".formatted(card, mtu));
      } catch (TransportException e) {
        problem = e.getMessage();
      }
    }
    return Finding.failure(
        Check.QUEUE_PAIR,
        kind,
        "%s cannot serve a device that needs this. %s".formatted(card, problem));
  }

  static String kindOf(EndpointSpec spec) {
    if (spec.group() != null) {
      return "UD multicast";
    }
    return spec.type() == InletOptions.Type.RAW ? "raw packets" : spec.type().name();
  }

  /** Returns the port's MTU. */
  private int makeReady(Transport transport, EndpointSpec spec) throws TransportException {
    InetAddress group = spec.group();
    Inlet inlet = transport.addInlet(spec.inletOptions());
    if (spec.hasOnePeer()) {
      inlet.pair(inlet.local()); // Its own address is the one that is sure to resolve.
    }
    // A card without multicast says so only once the kernel has joined the group.
    long start = System.nanoTime();
    while (group != null && !joined) {
      if (System.nanoTime() - start > JOIN_TIMEOUT.toNanos()) {
        throw new TransportException(
            TransportException.Reason.UNREACHABLE,
            "The group %s was not joined in %d s. On InfiniBand, check the subnet manager."
                .formatted(Addresses.format(group), JOIN_TIMEOUT.toSeconds()));
      }
      transport.await(Duration.ofMillis(10));
      transport.poll(this, 4);
    }
    return inlet.local().mtu();
  }

  @Override
  public void onConnected(Endpoint endpoint) {
    joined = true;
  }

  @Override
  public void onClosed(Endpoint endpoint, TransportException why) throws TransportException {
    throw why;
  }
}
