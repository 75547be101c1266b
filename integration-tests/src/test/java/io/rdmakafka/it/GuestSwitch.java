package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.Machine;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Wait;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Faults of the network between the guest's senders and its receiver.
 *
 * <p>They are all made in the switch, whose drops no device sees. A device's own interface refuses
 * packets while its queue discipline changes, and just after it loses its carrier. Soft-RoCE stops
 * a queue pair whose packet is refused, and if that is rdma_cm's, the device can no longer connect.
 */
record GuestSwitch(Machine guest) {
  private static final Pattern DROPPED = Pattern.compile("dropped (\\d+)");

  /** Applies netem's options to the packets for the receiver, until the result is closed. */
  AutoCloseable impair(String netem) throws IOException, InterruptedException {
    shell("tc qdisc add dev port-a root netem " + netem);
    return () -> {
      shell("tc qdisc del dev port-a root");
      // This names the cause, where every later test would only time out.
      assertThat(shell("rdma resource show qp type GSI"))
          .as("the queue pairs of rdma_cm")
          .contains("state RTS")
          .doesNotContain("state ERR");
    };
  }

  /** Drops the frames for the receiver that are larger, until the result is closed. */
  AutoCloseable limitMtu(int bytes) throws IOException, InterruptedException {
    shell("ip link set port-a mtu " + bytes);
    return () -> shell("ip link set port-a mtu 9000");
  }

  /**
   * Watches the connections' packets, until it has seen some in each direction. The program prints
   * the source and the traffic class of each kind.
   */
  Program watchTrafficClasses() throws IOException, InterruptedException {
    return tap(
        """
        seen = set()
        while len({source for source, _ in seen}) < 2:
            ip = tap.recv(64)
            if is_roce(ip) and ip[28] < 0x20:  # The opcodes of RC. rdma_cm's own packets are UD.
                seen.add((socket.inet_ntoa(ip[12:16]), ip[1]))
        for source, traffic_class in sorted(seen):
            print(source, traffic_class)
        """);
  }

  /** Watches the READ requests. The program prints a line for each: its queue pair and its PSN. */
  Program watchReads() throws IOException, InterruptedException {
    return tap(
        """
        while True:
            ip = tap.recv(64)
            if is_roce(ip) and ip[28] == 0x0C:
                print("read", ip[33:36].hex(), ip[37:40].hex(), flush=True)
        """);
  }

  AutoCloseable silenceSenders() throws IOException, InterruptedException {
    return impair("loss 100%");
  }

  /** Pulls the receiver's cable, until the result is closed. */
  AutoCloseable pullCable() throws IOException, InterruptedException {
    // With no neighbour known and no ARP answer, packets wait before they reach the interface.
    AutoCloseable silence = silenceSenders();
    shell("ip neighbour flush dev va; ip link set port-a down");
    return () -> {
      try (silence) {
        shell("ip link set port-a up");
        Wait.until("the carrier", () -> shell("ip link show va").contains("state UP"));
      }
    };
  }

  /** How many packets netem has dropped since {@link #impair}. */
  long lostPackets() throws IOException, InterruptedException {
    String statistics = shell("tc -s qdisc show dev port-a");
    Matcher dropped = DROPPED.matcher(statistics);
    if (!dropped.find()) {
      throw new IOException("tc gave no count of dropped packets: " + statistics);
    }
    return Long.parseLong(dropped.group(1));
  }

  /** Runs Python that reads the receiver's packets, of both directions, from {@code tap}. */
  private Program tap(String loop) throws IOException, InterruptedException {
    String opening =
        """
        import socket
        def is_roce(ip):
            return ip[0] == 0x45 and ip[9] == 17 and ip[22:24] == (4791).to_bytes(2, "big")
        tap = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM, socket.htons(3))
        tap.setsockopt(socket.SOL_SOCKET, 33, 1 << 24)  # SO_RCVBUFFORCE
        tap.bind(("port-a", 3))
        print("watching", flush=True)
        """;
    Program watcher = guest.start("tap", List.of("/usr/bin/python3", "-c", opening + loop));
    watcher.awaitWhileRunning("the tap", () -> watcher.output().contains("watching"));
    return watcher;
  }

  private String shell(String command) throws IOException, InterruptedException {
    return guest.run("bash", "-ec", command);
  }
}
