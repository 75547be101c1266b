package io.rdmakafka.protocol;

import java.util.Arrays;

/** Why the connector ends a connection. */
public enum CloseCode {
  RETRY(1),
  WRONG_TASK(2),
  WRONG_CONNECTOR(3),
  WAITING(4),
  FAILED(128),
  UNKNOWN_VERSION(129),
  MALFORMED(130),
  NO_CREDIT(131),
  WRONG_SECRET(132),
  FENCED(133),
  CANNOT_RESUME(134),
  AHEAD_OF_SENDER(135);

  final int code;

  CloseCode(int code) {
    this.code = code;
  }

  /** A later release's code stands for the first of its half. */
  static CloseCode of(int code) {
    return Arrays.stream(values())
        .filter(known -> known.code == code)
        .findFirst()
        .orElse(code < FAILED.code ? RETRY : FAILED);
  }

  /** Tells whether the sender must give up. */
  public boolean isFinal() {
    return code >= FAILED.code;
  }
}
