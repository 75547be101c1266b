package io.rdmakafka.connect.records;

import io.rdmakafka.connect.receive.Delivery;
import java.util.List;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Turns deliveries into records, enters those in the ledger, and releases each delivery when its
 * records are settled. Only the task's thread calls it.
 */
public interface Unpacker {
  /**
   * Adds records to the list, which is shorter than the limit, until it is that long. This makes
   * each value's one copy: converters need an exact array, not a view of the slot.
   *
   * @return false if the delivery has more, and must be passed again next
   */
  boolean unpack(Delivery delivery, int limit, List<SourceRecord> records);
}
