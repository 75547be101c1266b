package io.rdmakafka.transport;

import java.io.IOException;

/** Why an operation failed or a connection ended. The message is written for users. */
public final class TransportException extends IOException {
  private static final long serialVersionUID = 1L;

  /** What kind of thing happened. Later releases may add more. */
  public enum Reason {
    // In the order of rkt_cause.
    MISUSE,
    SYSTEM_ERROR,
    NO_LIBRARY,
    NO_DEVICE,
    BAD_ADDRESS,
    PORT_TAKEN,
    MEMORY_LOCK_LIMIT,
    DEVICE_LIMIT,
    DEVICE_FAILED,
    CLOSED_HERE,
    CLOSED_BY_PEER,
    REFUSED,
    UNREACHABLE,
    MESSAGE_TOO_LARGE,
    CONNECTION_BROKEN,
    READ_REFUSED
  }

  private final Reason reason;

  public TransportException(Reason reason, String message) {
    super(message);
    this.reason = reason;
  }

  public Reason reason() {
    return reason;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
