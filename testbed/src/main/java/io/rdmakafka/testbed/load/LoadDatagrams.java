package io.rdmakafka.testbed.load;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine.Option;

/** Sends {@link Numbered} UDP datagrams at a steady rate, and prints the rate that it reached. */
public final class LoadDatagrams extends LoadProgram {
  /** After a longer stall it does not catch up, since that would be a burst. */
  private static final long MOST_BEHIND_NANOS = 2_000_000;

  private static final long SHORTEST_SLEEP_NANOS = 100_000;

  @Option(names = "--sender")
  int sender;

  @Option(names = "--rate", required = true)
  long rate;

  public static void main(String[] args) {
    new LoadDatagrams().runAndExit(args);
  }

  @Override
  public Integer call() throws IOException {
    Numbered messages = new Numbered(size);
    byte[] message = new byte[size];
    ByteBuffer buffer = ByteBuffer.allocateDirect(size);
    try (DatagramChannel socket = DatagramChannel.open()) {
      socket.bind(new InetSocketAddress(from, 0)).connect(peer());
      long start = System.nanoTime();
      long stalled = 0;
      for (long number = 0; number < count; number++) {
        long early = start + stalled + (long) (number * 1e9 / rate) - System.nanoTime();
        if (early > SHORTEST_SLEEP_NANOS) {
          LockSupport.parkNanos(early);
        }
        stalled += Math.max(0, -early - MOST_BEHIND_NANOS);
        messages.fill(message, 0, sender, number);
        socket.write(buffer.clear().put(message).flip());
      }
      System.out.println("rate " + Math.round(count * 1e9 / (System.nanoTime() - start)) + ".");
    }
    return 0;
  }
}
