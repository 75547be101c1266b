package io.rdmakafka.connect.receive;

import io.rdmakafka.connect.buffer.BufferPool;
import io.rdmakafka.connect.buffer.PoolLayout;
import io.rdmakafka.connect.buffer.SlotAllocator;
import io.rdmakafka.connect.device.EndpointResources;
import io.rdmakafka.connect.device.EndpointSpec;
import io.rdmakafka.connect.device.format.FrameReads;
import io.rdmakafka.connect.net.PortRegistration;
import io.rdmakafka.connect.receive.stream.LargeRecordRead;
import io.rdmakafka.connect.receive.stream.StreamConnections;
import io.rdmakafka.transport.Region;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportException.Reason;
import io.rdmakafka.transport.TransportFactory;
import io.rdmakafka.transport.TransportOptions;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import org.apache.kafka.connect.errors.ConnectException;

/** A task's transport, listening and with its memory registered. The caller closes it. */
public record ListeningTransport(
    Transport transport,
    BufferPool pool,
    Region handshakeMemory,
    Region readMemory,
    List<EndpointResources> deviceResources,
    InetSocketAddress address,
    PortRegistration registration) {
  private static final long RETRY_MILLIS = 50;
  private static final Duration WAIT_FOR_HELD = Duration.ofSeconds(5);

  /** Throws a {@link ConnectException} whose own message has the cause and the fix. */
  public static ListeningTransport open(
      ReceiverOptions options, InetSocketAddress address, TransportFactory transports)
      throws InterruptedException {
    try {
      return listenOn(transports.open(transportOptions(options, address)), options, address);
    } catch (TransportException e) {
      throw StartupErrors.explain(e, options);
    }
  }

  public void close() {
    registration.close();
    transport.close();
  }

  public long registeredBytes() {
    return (long) pool.region().size()
        + handshakeMemory.size()
        + readMemory.size()
        + deviceResources.stream()
            .mapToLong(resource -> resource.ring() == null ? 0 : resource.ring().size())
            .sum();
  }

  static IntSummaryStatistics extraReceives(ReceiverOptions options) {
    return options.devices().endpoints().stream()
        .mapToInt(EndpointResources::extraReceives)
        .summaryStatistics();
  }

  private static TransportOptions transportOptions(
      ReceiverOptions options, InetSocketAddress address) {
    PoolLayout layout = options.memory().pool();
    int reads = options.access().takesStreams() ? LargeRecordRead.MAX_READS : 0;
    IntSummaryStatistics extra = extraReceives(options);
    return new TransportOptions(options.listen().transport(), address.getAddress())
        // Every slot can be posted at once, beside all that each connection can have out.
        .completionDepth(
            layout.slots()
                + layout.maxConnections() * (1 + reads)
                + 2 * handshakeBuffers(options)
                + (int) extra.getSum())
        .receiveDepth(Math.max(layout.maxPosted(), extra.getMax()))
        .sendDepth(2) // A reply and a probe.
        .readDepth(Math.max(LargeRecordRead.MAX_READS, FrameReads.DEPTH))
        .rnrDelay(options.listen().rnrDelay())
        .trafficClass(options.listen().trafficClass())
        .ackTimeout(options.connections().ackTimeout())
        .requestTimeout(options.connections().handshakeTimeout())
        .tcpKeepalive(options.connections().keepaliveTimeout());
  }

  private static int handshakeBuffers(ReceiverOptions options) {
    return options.access().takesStreams()
        ? StreamConnections.handshakeBuffersFor(options.memory().pool())
        : 0;
  }

  private static ListeningTransport listenOn(
      Transport transport, ReceiverOptions options, InetSocketAddress address)
      throws TransportException, InterruptedException {
    ReceiverOptions.Memory memory = options.memory();
    PortRegistration registration = null;
    try {
      // The port first: a predecessor that has let go of it has unpinned its pool too.
      listen(transport, address.getPort(), options);
      registration =
          new PortRegistration(options.connector(), options.listen().transport(), address);
      Region region =
          transport.addRegion(
              memory.pool().slots() * memory.bufferSize(),
              options.devices().pulls() ? Region.Access.READ_INTO : Region.Access.RECEIVE);
      List<EndpointResources> deviceResources = new ArrayList<>();
      for (EndpointSpec spec : options.devices().endpoints()) {
        deviceResources.add(EndpointResources.in(transport, spec, options.devices()));
      }
      int handshakeBytes =
          Math.max(1, handshakeBuffers(options) * StreamConnections.HANDSHAKE_BYTES);
      int readBytes = options.access().takesStreams() ? memory.readBufferBytes() : 1;
      return new ListeningTransport(
          transport,
          new BufferPool(region, memory.bufferSize(), new SlotAllocator(memory.pool())),
          transport.addRegion(handshakeBytes, Region.Access.RECEIVE),
          transport.addRegion(readBytes, Region.Access.READ_INTO),
          deviceResources,
          address,
          registration);
    } catch (TransportException | InterruptedException | RuntimeException | Error e) {
      if (registration != null) {
        registration.close();
      }
      transport.close();
      throw e;
    }
  }

  private static void listen(Transport transport, int port, ReceiverOptions options)
      throws TransportException, InterruptedException {
    long start = System.nanoTime();
    long waitNanos = options.listen().portWait().toNanos();
    while (true) {
      try {
        transport.listen(port);
        return;
      } catch (TransportException e) {
        if (e.reason() == Reason.PORT_TAKEN && HoldMarkers.askForListenPort(options)) {
          waitNanos = Math.max(waitNanos, System.nanoTime() - start + WAIT_FOR_HELD.toNanos());
        }
        if (e.reason() != Reason.PORT_TAKEN || System.nanoTime() - start >= waitNanos) {
          throw e;
        }
        Thread.sleep(RETRY_MILLIS);
      }
    }
  }
}
