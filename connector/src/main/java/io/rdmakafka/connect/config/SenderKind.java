package io.rdmakafka.connect.config;

/** What is at the other end of a connection. */
public enum SenderKind {
  PLAIN,
  STREAM
}
