package io.rdmakafka.protocol.sending;

import java.nio.ByteBuffer;

/**
 * Bytes in one of a {@link RecordLog}'s buffers. A direct one lasts as long as the log, so it can
 * be registered with a card.
 */
public record Extent(ByteBuffer memory, int offset, int length) {
  static final Extent EMPTY = new Extent(ByteBuffer.allocate(0), 0, 0);

  public ByteBuffer slice() {
    return memory.slice(offset, length);
  }
}
