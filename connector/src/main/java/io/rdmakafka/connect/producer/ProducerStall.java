package io.rdmakafka.connect.producer;

/**
 * Decides when a producer will never finish, although Kafka answers. Connect gives it no deadline,
 * so its task would show RUNNING for ever. While Kafka is away, nothing counts as a stall.
 */
final class ProducerStall {
  enum Verdict {
    NONE,
    /** It splits a batch that the topic cannot take, and gets the same batch again. */
    SPLITS_FOR_EVER,
    /** It waits for a topic or partition that the brokers say they do not have. */
    TOPIC_IS_MISSING
  }

  /**
   * How things stand at one tick. Records flow while it is taken, so its parts differ in age.
   *
   * @param oldestUnanswered the number of the oldest record that has had no callback, among all
   *     {@code polled}, or at least {@code polled} if there is none
   * @param topicDeleted whether one of the task's topics is known to be deleted
   * @param awaitsMetadata whether the task's thread waits in the producer for a topic's metadata
   */
  record Sample(
      long polled,
      long oldestUnanswered,
      long splits,
      long responses,
      boolean topicDeleted,
      boolean awaitsMetadata) {}

  static final int TICKS_WITHOUT_TOPIC = 15;

  private static final long FEWEST_SPLITS = 200;

  /** Well below the 23,000 or so at which the producer's thread overflows its stack. */
  private static final long MOST_SPLITS = 10_000;

  private Sample previous = new Sample(0, -1, 0, 0, false, false);
  private long splitsBeforeOldest;
  private int ticksWithoutTopic;

  Verdict onTick(Sample now) {
    boolean stuck =
        now.oldestUnanswered == previous.oldestUnanswered && now.oldestUnanswered < now.polled;
    if (!stuck) {
      splitsBeforeOldest = now.splits;
    }
    if (!(now.awaitsMetadata && now.polled == previous.polled) && !(now.topicDeleted && stuck)) {
      ticksWithoutTopic = 0;
    } else if (now.responses > previous.responses) {
      ticksWithoutTopic++;
    }
    previous = now;
    // Splitting that gets somewhere ends with single records, after at most two splits for each.
    long usefulSplits = 2 * (now.polled - now.oldestUnanswered);
    if (stuck
        && now.splits - splitsBeforeOldest > Math.min(FEWEST_SPLITS + usefulSplits, MOST_SPLITS)) {
      return Verdict.SPLITS_FOR_EVER;
    }
    return ticksWithoutTopic >= TICKS_WITHOUT_TOPIC ? Verdict.TOPIC_IS_MISSING : Verdict.NONE;
  }
}
