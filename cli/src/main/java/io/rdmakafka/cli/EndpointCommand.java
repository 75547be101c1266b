package io.rdmakafka.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmakafka.transport.HostAndPort;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code rdma-kafka endpoint}. */
@Command(
    name = "endpoint",
    description = "Shows, connects or resets a device's endpoint, and prints it as JSON.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class EndpointCommand {
  /** Which task to ask. */
  static final class Control {
    @Option(
        names = "--control",
        required = true,
        paramLabel = "HOST:PORT",
        description = "The task's control port: rdma.control.port, plus the task's number.")
    HostAndPort server;

    @Option(names = "--secret-file", paramLabel = "FILE", description = SecretSource.HELP)
    @Nullable Path secretFile;
  }

  /** The device's end. Numbers may be written as 0x1a. */
  static final class Peer {
    @Option(
        names = "--gid",
        required = true,
        paramLabel = "ADDRESS",
        description = "The device's IP address, or its GID.")
    String gid;

    @Option(
        names = "--qpn",
        paramLabel = "N",
        converter = Decoded.class,
        description = "Its queue pair's number. RC needs it.")
    @Nullable Integer qpn;

    @Option(
        names = "--psn",
        paramLabel = "N",
        converter = Decoded.class,
        description = "The number of its first packet. Default: 0.")
    @Nullable Integer psn;

    @Option(
        names = "--mtu",
        paramLabel = "BYTES",
        description = "Its MTU. Default: that of the task's port.")
    @Nullable Integer mtu;

    @Option(
        names = "--dscp",
        paramLabel = "N",
        description = "For the acknowledgements to it. Default: 0.")
    @Nullable Integer dscp;

    @Option(
        names = "--lid",
        paramLabel = "N",
        converter = Decoded.class,
        description = "Its LID, on InfiniBand.")
    @Nullable Integer lid;

    byte[] toJson() {
      ObjectNode json =
          JsonNodeFactory.instance
              .objectNode()
              .put("gid", gid)
              .put("qpn", qpn)
              .put("psn", psn)
              .put("mtu", mtu)
              .put("dscp", dscp)
              .put("lid", lid);
      json.properties().removeIf(member -> member.getValue().isNull());
      return json.toString().getBytes(UTF_8);
    }
  }

  /** Tools print these numbers in hexadecimal. A leading zero does not mean octal. */
  static final class Decoded implements CommandLine.ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      if (!text.matches("0[xX]\\p{XDigit}{1,7}|\\d{1,9}")) {
        throw new CommandLine.TypeConversionException("Write a number as 17 or as 0x11.");
      }
      return text.matches("\\d+") ? Integer.valueOf(text) : Integer.decode(text);
    }
  }

  private static final byte[] NO_BODY = {};

  @Spec CommandSpec spec;

  private final Map<String, String> environment;

  EndpointCommand(Map<String, String> environment) {
    this.environment = environment;
  }

  @Command(description = "Shows what a device must be told, and the endpoint's state and counts.")
  int show(
      @Mixin Control control,
      @Parameters(arity = "0..1", paramLabel = "NAME", description = "Default: all of the task's.")
          @Nullable String name)
      throws InterruptedException {
    return call(control, "GET", name, "", NO_BODY);
  }

  @Command(description = "Gives an RC or UC endpoint its device.")
  int connect(
      @Mixin Control control, @Parameters(paramLabel = "NAME") String name, @Mixin Peer peer)
      throws InterruptedException {
    return call(control, "PUT", name, "/peer", peer.toJson());
  }

  @Command(description = "Gives an endpoint a new queue pair, with a new number and no device.")
  int reset(@Mixin Control control, @Parameters(paramLabel = "NAME") String name)
      throws InterruptedException {
    return call(control, "DELETE", name, "/peer", NO_BODY);
  }

  private int call(
      Control control, String method, @Nullable String name, String suffix, byte[] body)
      throws InterruptedException {
    Console console = new Console(spec.commandLine().getOut(), spec.commandLine().getErr(), false);
    try {
      Usage.require(
          name == null || name.matches("[\\w.:-]{1,64}"),
          "That is no endpoint's name. See the connector's rdma.endpoints.");
      ControlClient client =
          new ControlClient(control.server, SecretSource.find(control.secretFile, environment));
      String path = name == null ? "/endpoints" : "/endpoints/" + name + suffix;
      console.result(client.call(method, path, body).toPrettyString());
      return ExitCode.OK;
    } catch (IllegalArgumentException e) {
      console.problem(String.valueOf(e.getMessage()));
      return ExitCode.USAGE;
    } catch (IOException e) {
      console.problem(String.valueOf(e.getMessage()));
      return ExitCode.SOFTWARE;
    }
  }
}
