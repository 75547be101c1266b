package io.rdmakafka.connect.records;

import io.rdmakafka.connect.receive.Delivery;
import io.rdmakafka.connect.receive.Handover;
import io.rdmakafka.connect.settle.Receipt;
import io.rdmakafka.protocol.receiving.Batch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** One delivery, held while it is being unpacked and by each of its unsettled receipts. */
public final class Parcel implements Consumer<Receipt> {
  private final Delivery delivery;
  private final Handover handover;
  private final AtomicInteger holds = new AtomicInteger(1);

  public Parcel(Delivery delivery, Handover handover) {
    this.delivery = delivery;
    this.handover = handover;
  }

  public Delivery delivery() {
    return delivery;
  }

  /** Any thread calls this with a receipt that has settled. */
  @Override
  public void accept(Receipt settled) {
    Batch batch = delivery.batch();
    if (batch != null) {
      settled.forEachDropped(batch::drop);
    }
    letGo();
  }

  /** The unpacker calls this when it has made the last record. */
  public void letGo() {
    if (holds.decrementAndGet() == 0) {
      handover.release(delivery);
    }
  }

  void hold() {
    holds.incrementAndGet();
  }
}
