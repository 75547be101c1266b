package io.rdmakafka.cli.selftest;

import io.rdmakafka.transport.Addresses;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;

/**
 * The TCP connection over which the two ends of one check keep in step. It does not depend on the
 * card, so both ends can tell what they saw when RDMA fails. One thread reads, and any may write.
 */
final class ControlChannel implements AutoCloseable {
  private static final String GREETING = "rdma-kafka selftest ";
  private static final int GREETING_MILLIS = 5000;

  private final Socket socket;
  private final DataInputStream in;
  private final DataOutputStream out;

  private ControlChannel(Socket socket) throws IOException {
    this.socket = socket;
    socket.setTcpNoDelay(true);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
  }

  /** Returns once the receiving end has agreed that {@code step} comes next. */
  static ControlChannel connect(InetAddress from, InetSocketAddress to, String step, Duration wait)
      throws IOException {
    Socket socket = new Socket();
    String expected;
    try {
      socket.bind(new InetSocketAddress(from, 0));
      socket.connect(to, (int) wait.toMillis());
      socket.setSoTimeout((int) wait.toMillis());
      ControlChannel channel = new ControlChannel(socket);
      channel.write(GREETING + step);
      expected = channel.read();
      if (expected.equals(step)) {
        socket.setSoTimeout(0);
        return channel;
      }
    } catch (IOException e) {
      socket.close();
      throw new IOException(
          "No self-test answers at %s from %s (%s). Check that rdma-kafka selftest --listen is running there, and that no firewall drops that TCP port."
              .formatted(Addresses.format(to), Addresses.format(from), e),
          e);
    }
    socket.close();
    throw new IOException(
        "The other end expects \"%s\", and this one \"%s\". Start both anew, with the same release and --transport."
            .formatted(expected, step));
  }

  /** Waits for a sending end that asks for {@code step}, and turns all others away. */
  static ControlChannel accept(ServerSocket listener, String step, Duration wait)
      throws IOException {
    long deadline = System.nanoTime() + wait.toNanos();
    for (long left; (left = (deadline - System.nanoTime()) / 1_000_000) > 0; ) {
      listener.setSoTimeout((int) left);
      Socket socket;
      try {
        socket = listener.accept();
      } catch (SocketTimeoutException e) {
        break;
      }
      ControlChannel channel = new ControlChannel(socket);
      if (channel.agreesOn(step)) {
        return channel;
      }
      channel.close();
    }
    throw new IOException(
        "No sending end came for \"%s\" in %d s.".formatted(step, wait.toSeconds()));
  }

  private boolean agreesOn(String step) {
    try {
      socket.setSoTimeout(GREETING_MILLIS);
      String greeting = read();
      socket.setSoTimeout(0);
      write(step);
      return greeting.equals(GREETING + step);
    } catch (IOException notASelfTest) {
      return false;
    }
  }

  InetAddress localAddress() {
    return socket.getLocalAddress();
  }

  InetAddress peerAddress() {
    return socket.getInetAddress();
  }

  /** Blocks until a message comes, or the channel closes. */
  String read() throws IOException {
    return in.readUTF();
  }

  synchronized void write(String message) throws IOException {
    out.writeUTF(message);
    out.flush();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
