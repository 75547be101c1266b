package io.rdmakafka.cli.selftest;

import io.rdmakafka.cli.doctor.Finding.Check;
import io.rdmakafka.transport.EventHandler;
import io.rdmakafka.transport.Region;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.LongToIntFunction;
import java.util.stream.IntStream;

/** Checks that messages and READs carry their bytes, and measures how fast messages go. */
final class MessageChecks {
  private static final int BUFFER_BYTES = 68 * 1024;
  private static final int POOL_BYTES = 2 << 20;
  private static final int CREDITS_A_WINDOW = 4;

  /** Around the limits of inline data, around one to three packets of each MTU, and a buffer. */
  private static final int[] SIZES =
      IntStream.of(
              1,
              4,
              16,
              32,
              64,
              128,
              256,
              512,
              768,
              1024,
              1536,
              2048,
              3072,
              4096,
              6144,
              8192,
              12288,
              65536,
              BUFFER_BYTES - 1)
          .flatMap(size -> IntStream.of(size - 1, size, size + 1))
          .toArray();

  private static final int[] IMMEDIATES = {0, 0x0102_0304, 0xFFFF_FFFF};
  private static final int[] READS = {1, 4097, 300_000, 695_902};
  private static final int SMALL_BYTES = 16;

  private MessageChecks() {}

  static List<Scenario> all() {
    return List.of(
        sizes(),
        new Scenario(
                Check.TRANSFER,
                "immediates",
                MessageChecks::receiveImmediates,
                MessageChecks::sendImmediates)
            .asOptionalOnIwarp(),
        new Scenario(Check.TRANSFER, "RDMA READ", MessageChecks::read, MessageChecks::expose),
        rate(128),
        rate(65_536));
  }

  static Scenario sizes() {
    LongToIntFunction sizes = number -> SIZES[(int) (number % SIZES.length)];
    return new Scenario(
        Check.TRANSFER,
        "sizes",
        end -> receiveAll(end, BUFFER_BYTES, sizes),
        end -> {
          Connection connection = connectForCredits(end, BUFFER_BYTES);
          long count =
              sendAll(end, connection, BUFFER_BYTES, sizes, number -> number < 2L * SIZES.length);
          return "%d messages of 0 to %d bytes arrived intact and in order."
              .formatted(count, BUFFER_BYTES);
        });
  }

  private static Scenario rate(int size) {
    return new Scenario(
        Check.RATE,
        "messages of %d bytes".formatted(size),
        end -> receiveAll(end, size, number -> size),
        end -> {
          Connection connection = connectForCredits(end, size);
          Rate rate = new Rate();
          long count = sendAll(end, connection, size, number -> size, number -> rate.isRunning());
          return rate.describe(count, "messages", size);
        });
  }

  private static int windowFor(int slotBytes) {
    return Math.min(Connection.MOST_SLOTS, Integer.highestOneBit(POOL_BYTES / slotBytes));
  }

  /**
   * Returns credits, which are empty messages, since on iWARP a sender cannot wait for a buffer.
   */
  private static String receiveAll(End end, int slotBytes, LongToIntFunction sizes)
      throws IOException, InterruptedException {
    int window = windowFor(slotBytes);
    Connection connection = Connection.listen(end, window, slotBytes);
    connection.accept(window);
    long count = Long.MAX_VALUE;
    for (long number = 0; number < count; ) {
      if (end.hasHeard()) {
        count = end.hear("the count");
        End.require(number <= count, "More messages arrived than were sent.");
      } else if (count == Long.MAX_VALUE && !connection.hasMessage()) {
        connection.await(
            "message " + number + ", of " + sizes.applyAsInt(number) + " bytes",
            () -> connection.hasMessage() || end.hasHeard());
      } else {
        connection.receive(connection.expect(number, sizes.applyAsInt(number)).slot());
        if (++number % (window / CREDITS_A_WINDOW) == 0) {
          connection.transport.flush();
          connection.send(0, 0, 0);
        }
      }
    }
    end.tell(count);
    return "";
  }

