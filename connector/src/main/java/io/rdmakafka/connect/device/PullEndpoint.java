package io.rdmakafka.connect.device;

import io.rdmakafka.connect.buffer.BufferPool;
import io.rdmakafka.connect.delivery.DeliveryQueue;
import io.rdmakafka.connect.device.format.DropReason;
import io.rdmakafka.connect.device.format.FrameReads;
import io.rdmakafka.connect.metrics.MetricRegistry;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.EndpointDetails;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportException.Reason;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint that connects to a passive device, and READs each frame into a free slot. It is
 * connected only while a task is attached, since that task's successor may run on another worker.
 */
final class PullEndpoint extends DeviceEndpoint {
  private static final long FIRST_RETRY_MILLIS = 200;
  private static final long LONGEST_RETRY_MILLIS = 10_000;

  private final PullOptions options;
  private final InetSocketAddress device;
  private DeviceSender sender;

  private boolean wanted;
  private long unwantedMillis;
  private boolean rejected;
  private boolean allowed;
  private long retryMillis;
  private long closedMillis;

  // Of one connection. The first is null until it is made.
  private @Nullable FrameReads reads;
  private long address;
  private int key;
  private boolean finishing;
  private boolean timedOut;
  private long nextFrameNanos;

  /** Looks the device's name up, which must not happen on the receiver's thread. */
  PullEndpoint(
      EndpointResources resources,
      BufferPool pool,
      DeliveryQueue deliveries,
      MetricRegistry metrics)
      throws TransportException {
    super(resources, pool, deliveries, metrics);
    options = Objects.requireNonNull(spec.pull());
    device = options.device().resolve();
    if (device.isUnresolved()) {
      throw new TransportException(
          Reason.UNREACHABLE,
          "The host name in rdma.pull.from=%s is unknown. Check it, or use an IP address."
              .formatted(options.device()));
    }
    sender = senderAt(Addresses.format(device.getAddress()));
    allowed = resources.shared().allowed().test(device.getAddress());
  }

  /** Lets it connect, or has it finish its frames and stay away. */
  void setWanted(boolean wanted) throws TransportException {
    this.wanted = wanted;
    unwantedMillis = System.nanoTime() / 1_000_000;
    retryMillis = 0;
    forgetRejection();
    if (!wanted && isOpen()) {
      close();
    }
  }

  @Override
  boolean isDueToOpen(long nowMillis) {
    return wanted && !rejected && (retryMillis == 0 || nowMillis - closedMillis >= retryMillis);
  }

  @Override
  Endpoint openIn(Transport transport) throws TransportException {
    finishing = false;
    timedOut = false;
    forgetRejection();
    retryMillis = Math.min(LONGEST_RETRY_MILLIS, Math.max(FIRST_RETRY_MILLIS, 2 * retryMillis));
    closedMillis = System.nanoTime() / 1_000_000;
    if (!allowed) {
      throw new TransportException(Reason.REFUSED, "Its device is not in rdma.allowed.senders.");
    }
    return transport.connectReader(device, options.ackTimeout(), options.mayRepeatReads());
  }

  @Override
  public void onConnected() throws TransportException {
    EndpointDetails details = endpoint().details();
    reads = new FrameReads(options.frameBytes(), details.largestRead());
    address = options.address().in(details.reply());
    key = (int) options.key().in(details.reply());
    nextFrameNanos = System.nanoTime();
    ready(
        "is connected, and READs %d bytes at %#x with the key %#x"
            .formatted(options.frameBytes(), address, key));
  }

  @Override
  void postWork(Endpoint endpoint) throws TransportException {
    String rejection = sender.origin().rejection();
    if (rejection != null && !rejected) {
      // Reading on would empty the FIFO into payloads that nobody gets.
      rejected = true;
      fail(rejection + " To keep such a device, change payload.on.error. Then restart the task.");
      close();
    }
    while (canBeginFrame() && nanosToNextFrame() <= 0) {
      // This keeps the rate, but does not catch up on the frames that were missed.
      long now = System.nanoTime();
      nextFrameNanos += options.interval().toNanos();
      nextFrameNanos =
          nextFrameNanos - now > 0 ? nextFrameNanos : now + options.interval().toNanos();
      reads().begin(spares.take());
      postReads();
    }
  }

