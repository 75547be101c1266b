package io.rdmakafka.connect.config;

/** The values of {@code payload.split}. */
enum Split {
  NONE,
  FIXED,
  LENGTH_PREFIX,
  DELIMITER,
  LINES
}
