package io.rdmakafka.sender;

/** What became of one record. */
public final class DeliveryReport {
  /** Only the first says that Kafka has the record. */
  public enum Outcome {
    COMMITTED,
    /**
     * It was left out by a transform, or under {@code errors.tolerance=all} or {@code
     * payload.on.error=skip}.
     */
    DROPPED,
    /** It broke one of the connector's rules or limits. */
    REFUSED,
    /** One of those three, but the ack that said which was lost. */
    UNKNOWN,
    /** The sender gave up or was closed first. Kafka may yet get it. */
    UNCONFIRMED
  }

  private final long sequence;
  private final Outcome outcome;
  private final String reason;

  DeliveryReport(long sequence, Outcome outcome, String reason) {
    this.sequence = sequence;
    this.outcome = outcome;
    this.reason = reason;
  }

  /** Its number in the stream's input, from 1. */
  public long sequence() {
    return sequence;
  }

  public Outcome outcome() {
    return outcome;
  }

  /** For users to read; empty if it is committed. */
  public String reason() {
    return reason;
  }

  public boolean isCommitted() {
    return outcome == Outcome.COMMITTED;
  }

  @Override
  public String toString() {
    return ("Record " + sequence + ": " + outcome + ". " + reason).strip();
  }
}
