package io.rdmakafka.connect.producer;

import static io.rdmakafka.connect.producer.ProducerTuning.SMALL_BATCH_BYTES;

import java.math.BigInteger;

/**
 * Finds a small batch.size in a producer's metrics, which do not show its settings. Each batch
 * takes batch.size of the producer's memory, however little it holds, so the memory in use is
 * always a multiple of that. Only a record that is larger than batch.size takes another amount.
 *
 * <p>Any thread may call it.
 */
final class BatchSizeProbe {
  /**
   * How things stand at one moment.
   *
   * @param bytesInUse of buffer.memory, or 0 if that is not known
   * @param largestSent the largest batch or record that the producer has lately sent
   * @param polled the count of records, taken after {@code bytesInUse}
   * @param oldestUnanswered as in {@link ProducerStall.Sample}, taken before {@code largestSent}
   */
  record Sample(long bytesInUse, long polled, long oldestUnanswered, long largestSent) {}

  /** A small batch.size shows within a few samples, and each costs the task's thread time. */
  static final int MOST_SAMPLES = 200;

  private BigInteger commonDivisor = BigInteger.ZERO;
  private int samples;
  private int emptySamples;
  private long polledAtLastSample;

  /** The records that were polled when the divisor became small, or -1. */
  private long suspects = -1;

  private volatile boolean done;

  boolean isDone() {
    return done;
  }

  /** Returns true once, when batch.size is known to be small. */
  synchronized boolean findsSmallBatches(Sample now) {
    if (done || now.largestSent >= SMALL_BATCH_BYTES) {
      done = true;
      return false;
    }
    if (suspects < 0 && now.bytesInUse == 0 && now.polled > polledAtLastSample) {
      // A transactional producer is empty at every poll, however busy it is.
      done = ++emptySamples == 10 * MOST_SAMPLES;
    }
    polledAtLastSample = now.polled;
    if (suspects < 0 && now.bytesInUse > 0) {
      commonDivisor = commonDivisor.gcd(BigInteger.valueOf(now.bytesInUse));
      if (commonDivisor.longValue() < SMALL_BATCH_BYTES) {
        suspects = now.polled;
      } else {
        done = ++samples == MOST_SAMPLES;
      }
    }
    // A large record would explain the divisor too, but shows in the metrics only once it is sent.
    boolean found = suspects >= 0 && now.oldestUnanswered >= suspects;
    done |= found;
    return found;
  }
}
