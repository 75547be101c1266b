package io.rdmakafka.sender;

import io.rdmakafka.transport.LockedMemoryLimit;
import io.rdmakafka.transport.Region;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The record log's direct buffers, registered with one connection's card as they are first sent.
 */
final class LogRegions {
  /** Bounds what a sender adds to a process whose heap was sized for all of its memory. */
  private static final int MAX_DIRECT_BYTES = 64 << 20;

  private final Transport transport;
  private final IdentityHashMap<ByteBuffer, Region> regions = new IdentityHashMap<>();
  private boolean refused;

  LogRegions(Transport transport) {
    this.transport = transport;
  }

  /**
   * Returns how much of the log the card is to send from. Under a locked-memory limit that is none,
   * since to pin it would take what large records and the process's other senders cannot do
   * without.
   */
  static int directBytes(SenderOptions options, Path limits) {
    return options.transport() == TransportKind.FABRIC || mayPinWithoutLimit(limits)
        ? (int) Math.min(options.memory(), MAX_DIRECT_BYTES)
        : 0;
  }

  /** Returns null if the card cannot send from that memory, so that it has to be copied. */
  @Nullable Region regionOf(ByteBuffer memory) {
    Region region = regions.get(memory);
    if (region == null && memory.isDirect() && !refused) {
      try {
        region = transport.borrowRegion(memory);
        regions.put(memory, region);
      } catch (TransportException e) {
        refused = true;
        LoggingListener.log.log(System.Logger.Level.DEBUG, "The sender copies its frames.", e);
      }
    }
    return region;
  }

  private static boolean mayPinWithoutLimit(Path limits) {
    try {
      return LockedMemoryLimit.in(limits).orElse(0) == LockedMemoryLimit.UNLIMITED;
    } catch (IOException unknown) {
      return false;
    }
  }
}
