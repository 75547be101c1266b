package io.rdmakafka.cli;

/** One run of {@code send}. */
interface Transfer {
  /** Says how it went, and returns whether all went well. */
  boolean run() throws InterruptedException;
}
