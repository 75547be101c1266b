package io.rdmakafka.testbed;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Loopback ports that no other testbed on this machine will take, even while their server is down.
 * A JVM owns a block of ports by listening on its first for as long as it lives.
 */
public final class Ports {
  // Below the ports of outgoing connections, which could take one before its server binds it.
  private static final int FIRST = 20_000;
  private static final int END = 32_000;
  private static final int BLOCK = 100;

  // Kept so that the collector does not close them.
  private static final List<ServerSocket> blocks = new ArrayList<>();
  private static int next = FIRST;
  private static int blockEnd = FIRST;

  private Ports() {}

  /** Returns the first of some neighbouring free ports. */
  public static synchronized int claim(int count) throws IOException {
    while (true) {
      if (next + count > blockEnd) {
        claimBlock();
      }
      int first = next;
      next += count;
      if (IntStream.range(first, next).allMatch(Ports::isFree)) {
        return first;
      }
    }
  }

  private static void claimBlock() throws IOException {
    for (int start = blockEnd; start < END; start += BLOCK) {
      try {
        blocks.add(listen(start));
      } catch (IOException taken) {
        continue;
      }
      next = start + 1;
      blockEnd = start + BLOCK;
      return;
    }
    throw new IOException("No port from " + FIRST + " to " + END + " is free on loopback.");
  }

  private static boolean isFree(int port) {
    try {
      listen(port).close();
      return true;
    } catch (IOException taken) {
      return false;
    }
  }

  private static ServerSocket listen(int port) throws IOException {
    return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
  }
}
