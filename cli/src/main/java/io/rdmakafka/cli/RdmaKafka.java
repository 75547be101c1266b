package io.rdmakafka.cli;

import io.rdmakafka.transport.HostAndPort;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. */
@Command(
    name = "rdma-kafka",
    description = "Tools for the RDMA source connector of Kafka Connect.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = RdmaKafka.Version.class)
public final class RdmaKafka {
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"rdma-kafka " + RdmaKafka.class.getPackage().getImplementationVersion()};
    }
  }

  private RdmaKafka() {}

  public static void main(String[] args) {
    System.exit(commandLine(System.in, System.getenv(), isTerminal()).execute(args));
  }

  static CommandLine commandLine(
      InputStream input, Map<String, String> environment, boolean onTerminal) {
    return new CommandLine(new RdmaKafka())
        .addSubcommand(new SendCommand(input, environment, onTerminal))
        .addSubcommand(new DoctorCommand(environment))
        .addSubcommand(new SelfTestCommand())
        .addSubcommand(new EndpointCommand(environment))
        .addSubcommand(new JournalCommand())
        .registerConverter(HostAndPort.class, RdmaKafka::parseTarget)
        .setParameterExceptionHandler((e, arguments) -> explain(e))
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false); // A file's name may begin with @.
  }

  /**
   * The whole usage text would push the cause off the screen, so only a list of commands gets it.
   */
  private static int explain(ParameterException mistake) {
    CommandLine command = mistake.getCommandLine();
    command.getErr().println(mistake.getMessage());
    UnmatchedArgumentException.printSuggestions(mistake, command.getErr());
    if (command.getSubcommands().isEmpty()) {
      command.getErr().printf("See %s --help.%n", command.getCommandSpec().qualifiedName());
    } else {
      command.usage(command.getErr());
    }
    command.getErr().flush();
    return CommandLine.ExitCode.USAGE;
  }

  private static HostAndPort parseTarget(String text) {
    try {
      return HostAndPort.parse(text);
    } catch (IllegalArgumentException e) {
      throw new CommandLine.TypeConversionException(e.getMessage());
    }
  }

  /** Asks about standard error alone: {@code System.console()} is null once the input is a pipe. */
  private static boolean isTerminal() {
    try {
      return Files.readSymbolicLink(Path.of("/proc/self/fd/2"))
          .toString()
          .matches("/dev/(pts/|tty).*");
    } catch (IOException e) {
      return false;
    }
  }
}
