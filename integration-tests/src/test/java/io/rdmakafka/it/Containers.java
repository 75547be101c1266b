package io.rdmakafka.it;

import io.rdmakafka.testbed.Site;
import io.rdmakafka.testbed.Testbed;
import io.rdmakafka.transport.TransportKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.testcontainers.containers.Network;

/** A network with a container for the broker and one for senders. Tests add their workers'. */
final class Containers implements AutoCloseable {
  final Testbed testbed;
  final Container senders;
  private final Network network = Network.newNetwork();
  private Container broker;

  Containers() throws IOException, InterruptedException {
    testbed =
        new Testbed(
            Path.of("target", "logs"),
            true,
            Path.of("/tmp"),
            folder -> broker = new Container(folder, network, new Container.Spec("broker")));
    senders = add(new Container.Spec("senders"));
  }

  Container add(Container.Spec spec) throws IOException {
    return testbed.add(folder -> new Container(folder, network, spec));
  }

  Container broker() {
    return broker;
  }

  /** Containers share the host's kernel, which may have no RDMA. */
  Site siteOf(String... workers) {
    return new Site(senders, TransportKind.FABRIC, "eth0", List.of(workers), senders.spec.name());
  }

  @Override
  public void close() {
    testbed.close();
    network.close();
  }
}
