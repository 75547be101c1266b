package io.rdmakafka.sender;

/** What {@link StreamSender#trySend} did with a record. */
public enum SendResult {
  /** The sender has a copy, and will report on it. */
  ACCEPTED,
  /** The sender's memory is full of records that wait for Kafka. It did not take this one. */
  BACK_PRESSURE
}
