package io.rdmakafka.cli.doctor;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the kernel's view of RDMA devices, which needs neither rdma-core nor any right. */
final class Sysfs {
  private final Path classes;

  Sysfs(Path root) {
    classes = root.resolve("sys/class");
  }

  List<CardPort> ports() {
    List<CardPort> ports = new ArrayList<>();
    for (Path card : list(classes.resolve("infiniband"))) {
      for (Path port : list(card.resolve("ports"))) {
        ports.add(describe(card, port));
      }
    }
    return ports;
  }

  /** What tells one make of card from another, as far as its driver shows it. */
  String identify(String name) {
    Path card = classes.resolve("infiniband").resolve(name);
    return Stream.of(
            Map.entry("model", read(card.resolve("hca_type"))),
            Map.entry("board", read(card.resolve("board_id"))),
            Map.entry("PCI id", busProperty(card, "PCI_ID")),
            Map.entry("virtual function of", physicalFunction(card)),
            Map.entry("firmware", read(card.resolve("fw_ver"))),
            Map.entry("driver", busProperty(card, "DRIVER")),
            Map.entry("driver version", read(card.resolve("device/driver/module/version"))),
            Map.entry("description", read(card.resolve("node_desc"))),
            Map.entry("node GUID", read(card.resolve("node_guid"))))
        .filter(fact -> !fact.getValue().isEmpty())
        .map(fact -> fact.getKey() + " " + fact.getValue())
        .collect(Collectors.joining(", ", "", "."));
  }

  private static String physicalFunction(Path card) {
    try {
      return name(Files.readSymbolicLink(card.resolve("device/physfn")));
    } catch (IOException absent) {
      return "";
    }
  }

  private CardPort describe(Path card, Path port) {
    int number = Integer.parseInt(name(port));
    String nodeType = readName(card.resolve("node_type"));
    return new CardPort(
        name(card),
        number,
        busProperty(card, "DRIVER"),
        nodeType,
        read(card.resolve("node_guid")),
        readName(port.resolve("state")),
        nodeType.equals("RNIC") ? CardPort.IWARP : read(port.resolve("link_layer")),
        read(port.resolve("rate")),
        values(port.resolve("gid_attrs/types")),
        interfaceMtus(card, port, number),
        list(classes.resolve("infiniband_verbs")).stream()
            .filter(verbs -> read(verbs.resolve("ibdev")).equals(name(card)))
            .map(Sysfs::name)
            .findFirst()
            .orElse(""));
  }

  private static String busProperty(Path card, String name) {
    return read(card.resolve("device/uevent"))
        .lines()
        .filter(line -> line.startsWith(name + "="))
        .map(line -> line.substring(name.length() + 1))
        .findFirst()
        .orElse("");
  }

  /** An attribute such as "4: ACTIVE", without its number. */
  private static String readName(Path attribute) {
    return read(attribute).replaceFirst("^\\d+: ", "");
  }

  /** RoCE names them beside its GIDs while it is up, a card beside its bus, Soft-RoCE as parent. */
  private Map<String, Integer> interfaceMtus(Path card, Path port, int number) {
    Set<String> names = values(port.resolve("gid_attrs/ndevs"));
    list(card.resolve("device/net")).stream()
        .filter(link -> read(link.resolve("dev_port")).equals(Integer.toString(number - 1)))
        .forEach(link -> names.add(name(link)));
    names.add(read(card.resolve("parent")));
    List.copyOf(names).forEach(name -> addUppers(name, names));
    Map<String, Integer> mtus = new TreeMap<>();
    for (String name : names) {
      String mtu = read(classes.resolve("net").resolve(name).resolve("mtu"));
      if (!mtu.isEmpty()) {
        mtus.put(name, Integer.parseInt(mtu));
      }
    }
    return mtus;
  }

  /** The address may be on a bond or a VLAN above the port's own interface. */
  private void addUppers(String name, Set<String> names) {
    for (Path entry : list(classes.resolve("net").resolve(name))) {
      String upper = name(entry).replaceFirst("^upper_", "");
      if (!upper.equals(name(entry)) && names.add(upper)) {
        addUppers(upper, names);
      }
    }
  }

  private static Set<String> values(Path table) {
    Set<String> values = new TreeSet<>();
    list(table).forEach(entry -> values.add(read(entry)));
    values.remove("");
    return values;
  }

  /** Which attributes exist depends on the driver, and an unused entry of a table is an error. */
  static String read(Path attribute) {
    try {
      return Files.readString(attribute).strip();
    } catch (IOException absent) {
      return "";
    }
  }

  private static List<Path> list(Path folder) {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.sorted().toList();
    } catch (IOException absent) {
      return List.of();
    }
  }

  private static String name(Path path) {
    return String.valueOf(path.getFileName());
  }
}
