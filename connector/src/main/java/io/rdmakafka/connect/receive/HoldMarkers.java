package io.rdmakafka.connect.receive;

import io.rdmakafka.connect.device.EndpointSpec;
import io.rdmakafka.connect.journal.JournalFolder;
import io.rdmakafka.connect.journal.JournalFolder.Kind;
import io.rdmakafka.transport.Addresses;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Say that a receiver without a task holds some ports and a journal. Whoever needs one removes its
 * marker, and the receiver then closes. Each is a system property, for every version of the plugin
 * in this JVM, and a file beside the journals, for other workers on this host. So their names must
 * not change.
 */
final class HoldMarkers {
  private static final Logger log = LoggerFactory.getLogger(HoldMarkers.class);
  private static final String PROPERTY = "io.rdmakafka.hold.";

  private final List<String> properties = new ArrayList<>();
  private final List<Path> files = new ArrayList<>();

  HoldMarkers(ReceiverOptions options, InetSocketAddress address, @Nullable Path journal) {
    JournalFolder folder = options.journal().folder();
    List<String> names = new ArrayList<>();
    names.add(listenPortOf(options) + Addresses.format(address.getAddress()));
    // Two tasks can have one port number for different groups, and must not share a marker.
    for (EndpointSpec spec : endpointsWithPorts(options)) {
      names.add(portOf(spec) + Addresses.format(addressOf(spec, address)));
    }
    for (String name : names) {
      System.setProperty(PROPERTY + name, "held");
      properties.add(PROPERTY + name);
      if (folder != null) {
        create(folder.resolve(name, Kind.HOLD));
      }
    }
    if (journal != null) {
      create(Kind.HOLD.beside(journal));
    }
  }

  private void create(Path marker) {
    try {
      files.add(Files.write(marker, new byte[0]));
    } catch (IOException e) {
      log.debug("Other workers will have to wait for the hold to end.", e);
    }
  }

  /** Asks for the task's port, which is taken. Tells whether a held receiver may have it. */
  static boolean askForListenPort(ReceiverOptions options) {
    return askFor(listenPortOf(options), options.journal().folder());
  }

  /** It asks before it tries, since two queue pairs can both ask for one port's raw packets. */
  static void askForEndpointPorts(ReceiverOptions options, InetSocketAddress listener) {
    JournalFolder folder = options.journal().folder();
    for (EndpointSpec spec : endpointsWithPorts(options)) {
      InetAddress address = addressOf(spec, listener);
      if (address.isAnyLocalAddress()) {
        askFor(portOf(spec), folder);
      } else {
        // The same port of another address or group is not in the way.
        for (String ip : List.of(Addresses.format(address), "0.0.0.0", "0:0:0:0:0:0:0:0")) {
          askForExactly(portOf(spec) + ip, folder);
        }
      }
    }
  }

  private static InetAddress addressOf(EndpointSpec spec, InetSocketAddress listener) {
    return Objects.requireNonNullElse(spec.address(), listener.getAddress());
  }

  private static void askForExactly(String name, @Nullable JournalFolder folder) {
    System.clearProperty(PROPERTY + name);
    if (folder != null) {
      folder.resolve(name, Kind.HOLD).toFile().delete();
    }
  }

  boolean isAskedFor() {
    return properties.stream().anyMatch(name -> System.getProperty(name) == null)
        || files.stream().anyMatch(Files::notExists);
  }

  void remove() {
    properties.forEach(System::clearProperty);
    files.forEach(file -> file.toFile().delete());
  }

  private static boolean askFor(String port, @Nullable JournalFolder folder) {
    boolean found =
        System.getProperties()
            .keySet()
            .removeIf(name -> name.toString().startsWith(PROPERTY + port));
    try {
      for (Path file : folder == null ? List.<Path>of() : folder.list(port, Kind.HOLD)) {
        found |= Files.deleteIfExists(file);
      }
    } catch (IOException e) {
      log.debug("Cannot ask other workers on this host for the port.", e);
    }
    return found;
  }

  private static String listenPortOf(ReceiverOptions options) {
    return options.listen().transport() + "." + options.listen().port() + ".";
  }

  private static List<EndpointSpec> endpointsWithPorts(ReceiverOptions options) {
    return options.devices().endpoints().stream().filter(spec -> spec.port() > 0).toList();
  }

  private static String portOf(EndpointSpec spec) {
    return (spec.provider() == null ? "udp." : "rdm.") + spec.port() + ".";
  }
}
