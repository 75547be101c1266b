package io.rdmakafka.sender;

/**
 * What became of one record.
 *
 * @param sequence its number in the stream's input, from 1
 * @param reason for users to read; empty if it is committed
 */
public record DeliveryReport(long sequence, Outcome outcome, String reason) {
  /** Only the first says that Kafka has the record. */
  public enum Outcome {
    COMMITTED,
    /** Connect left it out, by a transform or under {@code errors.tolerance=all}. */
    DROPPED,
    /** It broke one of the connector's rules or limits. */
    REFUSED,
    /** One of those three, but the ack that said which was lost. */
    UNKNOWN,
    /** The sender gave up or was closed first. Kafka may yet get it. */
    UNCONFIRMED
  }

  public boolean isCommitted() {
    return outcome == Outcome.COMMITTED;
  }
}
