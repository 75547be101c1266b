package io.rdmakafka.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a plain sender. */
final class PlainOptions {
  @Option(
      names = "--plain",
      description =
          "Send bare messages, as any RDMA program can. Sent is not committed: nothing tells a"
              + " plain sender what Kafka has.")
  boolean chosen;

  @Option(
      names = "--immediate",
      paramLabel = "N",
      description = "Attach this unsigned 32-bit number to every message.")
  @Nullable Long immediate;
}