  /** How long the receiver may sleep, if nothing but the interval holds the next frame up. */
  Duration shorten(Duration sleep) {
    long nanos =
        canBeginFrame() && !options.interval().isZero()
            ? Math.max(1, nanosToNextFrame())
            : Long.MAX_VALUE;
    return nanos < sleep.toNanos() ? Duration.ofNanos(nanos) : sleep;
  }

  @Override
  public void onRead() throws TransportException {
    int slot = reads().onRead();
    if (slot != FrameReads.NO_SLOT) {
      retryMillis = 0;
      deliverPayload(
          sender,
          pool.offsetOf(slot),
          options.frameBytes(),
          OptionalLong.empty(),
          pool.allocator().fill(this, slot));
    }
    postReads();
    if (finishing) {
      close();
    }
  }

  /** The device has given out what the outstanding READs ask for, so they complete first. */
  @Override
  void close() throws TransportException {
    finishing = true;
    if (reads == null || reads.isIdle()) {
      super.close();
    }
  }

  /** Gives up on a READ that the device has held for too long. A card would not tell. */
  void checkDeadline(long nowMillis) throws TransportException {
    if (awaitsReads()
        && !wanted
        && nowMillis - unwantedMillis >= options.timeout().toMillis() / 2) {
      // By default this is before Connect starts a successor, which must not share the FIFO.
      timedOut = true;
      super.close();
    } else if (awaitsReads() && reads().waitedMillis(nowMillis) >= options.timeout().toMillis()) {
      retryMillis = 0; // It may only be idle, and must then be read as soon as it has a frame.
      timedOut = true;
      finishing = true;
      fail(
          "The device did not answer a READ within rdma.pull.timeout.ms=%d. If it holds a READ for longer, raise that. Otherwise it is down, or the path to it loses packets, as it does those above its MTU. The task connects again."
              .formatted(options.timeout().toMillis()));
      super.close();
    }
  }

  boolean awaitsReads() {
    return reads != null && !reads.isIdle() && !timedOut;
  }

  @Override
  String onEnded(TransportException why) {
    FrameReads last = reads;
    reads = null;
    closedMillis = System.nanoTime() / 1_000_000;
    if (last == null) {
      return " Check rdma.pull.from=%s. The task keeps trying.".formatted(options.device());
    }
    int[] slots = last.unfinished();
    Arrays.stream(slots).forEach(spares::add);
    // A device gives out nothing for a READ that it refuses, or for those behind it.
    boolean refused = why.reason() == Reason.READ_REFUSED;
    int lost = refused ? (last.isInMidFrame() ? 1 : 0) : slots.length;
    if (lost > 0) {
      log.dropped(DropReason.CUT_OFF, lost);
    }
    if (refused) {
      return " It does not expose rdma.pull.bytes=%d at rdma.pull.address=%#x to rdma.pull.key=%#x. A device does not say which of them is wrong."
          .formatted(options.frameBytes(), address, key);
    }
    return why.reason() == Reason.UNREACHABLE
        ? " If the device holds a READ for longer, raise rdma.pull.timeout.ms=%d."
            .formatted(options.timeout().toMillis())
        : " The task connects again.";
  }

  @Override
  boolean allowOnly(Predicate<InetAddress> allowedNow) {
    allowed = allowedNow.test(device.getAddress());
    return allowed;
  }

  @Override
  boolean hasSender() {
    return false;
  }

  @Override
  EndpointStatus.Details details() {
    return new EndpointStatus.OfAddress(Addresses.format(device), OptionalLong.empty());
  }

  private void forgetRejection() {
    if (rejected) {
      rejected = false;
      sender = senderAt(Addresses.format(device.getAddress()));
    }
  }

  private boolean canBeginFrame() {
    return reads != null && !finishing && reads.canBegin() && spares.count() > 0;
  }

  private long nanosToNextFrame() {
    return nextFrameNanos - System.nanoTime();
  }

  private void postReads() throws TransportException {
    for (FrameReads.Read read; (read = reads().next()) != null; ) {
      endpoint()
          .read(
              pool.region(),
              pool.offsetOf(read.slot()) + read.offset(),
              read.length(),
              address + read.offset(),
              key,
              read.slot());
    }
  }

  private FrameReads reads() {
    return Objects.requireNonNull(reads);
  }
}
