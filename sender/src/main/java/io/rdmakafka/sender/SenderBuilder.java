package io.rdmakafka.sender;

import io.rdmakafka.protocol.Frame;
import io.rdmakafka.protocol.Secret;
import io.rdmakafka.protocol.Text;
import io.rdmakafka.protocol.sending.StreamState;
import io.rdmakafka.transport.HostAndPort;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportKind;
import io.rdmakafka.transport.TransportOptions;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The choices for a {@link StreamSender}. A wrong one throws {@link IllegalArgumentException}. */
public final class SenderBuilder {
  private static final int MIN_MEMORY = 4096;
  static final Duration LONGEST = Duration.ofDays(36_500);

  private final String stream;
  private final List<HostAndPort> workers;
  private TransportKind transport = TransportKind.VERBS;
  private @Nullable InetAddress localAddress;
  private @Nullable Secret secret;
  private String label = "";
  private boolean resume;
  private long memory = 32 << 20;
  private Duration linger = Duration.ofMillis(1);
  private Duration connectTimeout = Duration.ofSeconds(10);
  private Duration progressTimeout = Duration.ofSeconds(30);
  private Duration retryTimeout = Duration.ofMinutes(15);
  private Duration ackTimeout = Duration.ZERO;
  private int trafficClass;
  private @Nullable SenderListener listener;

  SenderBuilder(String stream, String workers) {
    require(!stream.isEmpty(), "A stream's id cannot be empty.");
    this.stream = name(stream, "A stream's id");
    this.workers = Arrays.stream(workers.split(",", -1)).map(HostAndPort::parse).toList();
  }

  /** The connector's {@code rdma.transport}. By default, verbs. */
  public SenderBuilder transport(TransportKind transport) {
    this.transport = Objects.requireNonNull(transport);
    return this;
  }

  /** The local address, and so the card. By default, the route to each worker chooses. */
  public SenderBuilder localAddress(InetAddress address) {
    this.localAddress = address;
    return this;
  }

  /** The connector's {@code rdma.secret}. */
  public SenderBuilder secret(String secret) {
    require(!secret.isEmpty(), "A secret cannot be empty.");
    this.secret = new Secret(secret);
    return this;
  }

  /** Names the input in up to 255 bytes, so that only the same input can resume the stream. */
  public SenderBuilder label(String label) {
    this.label = name(label, "A label");
    return this;
  }

  /**
   * Whether to go on where the stream's last sender ended; see {@link StreamSender#resumedAfter}.
   * It needs a {@link #label}.
   */
  public SenderBuilder resume(boolean resume) {
    this.resume = resume;
    return this;
  }

  /**
   * The memory for records that wait for Kafka; by default 32 MiB. A larger record is taken when no
   * other waits. Up to 64 MiB of it lie off the heap, where the card sends from, unless a
   * locked-memory limit applies. A record that is larger than the connector's buffers has a second
   * copy off the heap.
   */
  public SenderBuilder memory(long bytes) {
    require(bytes >= MIN_MEMORY, "A sender needs " + MIN_MEMORY + " bytes of memory or more.");
    this.memory = bytes;
    return this;
  }

  /** How long records may wait for others to fill their frame. By default 1 ms. */
  public SenderBuilder linger(Duration linger) {
    this.linger = time(linger, 0, "The linger");
    return this;
  }

  /** How long one worker may take to accept a connection. By default 10 s. */
  public SenderBuilder connectTimeout(Duration timeout) {
    this.connectTimeout = time(timeout, 1, "The connect timeout");
    return this;
  }

  /**
   * How long a task may settle nothing before the sender looks for its successor. While that does
   * not help it doubles, to at most eight times as long. By default 30 s.
   */
  public SenderBuilder progressTimeout(Duration timeout) {
    this.progressTimeout = time(timeout, 1, "The progress timeout");
    return this;
  }

  /**
   * How long connections may keep failing before the sender gives up. By default 15 minutes, well
   * above the 310 s in which default workers move a dead worker's task. The time that a task keeps
   * the sender waiting for Kafka does not count.
   */
  public SenderBuilder retryTimeout(Duration timeout) {
    this.retryTimeout = time(timeout, 0, "The retry timeout");
    return this;
  }

  /**
   * On verbs, how long the card waits for a packet's acknowledgement. Set it above the round trip
   * of a long link. By default, the route's value.
   */
  public SenderBuilder ackTimeout(Duration timeout) {
    this.ackTimeout = time(timeout, 0, "The ACK timeout");
    return this;
  }

  /**
   * On verbs, the traffic class of the sender's packets, from 0 to 255: four times the DSCP, plus
   * the ECN bits. Lossless RoCE networks name one. By default, or with 0, the host's.
   */
  public SenderBuilder trafficClass(int trafficClass) {
    require(
        trafficClass >= 0 && trafficClass <= TransportOptions.MAX_TRAFFIC_CLASS,
        "A traffic class is from 0 to 255.");
    this.trafficClass = trafficClass;
    return this;
  }

  /** Who hears of connections and their problems. By default, a {@link System.Logger}. */
  public SenderBuilder listener(SenderListener listener) {
    this.listener = listener;
    return this;
  }

  /** Waits until the stream's task has let the sender in, for up to the retry timeout. */
  public StreamSender connect() throws StreamException, InterruptedException {
    return StreamSender.connect(options(), Transport::open);
  }

  SenderOptions options() {
    require(
        !resume || !label.isEmpty(),
        "Resuming needs a label, so that it cannot skip the head of another input.");
    return new SenderOptions(
        new StreamState.Identity(stream, UUID.randomUUID(), label, resume, secret),
        workers,
        transport,
        localAddress,
        memory,
        linger,
        connectTimeout,
        progressTimeout,
        retryTimeout,
        ackTimeout,
        trafficClass,
        new GuardedListener(listener != null ? listener : new LoggingListener(stream)));
  }

  private static String name(String name, String what) {
    require(
        Text.clip(name, Frame.MAX_NAME_BYTES).equals(name),
        what + " must be Unicode text of up to 255 bytes in UTF-8.");
    return name;
  }

  private static Duration time(Duration time, long leastMillis, String what) {
    require(
        time.compareTo(Duration.ofMillis(leastMillis)) >= 0,
        what + " must be " + leastMillis + " ms or more.");
    return time.compareTo(LONGEST) < 0 ? time : LONGEST; // Its nanoseconds must fit a long.
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }
}
