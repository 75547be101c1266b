package io.rdmakafka.connect.receive;

import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.TransportException;

/** A plain sender's connection: each message is a delivery, and probes are all that we send. */
final class PlainConnection extends Connection {
  PlainConnection(Dock dock, Endpoint endpoint) {
    super(dock, endpoint);
  }

  @Override
  boolean tryAccept() throws TransportException {
    if (!dock.lender.admit(this)) {
      return false;
    }
    dock.lender.lend(); // Post first: the peer can send the moment we accept.
    endpoint.accept();
    dock.log.connected(this);
    return true;
  }

  @Override
  void onReceived(int slot, int length, long immediate) {
    dock.deliver(
        dock.memory.region(),
        dock.memory.offsetOf(slot),
        length,
        immediate,
        origin,
        fill(slot),
        null);
  }

  @Override
  void onClosed(TransportException why) {
    dock.lender.leave(this);
    dock.log.closed(this, why);
  }

  @Override
  void stop() throws TransportException {
    endpoint.disconnect();
  }
}
