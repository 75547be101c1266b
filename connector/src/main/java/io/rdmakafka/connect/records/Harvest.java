package io.rdmakafka.connect.records;

import io.rdmakafka.connect.settle.Ledger;
import io.rdmakafka.connect.settle.Receipt;
import io.rdmakafka.connect.settle.TrackedRecord;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.source.SourceRecord;

/** The records of one poll, within the room that unsettled ones have left. */
public final class Harvest {
  /** In bytes that take as long to decode. */
  private static final int COST_OF_AN_ERROR = 16 * 1024;

  private final Ledger ledger;
  private final int maxRecords;
  private final List<SourceRecord> records = new ArrayList<>();
  private long bytesLeft;

  public Harvest(Ledger ledger, int maxRecords, long maxBytes) {
    this.ledger = ledger;
    this.maxRecords = maxRecords;
    this.bytesLeft = maxBytes;
  }

  /** The last record may pass the limit on bytes, so that one of any size gets through. */
  public boolean isFull() {
    return records.size() >= maxRecords || bytesLeft <= 0;
  }

  /** Takes its receipt's next record. */
  public void add(TrackedRecord record, long heapBytes) {
    records.add(record);
    record.receipt().add(heapBytes);
    bytesLeft -= heapBytes;
  }

  /** Counts what was decoded in vain, so that bad payloads cannot make a poll long. */
  public void waste(long heapBytes) {
    bytesLeft -= heapBytes + COST_OF_AN_ERROR;
  }

  /** Ends a receipt. It holds its parcel until its records, if it has any, are settled. */
  public void enter(Receipt receipt, Parcel parcel) {
    if (!receipt.isEmpty()) {
      parcel.hold();
      ledger.enter(receipt);
    }
  }

  public List<SourceRecord> records() {
    return records;
  }
}
