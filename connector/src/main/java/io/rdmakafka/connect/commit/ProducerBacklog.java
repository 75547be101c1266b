package io.rdmakafka.connect.commit;

/**
 * Keeps the producer's queue short while Kafka works through it. A record that waits there is
 * copied by each garbage collection, and one that waits in the pool is not.
 *
 * <p>It holds polls back only while records keep settling. So it does not limit what waits for a
 * transaction, a stored offset, a long linger or a stalled partition. The tracker's lock guards it.
 */
final class ProducerBacklog {
  /** Several times what a producer has on its way to one broker. */
  static final long ENOUGH_HEAP_BYTES = 16 << 20;

  /** About what Connect and the producer keep for a record, beside its value. */
  static final int HEAP_PER_RECORD = 400;

  static final long SILENCE_NANOS = 10_000_000;

  private long settledRecords;
  private long lastProgressNanos;

  /** Takes the count of records that have settled, and those in flight with their values' bytes. */
  boolean holdsPollsBack(long nowNanos, long settled, int records, long bytes) {
    if (settled != settledRecords) {
      settledRecords = settled;
      lastProgressNanos = nowNanos;
    }
    return settled > 0
        && nowNanos - lastProgressNanos < SILENCE_NANOS
        && bytes + (long) records * HEAP_PER_RECORD >= ENOUGH_HEAP_BYTES;
  }
}
