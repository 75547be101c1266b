package io.rdmakafka.connect.receive;

import io.rdmakafka.connect.pool.Borrower;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.TransportException;

/** One plain sender's connection. Only the receiver thread uses it. */
final class Connection extends Borrower {
  final Endpoint endpoint;
  final Origin origin;
  final Liveness liveness;
  private final SlotMemory memory;
  int ticksWaited;
  long messages;
  boolean timedOut;

  Connection(Endpoint endpoint, SlotMemory memory, Liveness liveness) {
    this.endpoint = endpoint;
    this.memory = memory;
    this.liveness = liveness;
    this.origin =
        new Origin(
            Addresses.format(endpoint.peer().getAddress()), Addresses.format(endpoint.peer()));
  }

  @Override
  protected void post(int slot) throws TransportException {
    endpoint.receive(memory.region(), memory.offsetOf(slot), memory.slotSize(), slot);
  }
}
