package io.rdmakafka.sender;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmakafka.protocol.sending.SenderSession.Remote;
import io.rdmakafka.transport.ScriptedNetwork;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportKind;
import io.rdmakafka.transport.TransportOptions;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadRegionsTest {
  private static final int MEMORY = 16_000;

  /** The scripted network gives each region addresses of its own. */
  private record Range(long start, long end) {}

  private final ScriptedNetwork network = new ScriptedNetwork();
  private final Queue<Range> unsettled = new ArrayDeque<>();
  private Transport transport;
  private ReadRegions readRegions;
  private long settled;
  private long now;

  @BeforeEach
  void open() throws TransportException {
    transport =
        network.open(new TransportOptions(TransportKind.FABRIC, InetAddress.getLoopbackAddress()));
    readRegions = new ReadRegions(transport, MEMORY);
  }

  @AfterEach
  void close() {
    transport.close();
  }

  /** Settles earlier records for as long as this one has to wait. */
  private void expose(int size) throws TransportException {
    long sequence = settled + unsettled.size() + 1;
    ByteBuffer record = ByteBuffer.allocate(size);
    assertThat(readRegions.expose(sequence, record)).isNull();
    while (!readRegions.prepare(settled, now)) {
      assertThat(unsettled).as("records to wait for").isNotEmpty();
      settleAllBut(unsettled.size() - 1);
    }
    Remote remote = readRegions.expose(sequence, record);
    Range range = new Range(remote.address(), remote.address() + size);
    assertThat(unsettled).noneMatch(other -> other.start < range.end && range.start < other.end);
    unsettled.add(range);
  }

  private void settleAllBut(int count) {
    for (; unsettled.size() > count; settled++) {
      unsettled.remove();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 5, 100})
  void recordsOfVaryingSizeNeedFewRegistrationsAndBoundedMemory(int waiting)
      throws TransportException {
    Random random = new Random(waiting);
    for (int i = 0; i < 1000; i++) {
      expose(500 + random.nextInt(1500));
      settleAllBut(waiting);
      readRegions.prepare(settled, now);
      assertThat(network.pinnedBytes()).isLessThanOrEqualTo(3 * MEMORY);
    }
    assertThat(network.registrations()).isLessThanOrEqualTo(6);
    assertThat(network.pinnedBytes()).isLessThanOrEqualTo(Math.min(MEMORY, 4000 * (waiting + 2)));
  }

  @Test
  void theRingGrowsOnlyForAFewDozenRecords() throws TransportException {
    for (int i = 0; i < 1000; i++) {
      expose(100);
    }

    assertThat(network.pinnedBytes()).isEqualTo(32 * 100);
  }

  @Test
  void theRingGrowsAgainOnceAReplacedOneIsUnpinned() throws TransportException {
    network.limitLockedMemoryTo(6900);
    for (int i = 0; i < 100; i++) {
      expose(1000);
    }

    assertThat(network.pinnedBytes()).isEqualTo(4000);
  }

  @Test
  void everLongerRecordsBeyondTheMemoryNeedFewRegistrations() throws TransportException {
    for (int size = MEMORY; size < 2 * MEMORY; size += 100) {
      expose(size);
      settleAllBut(0);
    }
    assertThat(network.registrations()).isLessThanOrEqualTo(5);
  }

  @ParameterizedTest
  @ValueSource(ints = {2000, 3000, 7000})
  void aLockedMemoryLimitNeedOnlyHoldOneRecord(int limit) throws TransportException {
    network.limitLockedMemoryTo(limit);
    Random random = new Random(limit);
    for (int i = 0; i < 1000; i++) {
      expose(500 + 100 * random.nextInt(16));
    }
    assertThat(network.registrations()).isLessThanOrEqualTo(10);

    assertThatThrownBy(() -> expose(limit + 1)).hasMessageContaining("MEMORY_LOCK_LIMIT");
    assertThat(unsettled).isEmpty();
  }

  @Test
  void theRingIsGivenBackOnlyAfterAPauseWithNothingUnsettled() throws TransportException {
    long idle = ReadRegions.IDLE_TIME.toNanos();
    expose(100);
    readRegions.prepare(0, 2 * idle);
    readRegions.prepare(1, 4 * idle);
    readRegions.prepare(1, 5 * idle - 1);
    assertThat(network.pinnedBytes()).isEqualTo(100);

    readRegions.prepare(1, 5 * idle);
    assertThat(network.pinnedBytes()).isZero();
  }
}
