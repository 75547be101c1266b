package io.rdmakafka.sender;

import java.time.Duration;

/** Decides when to leave a connection, and when to give up. Times are in nanoseconds. */
final class Patience {
  private final long progressTimeout;
  private final long retryTimeout;
  private long stallTimeout;
  private long waitingSince;
  private boolean failing;
  private long failingSince;

  Patience(Duration progressTimeout, Duration retryTimeout) {
    this.progressTimeout = progressTimeout.toNanos();
    this.retryTimeout = retryTimeout.toNanos();
    this.stallTimeout = this.progressTimeout;
  }

  /** A welcome alone is no progress: a record may break each connection that carries it. */
  void onConnection(long now) {
    waitingSince = now;
  }

  /** A record has settled, or the sender is let in and has none waiting. */
  void onProgress(long now) {
    waitingSince = now;
    stallTimeout = progressTimeout;
    failing = false;
  }

  boolean isStalled(long now) {
    return now - waitingSince >= stallTimeout;
  }

  /** A task that kept us this long is alive, and may just be slow. Returns how long that was. */
  Duration onStall() {
    Duration waited = Duration.ofNanos(stallTimeout);
    stallTimeout = 2 * Math.min(stallTimeout, Long.MAX_VALUE / 2);
    failing = false;
    return waited;
  }

  void onFailure(long now) {
    failingSince = failing ? failingSince : now;
    failing = true;
  }

  boolean isExhausted(long now) {
    return failing && now - failingSince >= retryTimeout;
  }
}
