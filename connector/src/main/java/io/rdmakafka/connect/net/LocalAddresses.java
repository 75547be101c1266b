package io.rdmakafka.connect.net;

import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportException.Reason;
import io.rdmakafka.transport.TransportKind;
import io.rdmakafka.transport.TransportOptions;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the address to listen on, among those of this worker. */
public final class LocalAddresses {
  private static final Logger log = LoggerFactory.getLogger(LocalAddresses.class);

  public record Candidate(String interfaceName, InetAddress address) {
    @Override
    public String toString() {
      return Addresses.format(address) + " (" + interfaceName + ")";
    }
  }

  private LocalAddresses() {}

  /**
   * Picks among the addresses on which the transport opens.
   *
   * @param unconnected whether some senders never connect, and so would not notice a wrong guess
   */
  public static InetAddress choose(AddressPattern pattern, TransportKind kind, boolean unconnected)
      throws TransportException {
    return pattern instanceof AddressPattern.Exact exact
        ? exact.address()
        : choose(pattern, usable(pattern, kind), kind == TransportKind.FABRIC && !unconnected);
  }

  /** The same among all addresses, with or without RDMA. */
  public static InetAddress chooseAny(AddressPattern pattern) throws TransportException {
    return pattern instanceof AddressPattern.Exact exact
        ? exact.address()
        : choose(pattern, matching(pattern), false);
  }

  /**
   * Picks the one address that a pattern means.
   *
   * @param loopbackByDefault whether, with no pattern, loopback settles a choice among several. It
   *     opens the port to no network that the user did not choose.
   */
  static InetAddress choose(
      AddressPattern pattern, List<Candidate> usable, boolean loopbackByDefault)
      throws TransportException {
    List<Candidate> matches =
        usable.stream().filter(c -> pattern.matches(c.interfaceName(), c.address())).toList();
    matches = preferring(matches, address -> !address.isLoopbackAddress());
    matches = preferring(matches, address -> address instanceof Inet4Address);
    if (matches.size() > 1 && loopbackByDefault && pattern instanceof AddressPattern.Any) {
      log.warn(
          "This host has several addresses, so only its own programs can send to the task. For"
              + " others, set rdma.listen.address to one of {}.",
          matches);
      return InetAddress.getLoopbackAddress();
    }
    if (matches.size() != 1) {
      throw new TransportException(
          Reason.BAD_ADDRESS,
          "The task needs exactly one address to listen on, but found %d %s."
              .formatted(matches.size(), pattern.describe()));
    }
    return matches.get(0).address();
  }

  /** The matching addresses on which the transport really opens. */
  public static List<Candidate> usable(AddressPattern pattern, TransportKind kind)
      throws TransportException {
    List<Candidate> usable = new ArrayList<>();
    for (Candidate candidate : matching(pattern)) {
      if (opens(kind, candidate.address())) {
        usable.add(candidate);
      }
    }
    return usable;
  }

  /** Leaves out link-local addresses, which serve no other subnet. */
  public static List<Candidate> matching(AddressPattern pattern) throws TransportException {
    List<Candidate> matching = new ArrayList<>();
    try {
      for (NetworkInterface link : Collections.list(NetworkInterface.getNetworkInterfaces())) {
        for (InetAddress address : Collections.list(link.getInetAddresses())) {
          if (!address.isLinkLocalAddress() && pattern.matches(link.getName(), address)) {
            matching.add(new Candidate(link.getName(), address));
          }
        }
      }
    } catch (SocketException e) {
      throw new TransportException(
          Reason.SYSTEM_ERROR, "Cannot list the network interfaces: " + e.getMessage() + ".");
    }
    return matching;
  }

  /** Opens a transport that serves only to try an address. The caller closes it. */
  public static Transport openSmallest(TransportKind kind, InetAddress address)
      throws TransportException {
    return Transport.open(new TransportOptions(kind, address).completionDepth(1));
  }

  private static boolean opens(TransportKind kind, InetAddress address) throws TransportException {
    try {
      openSmallest(kind, address).close();
      return true;
    } catch (TransportException e) {
      if (e.reason() == Reason.BAD_ADDRESS) {
        return false;
      }
      throw e;
    }
  }

  private static List<Candidate> preferring(List<Candidate> all, Predicate<InetAddress> better) {
    List<Candidate> preferred = all.stream().filter(c -> better.test(c.address())).toList();
    return preferred.isEmpty() ? all : preferred;
  }
}
