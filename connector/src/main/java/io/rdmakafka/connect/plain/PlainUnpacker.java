package io.rdmakafka.connect.plain;

import io.rdmakafka.connect.config.Settings;
import io.rdmakafka.connect.receive.Delivery;
import io.rdmakafka.connect.records.RecordHeader;
import io.rdmakafka.connect.records.RecordKey;
import io.rdmakafka.connect.records.Unpacker;
import io.rdmakafka.connect.settle.Ledger;
import io.rdmakafka.connect.settle.Receipt;
import io.rdmakafka.connect.settle.TrackedRecord;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.connect.source.SourceRecord;

/** Makes one record of each plain message. */
public final class PlainUnpacker implements Unpacker {
  private final String topic;
  private final RecordKey key;
  private final List<RecordHeader> headers;
  private final PlainOffsets offsets;
  private final Ledger ledger;
  private final Consumer<Delivery> release;
  private long sequence;

  public PlainUnpacker(
      Settings settings, PlainOffsets offsets, Ledger ledger, Consumer<Delivery> release) {
    this.topic = settings.topic();
    this.key = settings.key();
    this.headers = settings.headers();
    this.offsets = offsets;
    this.ledger = ledger;
    this.release = release;
  }

  @Override
  public boolean unpack(Delivery delivery, int limit, List<SourceRecord> records) {
    Receipt receipt = new Receipt(offsets, ++sequence, settled -> release.accept(delivery));
    TrackedRecord record =
        new TrackedRecord(
            receipt,
            offsets.offset(sequence),
            topic,
            null,
            key.schema(),
            key.of(delivery),
            delivery.copyPayload(),
            null);
    for (RecordHeader header : headers) {
      header.add(record, delivery);
    }
    receipt.add(delivery.length());
    ledger.enter(receipt);
    records.add(record);
    return true;
  }
}
