package io.rdmakafka.cli;

import java.io.InputStream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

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
    System.exit(commandLine(System.in).execute(args));
  }

  static CommandLine commandLine(InputStream standardInput) {
    return new CommandLine(new RdmaKafka())
        .addSubcommand(new SendCommand(standardInput))
        .registerConverter(Target.class, Target::parse)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false); // A file's name may begin with @.
  }
}
