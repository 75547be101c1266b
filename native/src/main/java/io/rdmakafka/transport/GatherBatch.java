package io.rdmakafka.transport;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** An array of one endpoint's {@code rkt_message}, which the card takes as one chain. */
final class GatherBatch {
  private static final int ENTRY_BYTES = 32;
  private static final int CAPACITY = 128; // RKT_MAX_CHAIN

  private final ByteBuffer entries =
      ByteBuffer.allocateDirect(CAPACITY * ENTRY_BYTES).order(ByteOrder.nativeOrder());
  private int endpoint;

  boolean isEmpty() {
    return entries.position() == 0;
  }

  boolean hasRoomFor(int endpoint) {
    return isEmpty() || (endpoint == this.endpoint && entries.hasRemaining());
  }

  void add(
      int endpoint,
      int head,
      int headOffset,
      int headLength,
      int tail,
      int tailOffset,
      int tailLength) {
    this.endpoint = endpoint;
    entries.putInt(head).putInt(headLength).putLong(headOffset);
    entries.putInt(tail).putInt(tailLength).putLong(tailOffset);
  }

  void post(Driver driver, long transport) throws TransportException {
    int count = entries.position() / ENTRY_BYTES;
    entries.clear();
    if (count > 0) {
      driver.sendGathered(transport, endpoint, entries, count);
    }
  }
}
