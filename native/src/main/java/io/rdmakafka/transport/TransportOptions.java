package io.rdmakafka.transport;

import java.net.InetAddress;
import java.time.Duration;

/** How to open a {@link Transport}. Changes after {@link Transport#open} have no effect on it. */
public final class TransportOptions {
  public static final int MAX_TRAFFIC_CLASS = 255;

  final TransportKind kind;
  final InetAddress localAddress;
  // jni/native.c reads these by name.
  int completionDepth = 1024;
  int receiveDepth = 128;
  int sendDepth = 128;
  int readDepth;
  int retryCount = 7;
  int rnrDelayMicros = 640;
  int ackTimeoutMillis;
  int tcpKeepaliveMillis;
  int requestTimeoutMillis = 10_000;
  int trafficClass;

  /** The local address chooses the card. */
  public TransportOptions(TransportKind kind, InetAddress localAddress) {
    this.kind = kind;
    this.localAddress = localAddress;
  }

  /** The most receives, sends and READs outstanding on all endpoints together. */
  public TransportOptions completionDepth(int depth) {
    completionDepth = positive(depth);
    return this;
  }

  /** The most receives outstanding on one endpoint. */
  public TransportOptions receiveDepth(int depth) {
    receiveDepth = positive(depth);
    return this;
  }

  /** The most sends outstanding on one endpoint. */
  public TransportOptions sendDepth(int depth) {
    sendDepth = positive(depth);
    return this;
  }

  /** The most READs outstanding on one endpoint. By default, none. */
  public TransportOptions readDepth(int depth) {
    readDepth = positive(depth);
    return this;
  }

  /**
   * On verbs, how often either end of a connection that we make sends a packet again before it
   * gives up, from 1 to 7. To Soft-RoCE, the default of 7 means for ever.
   */
  public TransportOptions retryCount(int count) {
    if (count < 1 || count > 7) {
      throw new IllegalArgumentException("A retry count is from 1 to 7, not " + count + ".");
    }
    retryCount = count;
    return this;
  }

  /** On verbs, how long a peer that finds no receive posted waits before it tries again. */
  public TransportOptions rnrDelay(Duration delay) {
    rnrDelayMicros = clamp(delay.toNanos() / 1000);
    return this;
  }

  /** On verbs, how long to wait for a packet's acknowledgement. Zero takes the route's value. */
  public TransportOptions ackTimeout(Duration timeout) {
    ackTimeoutMillis = clamp(timeout.toMillis());
    return this;
  }

  /**
   * On fabric, how long an accepted peer's host may be unresponsive before the kernel ends the
   * connection; zero is for ever. On verbs, use {@link Endpoint#probe}.
   */
  public TransportOptions tcpKeepalive(Duration timeout) {
    tcpKeepaliveMillis = clamp(timeout.toMillis());
    return this;
  }

  /**
   * On fabric, how long a TCP connection to the listener may take to send its connection request;
   * zero is for ever. The default is ten seconds.
   */
  public TransportOptions requestTimeout(Duration timeout) {
    requestTimeoutMillis = clamp(timeout.toMillis());
    return this;
  }

  /**
   * On verbs, the traffic class of the packets that this end sends, from 0 to 255: four times the
   * DSCP, plus the ECN bits. Zero takes the host's default, or on an accepted connection the
   * peer's.
   */
  public TransportOptions trafficClass(int trafficClass) {
    if (trafficClass < 0 || trafficClass > MAX_TRAFFIC_CLASS) {
      throw new IllegalArgumentException(
          "A traffic class is from 0 to 255, not " + trafficClass + ".");
    }
    this.trafficClass = trafficClass;
    return this;
  }

  private static int positive(int depth) {
    if (depth < 1) {
      throw new IllegalArgumentException("A queue's depth must be 1 or more, not " + depth + ".");
    }
    return depth;
  }

  static int clamp(long time) {
    return (int) Math.max(0, Math.min(time, Integer.MAX_VALUE));
  }
}
