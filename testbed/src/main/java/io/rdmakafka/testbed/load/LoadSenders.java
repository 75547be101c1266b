package io.rdmakafka.testbed.load;

import io.rdmakafka.testbed.Wait;
import io.rdmakafka.transport.PlainSender;
import io.rdmakafka.transport.TransportOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The process behind a {@link Load}: a thread and a connection for each sender. */
public final class LoadSenders extends LoadProgram {
  @Option(names = "--senders")
  int senders;

  @Option(names = "--depth")
  int depth;

  /** How many records share a message. */
  @Option(names = "--pack")
  int pack = 1;

  /** Keeps the second half back until this file exists, so that a fault cannot come too late. */
  @Option(names = "--second-half-after")
  @Nullable Path secondHalfAfter;

  public static void main(String[] args) {
    new LoadSenders().runAndExit(args);
  }

  @Override
  public Integer call() throws IOException, InterruptedException, ExecutionException {
    List<PlainSender> connections = new ArrayList<>();
    while (connections.size() < senders) {
      connections.add(connect());
    }
    List<FutureTask<Long>> tasks = new ArrayList<>();
    for (PlainSender connection : connections) {
      int sender = tasks.size();
      tasks.add(new FutureTask<>(() -> send(connection, sender)));
      new Thread(tasks.get(sender)).start();
    }
    boolean done;
    do {
      Thread.sleep(200);
      done = tasks.stream().allMatch(FutureTask::isDone);
      System.out.println("sent " + connections.stream().mapToLong(PlainSender::sent).sum() + ".");
    } while (!done);
    for (FutureTask<Long> task : tasks) {
      task.get();
    }
    return 0;
  }

  private PlainSender connect() throws IOException {
    return PlainSender.connect(
        new TransportOptions(kind, from).sendDepth(depth), peer(), 4 << 20, Duration.ofMinutes(1));
  }

  private long send(PlainSender connection, int sender) throws IOException, InterruptedException {
    try (connection) {
      Path gate = secondHalfAfter;
      if (gate == null) {
        sendRange(connection, sender, 0, count);
      } else {
        sendRange(connection, sender, 0, count / 2);
        Wait.until(gate + " to exist", () -> Files.exists(gate));
        sendRange(connection, sender, count / 2, count);
      }
      return connection.sent();
    }
  }

  private void sendRange(PlainSender connection, int sender, long first, long end)
      throws IOException {
    Numbered messages = new Numbered(size);
    byte[] message = new byte[pack * RecordSize.longest(size)];
    for (long number = first; number < end; ) {
      int length = 0;
      for (int packed = 0; packed < pack && number < end; packed++) {
        length += messages.fill(message, length, sender, number++);
      }
      connection.send(message, 0, length);
    }
    connection.flush();
  }
}
