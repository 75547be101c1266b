package io.rdmakafka.cli.doctor;

import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Which network interface has which address. */
record Interfaces(Map<InetAddress, String> names) {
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
