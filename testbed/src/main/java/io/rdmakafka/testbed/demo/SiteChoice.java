package io.rdmakafka.testbed.demo;

import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.Testbed;
import io.rdmakafka.transport.Region;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportKind;
import io.rdmakafka.transport.TransportOptions;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.List;

/** Picks the demo's transport, and says which and why. */
final class SiteChoice {
  private static final int DEFAULT_POOL_BYTES = 34 << 20;

  private SiteChoice() {}

  static Site choose(Testbed testbed, boolean softRoce) throws IOException, InterruptedException {
    if (softRoce) {
      System.out.println("Transport: verbs, on Soft-RoCE in an emulated machine. Booting it.");
      return Site.softRoce(testbed.bootGuest());
    }

    String obstacle = "no IPv4 address here belongs to an RDMA device";
    for (InetAddress address : liveAddresses()) {
      try (Transport probe = Transport.open(new TransportOptions(TransportKind.VERBS, address))) {
        probe.addRegion(DEFAULT_POOL_BYTES, Region.Access.RECEIVE);
        String ip = address.getHostAddress();
        System.out.printf("Transport: verbs, on this host's RDMA device at %s.%n", ip);
        return new Site(testbed.host(), TransportKind.VERBS, ip, ip);
      } catch (TransportException e) {
        obstacle =
            switch (e.reason()) {
              case BAD_ADDRESS -> obstacle;
              case NO_DEVICE -> "this host has no RDMA device";
              default -> "verbs does not work here (" + e.getMessage() + ")";
            };
      }
    }
    System.out.printf(
        "Transport: fabric, over TCP on loopback, since %s. For real verbs, add --soft-roce.%n",
        obstacle);
    return Site.fabric(testbed.host());
  }

  private static List<InetAddress> liveAddresses() throws IOException {
    List<InetAddress> addresses = new ArrayList<>();
    for (NetworkInterface link : NetworkInterface.networkInterfaces().toList()) {
      if (link.isUp()) {
        link.inetAddresses().filter(Inet4Address.class::isInstance).forEach(addresses::add);
      }
    }
    return addresses;
  }
}
