package io.rdmakafka.transport;

/** An endpoint that only receives, from senders that make no connection to a listener. */
public final class Inlet {
  private final Endpoint endpoint;
  private final QueuePair local;

  Inlet(Endpoint endpoint, QueuePair local) {
    this.endpoint = endpoint;
    this.local = local;
  }

  /** Takes receives at once, and names the inlet in events. It has no peer address. */
  public Endpoint endpoint() {
    return endpoint;
  }

  /**
   * For a queue pair, what the device must be told. The MTU is the port's, and the PSN and DSCP are
   * 0.
   */
  public QueuePair local() {
    return local;
  }

  /**
   * Lets an RC or UC inlet's peer send. A failure leaves the inlet as it was. On RoCE this blocks,
   * for a second or so, while the kernel does not know the peer's Ethernet address.
   */
  public void pair(QueuePair peer) throws TransportException {
    endpoint.pair(peer);
  }
}
