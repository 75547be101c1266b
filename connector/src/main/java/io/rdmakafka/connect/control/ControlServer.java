package io.rdmakafka.connect.control;

import com.sun.net.httpserver.HttpServer;
import io.rdmakafka.connect.config.Settings;
import io.rdmakafka.connect.metrics.Meters;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;

/** A task's control port. */
public final class ControlServer implements AutoCloseable {
  public static final Duration DEADLINE = Duration.ofSeconds(10);

  private final HttpServer server;
  private final Attendants attendants;

  /** Serves until it is closed. A request has until the deadline, from its first byte read. */
  public ControlServer(
      InetSocketAddress address,
      Settings settings,
      Endpoints endpoints,
      Meters meters,
      Duration deadline)
      throws IOException {
    server = HttpServer.create(address, 0);
    attendants = new Attendants("rdma-control-" + address.getPort(), deadline);
    server.setExecutor(attendants);
    server.createContext("/", new Routes(settings, endpoints, meters));
    server.start();
  }

  public InetSocketAddress address() {
    return server.getAddress();
  }

  @Override
  public void close() {
    server.stop(0);
    attendants.close();
  }
}
