package io.rdmakafka.connect.config;

import io.rdmakafka.transport.InletOptions;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;
import java.util.Optional;

/** The bytes that a task asks the kernel to queue for each UDP port, and those that it gets. */
public record SocketQueue(int asked, int granted) {
  /**
   * Empty if there is no UDP port. It tries a socket, since many containers cannot read the
   * kernel's setting.
   */
  public static Optional<SocketQueue> onThisHost(DeviceSettings devices) {
    if (devices.specs().stream().noneMatch(spec -> spec.type() == InletOptions.Type.UDP)) {
      return Optional.empty();
    }
    int asked = devices.socketBytes();
    try (DatagramChannel socket = DatagramChannel.open()) {
      socket.setOption(StandardSocketOptions.SO_RCVBUF, asked);
      return Optional.of(new SocketQueue(asked, socket.getOption(StandardSocketOptions.SO_RCVBUF)));
    } catch (IOException e) {
      return Optional.empty(); // The task's own socket will fail too, and say why.
    }
  }

  public boolean isFarTooSmall() {
    return granted < asked / 2;
  }

  /** Has the fix, if one is needed. */
  public String describe() {
    String sizes =
        "Each UDP port asks for a queue of %d KiB, and net.core.rmem_max allows it %d KiB."
            .formatted(asked >> 10, granted >> 10);
    return isFarTooSmall()
        ? sizes
            + " A burst or a short pause of the worker will drop datagrams. Run this on the host,"
            + " and restart the worker: sudo sysctl -w net.core.rmem_max="
            + asked
        : sizes;
  }
}
