package io.rdmakafka.connect.receive;

import org.jspecify.annotations.Nullable;

/** The connection that a delivery came by. It outlives that, and any thread may use it. */
public final class Origin {
  private final String ip;
  private final String ipAndPort;
  private volatile @Nullable String rejection;

  Origin(String ip, String ipAndPort) {
    this.ip = ip;
    this.ipAndPort = ipAndPort;
  }

  public String ip() {
    return ip;
  }

  public String ipAndPort() {
    return ipAndPort;
  }

  /** Has the receiver thread disconnect a plain sender, at its next message or tick. */
  public void reject(String reason) {
    if (rejection == null) {
      rejection = reason;
    }
  }

  @Nullable String rejection() {
    return rejection;
  }
}
