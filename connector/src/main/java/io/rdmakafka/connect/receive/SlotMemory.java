package io.rdmakafka.connect.receive;

import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.Region;
import io.rdmakafka.transport.TransportException;

/** The pool's registered memory: slots of one size, back to back. */
record SlotMemory(Region region, int slotSize) {
  int offsetOf(int slot) {
    return slot * slotSize;
  }

  /** Posts a whole slot as a receive, whose tag is the slot. */
  void post(int slot, Endpoint endpoint) throws TransportException {
    endpoint.receive(region, offsetOf(slot), slotSize, slot);
  }
}
