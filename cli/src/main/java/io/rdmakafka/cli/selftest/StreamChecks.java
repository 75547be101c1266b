package io.rdmakafka.cli.selftest;

import io.rdmakafka.cli.doctor.Finding.Check;
import io.rdmakafka.connect.preflight.StandInWorker;
import io.rdmakafka.sender.DeliveryReport;
import io.rdmakafka.sender.SenderListener;
import io.rdmakafka.sender.SenderStatistics;
import io.rdmakafka.sender.StreamException;
import io.rdmakafka.sender.StreamSender;
import io.rdmakafka.transport.Addresses;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.LongToIntFunction;

/** Checks the Java sender's streams against the connector's real task. */
final class StreamChecks {
  private static final int RECORD_BYTES = 1000;

  /** Small ones between ones that just fit a default buffer, just do not, and need many READs. */
  private static final int[] MIXED_SIZES = {
    0, 69_000, 1, 69_632, 100, 300_000, Payloads.MOST_BYTES, 4096
  };

  /** Each third of a restarted stream. */
  private static final int BATCH = 100;

  /** Small, so that a slow link has little left to send when the rate's time is up. */
  private static final int SENDER_MEMORY = 4 << 20;

  /** The check's own timeout ends the sender's waits. */
  private static final Duration UNTIL_STOPPED = Duration.ofDays(1);

  private StreamChecks() {}

  static List<Scenario> all() {
    return List.of(
        new Scenario(
            Check.STREAM,
            "large records",
            end -> receive(end, StreamChecks::mixedSize),
            StreamChecks::sendMixed),
        new Scenario(
            Check.STREAM,
            "reconnect and resume",
            StreamChecks::restart,
            StreamChecks::sendThroughRestart),
        new Scenario(
            Check.RATE,
            "stream of %d-byte records".formatted(RECORD_BYTES),
            end -> receive(end, number -> RECORD_BYTES),
            StreamChecks::sendForRate));
  }

  private static int mixedSize(long number) {
    return MIXED_SIZES[(int) (number % MIXED_SIZES.length)];
  }

  private static String receive(End end, LongToIntFunction sizes)
      throws IOException, InterruptedException {
    new Topic(end, sizes).writeAll();
    return "";
  }

  private static String sendMixed(End end)
      throws IOException, InterruptedException, TimeoutException {
    StreamSender sender = connect(end, end.hear("the task to start"), false);
    int count = 2 * MIXED_SIZES.length;
    for (int i = 0; i < count; i++) {
      sender.send(Payloads.record(i, mixedSize(i)), report -> {});
    }
    flush(sender, 0);
    end.tell(count);
    return "%d records of 0 to %d bytes were written intact and in order."
        .formatted(count, Payloads.MOST_BYTES);
  }

  private static String sendForRate(End end)
      throws IOException, InterruptedException, TimeoutException {
    StreamSender sender = connect(end, end.hear("the task to start"), false);
    Rate rate = new Rate();
    long count = 0;
    for (; rate.isRunning(); count++) {
      sender.send(Payloads.record(count, RECORD_BYTES), report -> {});
    }
    flush(sender, 0);
    end.tell(count);
    return rate.describe(count, "records", RECORD_BYTES);
  }

  private static String restart(End end) throws IOException, InterruptedException {
    Topic topic = new Topic(end, number -> RECORD_BYTES);
    topic.writeAll();
    end.tell(BATCH);
    end.await("records to lose", () -> topic.worker.lose() > 0);
    topic.worker.restart();
    topic.writeAll();
    return "";
  }

  private static String sendThroughRestart(End end)
      throws IOException, InterruptedException, TimeoutException {
    long port = end.hear("the task to start");
    StreamSender first = connect(end, port, false);
    sendBatch(first, 0);
    flush(first, 0);
    end.tell(BATCH);
    end.hear("the task to stop writing");
    sendBatch(first, BATCH);
    flush(first, 1);
    first.close(Duration.ZERO);

    StreamSender second = connect(end, port, true);
    End.require(
        second.resumedAfter() == 2 * BATCH,
        "A new sender resumed after record %d, and not %d."
            .formatted(second.resumedAfter(), 2 * BATCH));
    sendBatch(second, 2 * BATCH);
    flush(second, 0);
    end.tell(3 * BATCH);
    return "Through a restart of the task and a new sender, each of %d records was written once."
        .formatted(3 * BATCH);
  }

  private static void sendBatch(StreamSender sender, int first)
      throws IOException, InterruptedException {
    for (int i = first; i < first + BATCH; i++) {
      sender.send(Payloads.record(i, RECORD_BYTES), report -> {});
    }
  }

  private static StreamSender connect(End end, long port, boolean resume)
      throws IOException, InterruptedException {
    end.waitingFor("the task to let the sender in");
    StreamSender sender =
        StreamSender.builder(
                "selftest", Addresses.format(new InetSocketAddress(end.peerAddress(), (int) port)))
            .transport(end.transport)
            .localAddress(end.address())
            .trafficClass(end.trafficClass)
            .label("selftest")
            .resume(resume)
            .memory(SENDER_MEMORY)
            .listener(
                new SenderListener() {
                  @Override
                  public void onProblem(String problem) {
                    end.waitingFor(
                        "the task, after this problem: " + problem.replaceFirst("\\.$", ""));
                  }
                })
            .connect();
    end.closeLast(() -> abandon(sender));
    end.waitingFor("its records to be committed");
    return sender;
  }

  private static void abandon(StreamSender sender) {
    try {
      sender.close(Duration.ZERO);
    } catch (StreamException unconfirmed) {
      // The check has already failed, and said why.
    }
  }

  /** A stream mends a broken connection by itself, which must not hide that the card broke it. */
  private static void flush(StreamSender sender, int reconnects)
      throws IOException, InterruptedException, TimeoutException {
    sender.flush(UNTIL_STOPPED);
    SenderStatistics counts = sender.statistics();
    long committed = counts.count(DeliveryReport.Outcome.COMMITTED);
    End.require(
        committed == counts.accepted(),
        "Only %d of %d records were committed.".formatted(committed, counts.accepted()));
    End.require(
        counts.reconnects() == reconnects,
        "The sender reconnected %d times, and not %d.".formatted(counts.reconnects(), reconnects));
  }

  /** Stands for Kafka: it verifies and counts what the task would write. */
  private static final class Topic {
    final StandInWorker worker;
    private final End end;
    private final LongToIntFunction sizes;
    private long written;

    Topic(End end, LongToIntFunction sizes) throws IOException {
      this.end = end;
      this.sizes = sizes;
      worker = new StandInWorker(end.transport, end.address());
      end.closeLast(worker::close);
      end.tell(worker.port());
    }

    /** Writes until the sender tells how many it has been told are committed. */
    void writeAll() throws IOException, InterruptedException {
      end.await(
          "the stream's records",
          () -> {
            for (byte[] value : worker.write()) {
              Payloads.verify(written, sizes.applyAsInt(written), ByteBuffer.wrap(value));
              written++;
            }
            return end.hasHeard();
          });
      long committed = end.hear("the count");
      End.require(
          written == committed,
          "%d records were written, but the sender was told of %d.".formatted(written, committed));
    }
  }
}
