package io.rdmakafka.connect.receive;

import io.rdmakafka.transport.Region;

/** The pool's registered memory: slots of one size, back to back. */
record SlotMemory(Region region, int slotSize) {
  int offsetOf(int slot) {
    return slot * slotSize;
  }
}
