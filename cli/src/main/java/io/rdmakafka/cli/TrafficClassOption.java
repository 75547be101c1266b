package io.rdmakafka.cli;

import io.rdmakafka.transport.TransportOptions;
import picocli.CommandLine.Option;

/** The option of each command that sends over verbs. */
final class TrafficClassOption {
  @Option(
      names = "--traffic-class",
      paramLabel = "N",
      description =
          "On verbs, the packets' traffic class, which a lossless RoCE network names: four times"
              + " the DSCP, plus the ECN bits. Default: the host's.")
  int value;

  void check() {
    Usage.require(
        value >= 0 && value <= TransportOptions.MAX_TRAFFIC_CLASS,
        "--traffic-class takes 0 to 255.");
  }
}
