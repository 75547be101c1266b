package io.rdmakafka.cli.doctor;

import io.rdmakafka.cli.doctor.Finding.Check;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Judges the RDMA ports of a host, and the files through which programs reach them. */
final class CardCheck {
  /** What RoCE's headers may take of an Ethernet frame, by the kernel's reckoning. */
  private static final int ROCE_HEADER_BYTES = 96;

  private static final int LARGEST_PACKET = 4096;

  private final Path files;
  private final List<CardPort> ports;
  private final Predicate<String> hasAddress;

  /** The predicate takes the name of a network interface. */
  CardCheck(Path root, Predicate<String> hasAddress) {
    this.files = root.resolve("dev/infiniband");
    this.ports = new Sysfs(root).ports();
    this.hasAddress = hasAddress;
  }

  /** A broken port is only a warning while another can serve. */
  List<Finding> findings() {
    if (ports.isEmpty()) {
      return List.of(
          Finding.failure(
              Check.DEVICE,
              "",
              "The kernel shows no RDMA device. Load the card's driver, such as mlx5_ib, or give"
                  + " the container the device. Without a card, add Soft-RoCE (rdma link add rxe0"
                  + " type rxe netdev INTERFACE), or set rdma.transport=fabric."));
    }
    boolean someWork = ports.stream().anyMatch(this::works);
    List<Finding> findings = new ArrayList<>();
    for (CardPort port : ports) {
      judge(port).forEach(finding -> findings.add(someWork ? finding.softened() : finding));
    }
    findings.add(judgeFile("rdma_cm", "rdma_ucm"));
    return findings;
  }

  /** An address can outlast its link, and even pass a transfer to itself. */
  boolean isBroken(String networkInterface) {
    List<CardPort> below = portsBelow(networkInterface);
    return !below.isEmpty() && below.stream().noneMatch(this::works);
  }

  /** The port that carries an interface. Of those below a bond, one that works. */
  Optional<CardPort> portOf(String networkInterface) {
    return portsBelow(networkInterface).stream().max(Comparator.comparing(this::works));
  }

  private List<CardPort> portsBelow(String networkInterface) {
    return ports.stream()
        .filter(port -> port.interfaceMtus().containsKey(networkInterface))
        .toList();
  }

  private boolean works(CardPort port) {
    return judge(port).stream().noneMatch(Finding::isFailure);
  }

  List<Finding> judge(CardPort port) {
    List<Finding> findings = new ArrayList<>(List.of(judgeLink(port)));
    if (port.link().equals(CardPort.ETHERNET)) {
      port.interfaceMtus().forEach((name, mtu) -> findings.add(judgeMtu(name, mtu)));
    }
    findings.add(
        port.file().isEmpty()
            ? Finding.failure(
                Check.DEVICE_FILE,
                port.card(),
                "The kernel offers programs no way to it. Run: modprobe ib_uverbs")
            : judgeFile(port.file(), "ib_uverbs"));
    return findings;
  }

  private Finding judgeLink(CardPort port) {
    String facts =
        "%s, %s, %s, %s. "
            .formatted(
                port.state(),
                linkType(port),
                port.rate(),
                port.driver().isEmpty() ? "in software" : "driver " + port.driver());
    String interfaces = String.join(", ", port.interfaceMtus().keySet());
    boolean infiniband = port.link().equals(CardPort.INFINIBAND);
    String fault;
    if (!port.hasConnectionManager()) {
      fault =
          "This kind of card has neither RC queue pairs nor rdma_cm, and verbs needs both. Set"
              + " rdma.transport=fabric, which uses TCP.";
    } else if (port.lacksGuid()) {
      fault =
          "Its node GUID is 0, as that of a new SR-IOV function is, so rdma_cm cannot use it. On"
              + " the host, run ip link set PARENT vf N "
              + (infiniband ? "node_guid GUID, and the same with port_guid" : "mac MAC")
              + ". Then unbind the function from its driver, and bind it again.";
    } else if (!port.state().startsWith("ACTIVE")) {
      fault =
          infiniband && !port.state().equals("DOWN")
              ? "No subnet manager has set the port up. Run one, such as opensm, on this fabric."
              : "The port is down. Check the cable and the switch"
                  + (infiniband
                      ? "."
                      : ", and run: ip link set %s up"
                          .formatted(interfaces.isEmpty() ? "INTERFACE" : interfaces));
    } else if (interfaces.isEmpty()) {
      fault =
          infiniband
              ? "It has no IPoIB interface, which connections need. Run modprobe ib_ipoib, and give"
                  + " the interface an IP address."
              : "Its network interface is not in this network namespace. Give the container the"
                  + " host's network, or an interface of this card.";
    } else if (port.interfaceMtus().keySet().stream().noneMatch(hasAddress)) {
      fault =
          "There is no IP address on %s, and connections need one. Add it with ip address add."
              .formatted(interfaces);
    } else if (port.link().equals(CardPort.ETHERNET) && !port.gidTypes().contains("RoCE v2")) {
      return Finding.warning(
          Check.DEVICE,
          port.name(),
          facts
              + "Without RoCE v2, only senders on the same Ethernet that also use v1 can connect."
              + " Update the card's firmware and driver.");
    } else {
      return Finding.ok(
          Check.DEVICE, port.name(), facts + (infiniband ? "IPoIB on " : "On ") + interfaces + ".");
    }
    return Finding.failure(Check.DEVICE, port.name(), facts + fault);
  }

  private static String linkType(CardPort port) {
    return port.link().equals(CardPort.ETHERNET) && !port.gidTypes().isEmpty()
        ? port.gidTypes().stream()
            .map(type -> type.replace("IB/", ""))
            .collect(Collectors.joining(" and "))
        : port.link();
  }

  private static Finding judgeMtu(String networkInterface, int mtu) {
    int packet =
        Math.min(LARGEST_PACKET, Integer.highestOneBit(Math.max(0, mtu - ROCE_HEADER_BYTES)));
    String facts = "An MTU of %d gives RoCE packets of %d bytes.".formatted(mtu, packet);
    return packet == LARGEST_PACKET
        ? Finding.ok(Check.MTU, networkInterface, facts)
        : Finding.warning(
            Check.MTU,
            networkInterface,
            facts + " For full speed, set 4200 or more here, on the senders and on the switches.");
  }

  private Finding judgeFile(String name, String module) {
    Path file = files.resolve(name);
    if (!Files.exists(file)) {
      return Finding.failure(
          Check.DEVICE_FILE,
          file.toString(),
          "It is missing. On a host, run modprobe %s. Give a container --device /dev/infiniband, and a pod the RDMA device plugin's resource."
              .formatted(module));
    }
    return Files.isReadable(file) && Files.isWritable(file)
        ? Finding.ok(Check.DEVICE_FILE, file.toString(), "This user can read and write it.")
        : Finding.failure(
            Check.DEVICE_FILE,
            file.toString(),
            "This user cannot read and write it. Its usual mode is 666: restore that, or add the"
                + " user to its group. Look for a udev rule or a container that restricts it.");
  }
}
