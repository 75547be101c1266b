package io.rdmakafka.sender;

import io.rdmakafka.protocol.Frame;
import io.rdmakafka.protocol.FrameWriter;
import io.rdmakafka.protocol.Greeting;
import io.rdmakafka.protocol.ViolationException;
import io.rdmakafka.protocol.sending.Extent;
import io.rdmakafka.protocol.sending.RecordLog;
import io.rdmakafka.protocol.sending.SenderSession;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.EventHandler;
import io.rdmakafka.transport.HostAndPort;
import io.rdmakafka.transport.Region;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportFactory;
import io.rdmakafka.transport.TransportOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One connection, on a transport of its own, which carries a {@link SenderSession}'s frames. */
final class SenderConnection implements EventHandler, AutoCloseable {
  private static final int REPLY_BUFFERS = 16;
  private static final int HANDSHAKE_FRAMES = 2;
  private static final int MAX_SENDS = 64;
  private static final int MAX_FRAME_MEMORY = 1 << 20;

  /** One below the most, which Soft-RoCE takes to mean for ever. */
  private static final int RETRY_COUNT = 6;

  private static final Duration TICK = Duration.ofMillis(100);

  /** A frame whose head is in a send buffer. */
  private record Cut(Region region, int offset, SenderSession.Outgoing frame) {}

  final SenderSession session;

  private final SenderOptions options;
  private final RecordAccumulator accumulator;
  private final Transport transport;

  /** The reply buffers, and then the handshake's frames. */
  private final Region control;

  private final Region sendRegion;
  private final LogRegions logRegions;
  private final ReadRegions readRegions;
  private final Endpoint endpoint;
  private final Queue<Cut> unposted = new ArrayDeque<>();
  private boolean connected;
  private long posted;
  private long completed;
  private long lingeringSince;
  private boolean lingering;
  private boolean awaitsTask = true;
  private @Nullable ViolationException violation;
  private @Nullable TransportException broken;

  SenderConnection(
      SenderOptions options,
      RecordAccumulator accumulator,
      TransportFactory transports,
      HostAndPort worker)
      throws TransportException {
    this.options = options;
    this.accumulator = accumulator;
    InetSocketAddress peer = worker.resolve();
    InetAddress local = options.localAddress();
    transport =
        transports.open(
            new TransportOptions(
                    options.transport(), local != null ? local : Addresses.localAddressFor(peer))
                .completionDepth(REPLY_BUFFERS + MAX_SENDS)
                .receiveDepth(REPLY_BUFFERS)
                .sendDepth(MAX_SENDS)
                .retryCount(RETRY_COUNT)
                .ackTimeout(options.ackTimeout())
                .trafficClass(options.trafficClass()));
    int controlBytes = (REPLY_BUFFERS + HANDSHAKE_FRAMES) * Frame.CONTROL_BYTES;
    int sendBytes = (int) Math.min(MAX_FRAME_MEMORY, options.memory());
    try {
      control = transport.addRegion(controlBytes, Region.Access.RECEIVE);
      sendRegion = transport.addRegion(sendBytes, Region.Access.SEND);
      endpoint = transport.connect(peer, Greeting.ofStream());
    } catch (TransportException | RuntimeException e) {
      transport.close();
      throw e;
    }
    logRegions = new LogRegions(transport);
    readRegions = new ReadRegions(transport, options.memory());
    var target = new SenderSession.Target(worker.port(), options.isGiven(worker));
    synchronized (accumulator) {
      session =
          new SenderSession(
              accumulator.streamState,
              target,
              REPLY_BUFFERS,
              sendBytes / 4,
              accumulator::onSettled,
              readRegions);
    }
    accumulator.wakeWith(transport::wakeUp);
  }

  boolean isConnected() {
    return connected;
  }

  /** Tells whether the next move is the task's, as of the last send. */
  boolean awaitsTask() {
    return awaitsTask;
  }

  /** Reads what has come. The next send throws any failure. */
  void receive() {
    try {
      transport.poll(this, REPLY_BUFFERS + MAX_SENDS);
    } catch (TransportException e) {
      broken = e;
    }
  }

