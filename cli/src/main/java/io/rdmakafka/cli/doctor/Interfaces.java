package io.rdmakafka.cli.doctor;

import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Which network interface has which address. Link-local ones are left out, as a task does. */
final class Interfaces {
  private final Map<InetAddress, String> names = new HashMap<>();

  Interfaces() throws SocketException {
    NetworkInterface.networkInterfaces()
        .forEach(
            link ->
                link.inetAddresses()
                    .filter(address -> !address.isLinkLocalAddress())
                    .forEach(address -> names.put(address, link.getName())));
  }

  boolean hasAddress(String name) {
    return names.containsValue(name);
  }

  String nameOf(InetAddress address) {
    return names.getOrDefault(address, "a new interface");
  }

  List<InetAddress> addressesOn(Predicate<String> name) {
    return names.keySet().stream().filter(address -> name.test(nameOf(address))).toList();
  }
}
