package io.rdmakafka.cli;

import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "send",
    sortOptions = false,
    abbreviateSynopsis = true,
    customSynopsis = "rdma-kafka send --to HOST:PORT (--stream ID | --plain) [OPTIONS] [FILE...]",
    description = {
      "Sends files or standard input to the connector, one record for each line.",
      "Lines end in LF or CRLF, which is left out; all other bytes pass unchanged. The command"
          + " waits while Kafka is behind."
    },
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:Kafka has every record. With --plain, only the connector's buffers do.",
      "1:Something was not sent, or not committed.",
      "2:The command line is wrong."
    })
final class SendCommand implements Callable<Integer> {
  @Mixin ConnectionOptions connection = new ConnectionOptions();

  @Option(names = "--whole-file", description = "Send each file as one record.")
  boolean wholeFile;

  @ArgGroup(validate = false, heading = "%nAs a stream, which loses nothing:%n")
  StreamOptions stream = new StreamOptions();

  @ArgGroup(validate = false, heading = "%nAs plain messages:%n")
  PlainOptions plain = new PlainOptions();

  @Parameters(paramLabel = "FILE", description = "What to send. None, or -, is standard input.")
  List<String> files = new ArrayList<>();

  @Spec
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  CommandSpec spec;

  private final InputStream standardInput;
  private final Map<String, String> environment;
  private final boolean onTerminal;

  SendCommand(InputStream standardInput, Map<String, String> environment, boolean onTerminal) {
    this.standardInput = standardInput;
    this.environment = environment;
    this.onTerminal = onTerminal;
  }

  @Override
  public Integer call() throws InterruptedException {
    Console console =
        new Console(spec.commandLine().getOut(), spec.commandLine().getErr(), onTerminal);
    Transfer transfer;
    try {
      transfer = plan(console);
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), e.getMessage());
    }
    return transfer.run() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  /** Checks the files too, so that a wrong name does not leave half of them sent. */
  private Transfer plan(Console console) {
    Usage.require(plain.chosen != (stream.id != null), "Give either --stream ID or --plain.");
    Usage.require(
        plain.chosen ? !stream.isUsed() : plain.immediate == null,
        plain.chosen
            ? "--resume, --secret-file, --retry-timeout-ms and --progress-timeout-ms need --stream."
            : "--immediate needs --plain.");
    connection.check();
    Input input = new Input(files, wholeFile, standardInput);
    return plain.chosen
        ? new PlainTransfer(connection, plain, input, console)
        : new StreamTransfer(
            stream.toBuilder(connection, environment), stream.resume, input, console);
  }
}