  /** Credits have no bytes, so their receives can name a slot that is also sent from. */
  private static Connection connectForCredits(End end, int slotBytes)
      throws IOException, InterruptedException {
    Connection connection = Connection.connect(end, windowFor(slotBytes), slotBytes);
    for (int i = 0; i < CREDITS_A_WINDOW; i++) {
      connection.receive(0);
    }
    connection.transport.flush();
    return connection;
  }

  /** Returns the count, once the receiver has verified them all. */
  private static long sendAll(
      End end, Connection connection, int slotBytes, LongToIntFunction sizes, LongPredicate goesOn)
      throws IOException, InterruptedException {
    int window = windowFor(slotBytes);
    long allowed = window;
    long number = 0;
    for (; goesOn.test(number); number++) {
      if (number == allowed) {
        connection.await("the receiver to return buffers", connection::hasMessage);
        connection.receive(connection.expect(0, 0).slot());
        connection.transport.flush();
        allowed += window / CREDITS_A_WINDOW;
      }
      connection.awaitSent(number - window + 1);
      connection.send((int) (number % window), number, sizes.applyAsInt(number));
    }
    connection.awaitSent(number);
    end.tell(number);
    return end.hear("the receiver to have them all");
  }

  private static String receiveImmediates(End end) throws IOException, InterruptedException {
    int count = 2 * IMMEDIATES.length + 1;
    Connection connection = Connection.listen(end, count, SMALL_BYTES);
    connection.accept(count);
    for (int i = 0; i < IMMEDIATES.length; i++) {
      requireImmediate(connection.expect(i, SMALL_BYTES), Integer.toUnsignedLong(IMMEDIATES[i]));
      requireImmediate(connection.expect(i, 0), Integer.toUnsignedLong(IMMEDIATES[i]));
    }
    requireImmediate(connection.expect(0, SMALL_BYTES), EventHandler.NO_IMMEDIATE);
    return "SEND_WITH_IMM and an empty WRITE_WITH_IMM carried their values.";
  }

  private static void requireImmediate(Connection.Message message, long expected)
      throws IOException {
    End.require(
        message.immediate() == expected,
        "A message of %d bytes has the immediate %#x, and not %#x."
            .formatted(message.length(), message.immediate(), expected));
  }

  private static String sendImmediates(End end) throws IOException, InterruptedException {
    Connection connection = Connection.connect(end, IMMEDIATES.length + 1, SMALL_BYTES);
    for (int i = 0; i < IMMEDIATES.length; i++) {
      connection.sendWithImmediate(i, i, SMALL_BYTES, IMMEDIATES[i]);
      connection.endpoint().writeImmediate(IMMEDIATES[i]);
    }
    connection.send(IMMEDIATES.length, 0, SMALL_BYTES);
    connection.awaitSent(2L * IMMEDIATES.length + 1);
    return "";
  }

  private static String read(End end) throws IOException, InterruptedException {
    Connection connection = Connection.listen(end, 1, SMALL_BYTES);
    Region target = connection.transport.addRegion(Payloads.MOST_BYTES, Region.Access.READ_INTO);
    connection.accept(1);
    connection.expect(0, SMALL_BYTES);
    long address = end.hear("the address to read");
    int key = (int) end.hear("the key to read with");
    int offset = 0;
    for (int length : READS) {
      connection.endpoint().read(target, offset, length, address + offset, key, 0);
      offset += length;
    }
    connection.awaitReads(READS.length);
    Payloads.verify(1, offset, ByteBuffer.wrap(target.read(0, offset)));
    return "%d READs at once fetched %d bytes intact.".formatted(READS.length, offset);
  }

  private static String expose(End end) throws IOException, InterruptedException {
    Connection connection = Connection.connect(end, 1, SMALL_BYTES);
    Region source = connection.transport.addRegion(Payloads.MOST_BYTES, Region.Access.EXPOSED);
    Payloads.write(1, Payloads.MOST_BYTES, source, 0);
    connection.send(0, 0, SMALL_BYTES); // On iWARP, the end that connects must send first.
    end.tell(source.remoteAddress());
    end.tell(source.remoteKey());
    return "";
  }
}
