package io.rdmakafka.connect.receive;

import io.rdmakafka.connect.buffer.PoolLayout;
import io.rdmakafka.connect.control.ControlOptions;
import io.rdmakafka.connect.device.DeviceOptions;
import io.rdmakafka.connect.journal.JournalOptions;
import io.rdmakafka.connect.net.AddressPattern;
import io.rdmakafka.connect.receive.connection.AccessRules;
import io.rdmakafka.connect.receive.connection.ConnectionOptions;
import io.rdmakafka.protocol.receiving.SessionOptions;
import io.rdmakafka.transport.TransportKind;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What one task's receiver is started with. It passes each part on to the class that uses it. */
public record ReceiverOptions(
    String connector,
    Listen listen,
    Memory memory,
    AccessRules access,
    ConnectionOptions connections,
    SessionOptions streams,
    DeviceOptions devices,
    @Nullable ControlOptions control,
    JournalOptions journal,
    Duration hold) {

  /** Where to listen, and how long to wait for a port that is taken. */
  public record Listen(
      TransportKind transport,
      AddressPattern address,
      int port,
      Duration portWait,
      Duration rnrDelay,
      int trafficClass) {}

  /**
   * The pool, and the memory into which streams' large records are read.
   *
   * @param packs whether short plain messages share slots, so that their own are reposted at once
   */
  public record Memory(PoolLayout pool, int bufferSize, int readBufferBytes, boolean packs) {}
}
