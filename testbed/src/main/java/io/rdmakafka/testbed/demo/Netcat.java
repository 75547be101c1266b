package io.rdmakafka.testbed.demo;

import io.rdmakafka.testbed.Site;
import java.io.IOException;

/** Sends UDP with {@code nc}, which knows nothing of the connector. */
record Netcat(Site site, int port) {
  private static final int DATAGRAMS = 100;

  /** What sends its standard input as a datagram. */
  String command() {
    return "nc -u -q0 %s %d".formatted(site.receiverIp(), port);
  }

  /** Returns how many it sent. One run of nc would join lines that come together. */
  long sendSample() throws IOException, InterruptedException {
    String loop =
        "for i in $(seq %d); do printf \"shot $i\" | %s; done".formatted(DATAGRAMS, command());
    System.out.printf("Sending a sample with `%s`.%n%n", loop);
    site.machine().run("bash", "-ec", loop);
    return DATAGRAMS;
  }
}
