package io.rdmakafka.it;

import io.rdmakafka.testbed.Machine;
import io.rdmakafka.testbed.Wait;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Faults of the network between the guest's senders and its receiver.
 *
 * <p>They are all made in the switch. An interface refuses packets while its queue discipline
 * changes, and just after it loses its carrier. Soft-RoCE stops a queue pair whose packet is
 * refused, and if that is rdma_cm's own, the device never connects again.
 */
record GuestSwitch(Machine guest) {
  private static final Pattern DROPPED = Pattern.compile("dropped (\\d+)");

  /** Applies netem's options to the packets for the receiver, until the result is closed. */
  AutoCloseable impair(String netem) throws IOException, InterruptedException {
    shell("tc qdisc add dev port-a root netem " + netem);
    return () -> shell("tc qdisc del dev port-a root");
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
      shell("ip link set port-a up");
      Wait.until("the carrier", () -> shell("ip link show va").contains("state UP"));
      silence.close();
    };
  }

  /** Since {@link #impair}. */
  long lostPackets() throws IOException, InterruptedException {
    String statistics = shell("tc -s qdisc show dev port-a");
    Matcher dropped = DROPPED.matcher(statistics);
    if (!dropped.find()) {
      throw new IOException("tc gave no count of dropped packets: " + statistics);
    }
    return Long.parseLong(dropped.group(1));
  }

  private String shell(String command) throws IOException, InterruptedException {
    return guest.run("bash", "-ec", command);
  }
}
