package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.Machine;
import io.rdmakafka.testbed.Wait;
import java.io.IOException;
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

  private String shell(String command) throws IOException, InterruptedException {
    return guest.run("bash", "-ec", command);
  }
}
