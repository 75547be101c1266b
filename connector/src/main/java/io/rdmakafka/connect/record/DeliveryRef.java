package io.rdmakafka.connect.record;

import io.rdmakafka.connect.commit.PendingRange;
import io.rdmakafka.connect.delivery.Delivery;
import io.rdmakafka.connect.delivery.DeliverySource;
import io.rdmakafka.protocol.receiving.StreamBatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** One delivery, held while it is being unpacked and by each of its unsettled ranges. */
public final class DeliveryRef implements Consumer<PendingRange> {
  private final Delivery delivery;
  private final DeliverySource source;
  private final AtomicInteger references = new AtomicInteger(1);

  public DeliveryRef(Delivery delivery, DeliverySource source) {
    this.delivery = delivery;
    this.source = source;
  }

  public Delivery delivery() {
    return delivery;
  }

  /** Any thread calls this with a range that has settled. */
  @Override
  public void accept(PendingRange settled) {
    StreamBatch batch = delivery.batch();
    if (batch != null) {
      settled.forEachDropped(batch::drop);
    }
    release();
  }

  /** The unpacker has made the last record, and lets go of it. */
  void onPolled() {
    source.onPolled(delivery);
    release();
  }

  void release() {
    if (references.decrementAndGet() == 0) {
      source.release(delivery);
    }
  }

  /** Releases the delivery, whatever still holds it. */
  void abandon() {
    source.release(delivery);
  }

  void retain() {
    references.incrementAndGet();
  }
}
