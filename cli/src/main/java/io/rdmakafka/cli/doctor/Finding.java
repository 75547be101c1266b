package io.rdmakafka.cli.doctor;

import java.util.List;

/**
 * The result of one check. The names of checks and statuses are public, through {@code --json}.
 *
 * @param subject the card, file or address that it is about, or empty
 * @param message for people; unless all is well, it has the cause and the fix
 * @param lines what follows the message, to be copied into a file
 */
public record Finding(
    Check check, Status status, String subject, String message, List<String> lines) {
  public Finding(Check check, Status status, String subject, String message) {
    this(check, status, subject, message, List.of());
  }

  /** What was checked. */
  public enum Check {
    CONFIG,
    PRODUCER,
    LIBRARIES,
    DEVICE,
    MTU,
    DEVICE_FILE,
    ADDRESS,
    MEMORY,
    JOURNAL,
    LISTEN,
    TRANSFER,
    PLAIN,
    STREAM,
    QUEUE_PAIR,
    PULL,
    HOST,
    CARD,
    RATE
  }

  /** Only a failure keeps the connector from running. */
  public enum Status {
    OK,
    WARNING,
    FAILED
  }

  public static Finding ok(Check check, String subject, String message) {
    return new Finding(check, Status.OK, subject, message);
  }

  public static Finding warning(Check check, String subject, String message) {
    return new Finding(check, Status.WARNING, subject, message);
  }

  public static Finding failure(Check check, String subject, String message) {
    return new Finding(check, Status.FAILED, subject, message);
  }

  /** For checks of which one success is enough. */
  static List<Finding> anyOf(List<Finding> findings) {
    return findings.stream().allMatch(Finding::isFailure)
        ? findings
        : findings.stream().map(Finding::softened).toList();
  }

  public boolean isFailure() {
    return status == Status.FAILED;
  }

  /** For a failure in something that the connector can do without. */
  public Finding softened() {
    return isFailure() ? new Finding(check, Status.WARNING, subject, message, lines) : this;
  }
}
