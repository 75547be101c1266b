package io.rdmakafka.connect.buffer;

import io.rdmakafka.transport.TransportException;

/** A connection, as the {@link SlotAllocator} and the {@link SlotPacker} see it. */
public abstract class SlotClient {
  int posted;

  /** Posted, filled or awaiting commit. */
  int held;

  /** How many it should have posted, going by its recent use. */
  int window;

  int quietRounds;

  /** Counted as posted in this round, but not yet given a slot. */
  int granted;

  boolean admitted;
  boolean active;
  boolean belowReserve;
  boolean wantsMore;

  // The slot that has its latest message, and the bytes that are left behind that.
  long packingHandle;
  int packingRoom;

  /**
   * One that cannot be slowed is always given all that it may have, since a burst will not wait.
   */
  protected boolean isPaced() {
    return true;
  }

  /** Gives a slot to the card, as this connection's next receive. */
  protected abstract void post(int slot) throws TransportException;
}
