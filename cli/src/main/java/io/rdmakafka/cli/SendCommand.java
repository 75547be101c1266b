package io.rdmakafka.cli;

import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.PlainSender;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportKind;
import io.rdmakafka.transport.TransportOptions;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "send",
    sortOptions = false,
    description = {
      "Sends files or standard input to the connector, one message for each line.",
      "Lines end in LF or CRLF, which is left out; all other bytes pass unchanged. The command"
          + " waits while the connector has no free buffer."
    },
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:Every message is in the connector's buffers. That is not yet in Kafka.",
      "1:Something was not sent.",
      "2:The command line is wrong."
    })
final class SendCommand implements Callable<Integer> {
  private static final int MAX_SEND_BUFFER = 1 << 30;

  @Option(
      names = "--to",
      required = true,
      split = ",",
      paramLabel = "HOST:PORT",
      description = "Where the task listens. Of several, the first that accepts gets everything.")
  List<Target> targets = new ArrayList<>();

  @Option(
      names = "--transport",
      paramLabel = "verbs|fabric",
      description = "The connector's rdma.transport. Default: ${DEFAULT-VALUE}.")
  TransportKind transport = TransportKind.VERBS;

  @Option(
      names = "--plain",
      required = true,
      description =
          "Send bare messages, as any RDMA program can. Sent is not committed: nothing tells a"
              + " plain sender what Kafka has.")
  boolean plain;

  @Option(names = "--whole-file", description = "Send each file as one message.")
  boolean wholeFile;

  @Option(
      names = "--immediate",
      paramLabel = "N",
      description = "Attach this unsigned 32-bit number to every message.")
  @Nullable Long immediate;

  @Option(
      names = "--from",
      paramLabel = "IP",
      description = "The local address, and so the device. Default: the route's.")
  @Nullable InetAddress from;

  @Option(
      names = "--send-buffer",
      paramLabel = "BYTES",
      description =
          "Memory for messages on their way, and so the largest one. Pinned on verbs. Default:"
              + " ${DEFAULT-VALUE}.")
  int sendBuffer = 4 << 20;

  @Option(
      names = "--connect-timeout-ms",
      paramLabel = "MS",
      description = "How long to try each target. Default: ${DEFAULT-VALUE}.")
  int connectTimeoutMillis = 10_000;

  @Parameters(paramLabel = "FILE", description = "What to send. None, or -, is standard input.")
  List<String> files = new ArrayList<>();

  @Spec
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  CommandSpec spec;

  private final InputStream standardInput;

  SendCommand(InputStream standardInput) {
    this.standardInput = standardInput;
  }

  @Override
  public Integer call() {
    checkArguments();
    List<String> refusals = new ArrayList<>();
    for (Target target : targets) {
      try (PlainSender sender = connect(target)) {
        return send(sender, new PlainTransfer(sender, target, immediate));
      } catch (IOException e) {
        refusals.add("Cannot connect to %s. %s%s".formatted(target, e.getMessage(), advice(e)));
      }
    }
    return fail(String.join(System.lineSeparator(), refusals));
  }

  /** Checks the files too, so that a wrong name does not leave half of them sent. */
  private void checkArguments() {
    require(immediate == null || immediate >>> 32 == 0, "--immediate takes 0 to 4294967295.");
    require(
        sendBuffer >= 1 && sendBuffer <= MAX_SEND_BUFFER,
        "--send-buffer takes 1 to " + MAX_SEND_BUFFER + ".");
    require(connectTimeoutMillis >= 1, "--connect-timeout-ms takes 1 or more.");
    for (String name : files) {
      File file = new File(name);
      require(
          name.equals("-") || (file.canRead() && !file.isDirectory()),
          "Cannot read " + name + ": it is missing, a folder, or not yours to read.");
    }
  }

  private PlainSender connect(Target target) throws IOException {
    InetSocketAddress peer = target.resolve();
    InetAddress local = from != null ? from : Addresses.localAddressFor(peer);
    return PlainSender.connect(
        new TransportOptions(transport, local),
        peer,
        sendBuffer,
        Duration.ofMillis(connectTimeoutMillis));
  }

  private int send(PlainSender sender, PlainTransfer transfer) {
    String inputProblem = null;
    try {
      try {
        for (String file : files.isEmpty() ? List.of("-") : files) {
          read(file, transfer);
        }
      } catch (TransportException e) {
        throw e;
      } catch (IOException e) {
        inputProblem = "Stopped early. " + e.getMessage();
      }
      sender.flush(); // Also after bad input, so that the summary says exactly where it stopped.
    } catch (TransportException e) {
      return fail(transfer.explain(e));
    } catch (IOException e) {
      return fail(String.valueOf(e.getMessage()));
    }
    spec.commandLine().getOut().println(transfer.summary());
    return inputProblem == null ? ExitCode.OK : fail(inputProblem);
  }

  private void read(String file, PlainTransfer transfer) throws IOException {
    boolean standard = file.equals("-");
    // FileInputStream, since it can also tell whether a pipe has bytes waiting.
    try (InputStream opened = standard ? null : new FileInputStream(file)) {
      MessageReader reader =
          opened == null
              ? new MessageReader("standard input", standardInput, sendBuffer, transfer)
              : new MessageReader(file, opened, sendBuffer, transfer);
      if (wholeFile) {
        reader.readWhole();
      } else {
        reader.readLines();
      }
    }
  }

  private String advice(IOException failure) {
    if (!(failure instanceof TransportException e)) {
      return "";
    }
    return switch (e.reason()) {
      case NO_DEVICE, NO_LIBRARY ->
          transport == TransportKind.VERBS
              ? " If the connector has rdma.transport=fabric, add --transport fabric."
              : "";
      case MEMORY_LOCK_LIMIT -> " Or lower --send-buffer.";
      default -> "";
    };
  }

  private void require(boolean condition, String problem) {
    if (!condition) {
      throw new ParameterException(spec.commandLine(), problem);
    }
  }

  private int fail(String message) {
    spec.commandLine().getErr().println(message);
    return ExitCode.SOFTWARE;
  }
}
