package io.rdmakafka.connect.receive.connection;

import io.rdmakafka.connect.buffer.BufferPool;
import io.rdmakafka.connect.delivery.Delivery;
import io.rdmakafka.connect.delivery.DeliveryQueue;
import io.rdmakafka.connect.metrics.Metric;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.TransportException;

/** A plain sender's connection: each message is a delivery, and probes are all that we send. */
public final class PlainConnection extends Connection {

  public PlainConnection(
      Endpoint endpoint,
      ConnectionOptions options,
      BufferPool pool,
      DeliveryQueue deliveries,
      ConnectionLog log) {
    super(endpoint, options, pool, deliveries, log);
  }

  @Override
  protected boolean tryAccept() throws TransportException {
    if (!pool.allocator().admit(this)) {
      return false;
    }
    pool.allocator().allocate(); // Post first: the peer can send the moment we accept.
    endpoint.accept();
    log.connected(this);
    return true;
  }

  @Override
  public void onReceived(int slot, int length, long immediate) throws TransportException {
    deliveries.addPlain(
        pool.offsetOf(slot), length, Delivery.immediateOf(immediate), origin, fill(slot));
    applyRejection();
  }

  @Override
  public void tick(long nowMillis) throws TransportException {
    super.tick(nowMillis);
    applyRejection();
  }

  @Override
  public void onClosed(TransportException why) {
    pool.allocator().leave(this);
    log.closed(this, why);
  }

  @Override
  public void stop(String reason) throws TransportException {
    endpoint.disconnect();
  }

  private void applyRejection() throws TransportException {
    String reason = origin.rejection();
    if (reason != null && fault == null) {
      cutOff(
          new CloseCause(
              Metric.CONNECTIONS_DROPPED_PAYLOAD_TOTAL,
              reason + " To keep such a sender, change payload.on.error."));
    }
  }
}
