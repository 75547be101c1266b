package io.rdmakafka.connect.records;

/** What becomes of a bad payload. */
public enum OnError {
  REJECT,
  SKIP,
  DEAD_LETTER
}
