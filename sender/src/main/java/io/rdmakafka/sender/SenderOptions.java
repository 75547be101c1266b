package io.rdmakafka.sender;

import io.rdmakafka.protocol.sending.StreamState;
import io.rdmakafka.transport.HostAndPort;
import io.rdmakafka.transport.TransportKind;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a {@link SenderBuilder} was told. */
record SenderOptions(
    StreamState.Identity identity,
    List<HostAndPort> workers,
    TransportKind transport,
    @Nullable InetAddress localAddress,
    long memory,
    Duration linger,
    Duration connectTimeout,
    Duration progressTimeout,
    Duration retryTimeout,
    Duration ackTimeout,
    int trafficClass,
    SenderListener listener) {
  /** Tells an address that the user named from one that the sender has learned. */
  boolean isGiven(HostAndPort address) {
    return workers.contains(address);
  }
}