  /** Sends what it may, and returns how long nothing more will be due unless something happens. */
  Duration send(long now) throws TransportException, ViolationException {
    if (violation != null) {
      throw violation;
    }
    if (broken != null) {
      throw broken;
    }
    Duration wait = TICK;
    if (connected) {
      do {
        synchronized (accumulator) {
          wait = cutFrames(now);
        }
        postFrames();
      } while (readRegions.prepare(accumulator.streamState.log().released(), now));
    }
    return wait;
  }

  /** Sleeps until there may be more to do. The next send throws any failure. */
  void await(Duration time) {
    try {
      transport.await(time);
    } catch (TransportException e) {
      broken = e;
    }
  }

  @Override
  public void close() {
    transport.close();
  }

  @Override
  public void onConnected(Endpoint unused) throws TransportException {
    connected = true;
    for (int buffer = 0; buffer < REPLY_BUFFERS; buffer++) {
      postReceive(buffer);
    }
  }

  @Override
  public void onReceived(Endpoint unused, int buffer, int length, long immediate)
      throws TransportException {
    ByteBuffer reply = ByteBuffer.wrap(control.read(buffer * Frame.CONTROL_BYTES, length));
    postReceive(buffer);
    synchronized (accumulator) {
      try {
        if (session.closedWith() == null && violation == null && !accumulator.hasEnded()) {
          session.onReply(reply);
        }
      } catch (ViolationException e) {
        violation = e;
      }
    }
  }

  @Override
  public void onSent(Endpoint unused, int count) {
    completed += count;
  }

  @Override
  public void onClosed(Endpoint unused, TransportException why) {
    broken = why;
  }

  private Duration cutFrames(long now) {
    RecordLog log = accumulator.streamState.log();
    lingeringSince = lingering ? lingeringSince : now;
    long linger = options.linger().toNanos();
    while (hasSendBuffer()
        && cutFrame(now - lingeringSince >= linger || accumulator.isFlushing())) {
      lingeringSince = now; // What is left is younger than the frame.
    }
    lingering = log.unsentBytes() > 0;
    boolean blocked = !session.hasCredit() || !hasSendBuffer() || readRegions.hasRequest();
    awaitsTask = !session.isOpen() || (lingering && blocked) || log.cursor() > log.released();
    if (blocked) {
      accumulator.wakeAt(RecordAccumulator.NEVER);
      return TICK;
    }
    accumulator.wakeAt(lingering ? session.frameRoom() : 1);
    return lingering
        ? Duration.ofNanos(Math.min(TICK.toNanos(), lingeringSince + linger - now))
        : TICK;
  }

  private boolean cutFrame(boolean flush) {
    Region region = session.isOpen() ? sendRegion : control;
    int room = session.isOpen() ? sendBufferBytes() : Frame.CONTROL_BYTES;
    int buffer =
        (int)
            (session.isOpen() ? posted % sendBuffers() : REPLY_BUFFERS + posted % HANDSHAKE_FRAMES);
    Optional<SenderSession.Outgoing> frame =
        region.lend(buffer * room, room, out -> Optional.ofNullable(session.next(out, flush)));
    if (frame.isPresent()) {
      unposted.add(new Cut(region, buffer * room, frame.get()));
      posted++;
    }
    return frame.isPresent();
  }

  /** Needs no lock: only this thread settles records, and so lets their memory be used again. */
  private void postFrames() throws TransportException {
    for (Cut cut; (cut = unposted.poll()) != null; ) {
      int headBytes = cut.frame().headBytes();
      Extent tail = cut.frame().tail();
      Region inLog = logRegions.regionOf(tail.memory());
      if (inLog != null) {
        endpoint.sendGathered(
            cut.region(), cut.offset(), headBytes, inLog, tail.offset(), tail.length());
      } else {
        cut.region().lend(cut.offset() + headBytes, tail.length(), out -> out.put(tail.slice()));
        endpoint.send(cut.region(), cut.offset(), headBytes + tail.length());
      }
    }
  }

  private boolean hasSendBuffer() {
    return posted - completed < (session.isOpen() ? sendBuffers() : HANDSHAKE_FRAMES);
  }

  private int sendBufferBytes() {
    return session.frameRoom() + FrameWriter.DATA_HEADER_BYTES;
  }

  private int sendBuffers() {
    return Math.min(MAX_SENDS, sendRegion.size() / sendBufferBytes());
  }

  private void postReceive(int buffer) throws TransportException {
    endpoint.receive(control, buffer * Frame.CONTROL_BYTES, Frame.CONTROL_BYTES, buffer);
  }
}
