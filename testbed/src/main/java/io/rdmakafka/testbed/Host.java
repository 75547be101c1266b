package io.rdmakafka.testbed;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** This machine. Its servers listen on loopback. */
public final class Host extends Machine {
  // Below the ports of outgoing connections, which could take one before its server binds it.
  private static final AtomicInteger nextPort =
      new AtomicInteger(20_000 + (int) (ProcessHandle.current().pid() % 50) * 200);

  private final List<Process> scripts = new ArrayList<>();
  private boolean closed;

  Host(Path folder) {
    super(folder);
  }

  /** Returns the first of some neighbouring ports that are free on loopback. */
  public static int freePorts(int count) throws IOException {
    for (int tries = 0; tries < 1000; tries++) {
      int first = nextPort.getAndAdd(count);
      if (IntStream.range(first, first + count).allMatch(Host::isFree)) {
        return first;
      }
    }
    throw new IOException("No free port was found on loopback.");
  }

  private static boolean isFree(int port) {
    try {
      new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
      return true;
    } catch (IOException taken) {
      return false;
    }
  }

  /** A session of its own keeps Ctrl-C from it, so that only {@link #close} ends it. */
  @Override
  protected synchronized void launch(Path script) throws IOException {
    if (closed) {
      throw new IOException("The testbed is closed.");
    }
    scripts.removeIf(process -> !process.isAlive());
    scripts.add(
        new ProcessBuilder("setsid", "bash", script.toString()).directory(folder.toFile()).start());
  }

  @Override
  protected List<String> jvmFlags() {
    return List.of("-XX:+UseParallelGC");
  }

  @Override
  protected int serverPort() throws IOException {
    return freePorts(1);
  }

  @Override
  protected String serverAddress() {
    return "127.0.0.1";
  }

  @Override
  protected String bootstrapServers(Broker broker) {
    return broker.address();
  }

  @Override
  public synchronized void close() {
    closed = true;
    for (Process script : scripts) {
      // A script ends when its program does, and may not have started it yet.
      while (script.isAlive()) {
        script.descendants().forEach(ProcessHandle::destroyForcibly);
        LockSupport.parkNanos(10_000_000);
      }
    }
  }
}
