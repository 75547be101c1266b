package io.rdmakafka.connect.record;

import io.rdmakafka.connect.commit.CommitTracker;
import io.rdmakafka.connect.commit.PendingRange;
import io.rdmakafka.connect.commit.TrackedRecord;
import io.rdmakafka.connect.producer.FirstBatchGate;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.source.SourceRecord;

/** The records of one poll, within the room that unsettled ones have left. */
public final class PollBatch {
  /** In bytes that take as long to decode. */
  private static final int COST_OF_AN_ERROR = 16 * 1024;

  private final CommitTracker tracker;
  private final FirstBatchGate firstBatches;
  private final int maxRecords;
  private final List<SourceRecord> records = new ArrayList<>();
  private long bytesLeft;

  public PollBatch(
      CommitTracker tracker, FirstBatchGate firstBatches, int maxRecords, long maxBytes) {
    this.firstBatches = firstBatches;
    this.tracker = tracker;
    this.maxRecords = maxRecords;
    this.bytesLeft = maxBytes;
  }

  /** The last record may pass the limit on bytes, so that one of any size gets through. */
  public boolean isFull() {
    return records.size() >= maxRecords || bytesLeft <= 0 || firstBatches.isClosed();
  }

  /** Takes its range's next record. */
  public void add(TrackedRecord record, long heapBytes) {
    records.add(record);
    firstBatches.onRecord(record.topic(), record.kafkaPartition());
    record.range().add(heapBytes);
    bytesLeft -= heapBytes;
  }

  /** Counts what was decoded in vain, so that bad payloads cannot make a poll long. */
  public void chargeDiscarded(long heapBytes) {
    bytesLeft -= heapBytes + COST_OF_AN_ERROR;
  }

  /** Ends a range. It holds its delivery until its records, if it has any, are settled. */
  public void track(PendingRange range, DeliveryRef ref) {
    if (!range.isEmpty()) {
      ref.retain();
      tracker.track(range);
    }
  }

  public List<SourceRecord> records() {
    return records;
  }
}
