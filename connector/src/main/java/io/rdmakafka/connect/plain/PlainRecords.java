package io.rdmakafka.connect.plain;

import io.rdmakafka.connect.receive.Delivery;
import io.rdmakafka.connect.settle.Receipt;
import io.rdmakafka.connect.settle.TrackedRecord;
import java.util.List;

/** Makes one record of each plain message. */
public record PlainRecords(
    String topic, RecordKey key, List<RecordHeader> headers, PlainOffsets offsets) {

  /** Makes the payload's one copy. Converters need an exact array, not a view of the slot. */
  public TrackedRecord toRecord(Delivery delivery, Receipt receipt) {
    TrackedRecord record =
        new TrackedRecord(
            receipt,
            offsets.partition(),
            offsets.offset(receipt.sequence()),
            topic,
            key.schema(),
            key.of(delivery),
            delivery.copyPayload());
    for (RecordHeader header : headers) {
      header.add(record.headers(), delivery);
    }
    return record;
  }
}
