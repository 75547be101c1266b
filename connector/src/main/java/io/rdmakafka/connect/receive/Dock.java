package io.rdmakafka.connect.receive;

import io.rdmakafka.connect.config.Settings;
import io.rdmakafka.connect.metrics.Meters;
import io.rdmakafka.connect.metrics.Metric;
import io.rdmakafka.connect.pool.Lender;
import io.rdmakafka.protocol.receiving.Batch;
import io.rdmakafka.transport.Region;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What all of a task's connections share: the pool, the log, and the way on to Kafka. */
final class Dock {
  final Settings settings;
  final SlotMemory memory;
  final Lender lender;
  final ConnectionLog log;
  final Meters meters;
  final PoolWatch watch;
  final Inbox inbox = new Inbox();

  private final List<Delivery> deliveries = new ArrayList<>();
  private long deliveriesMicros;
  private long deliveriesBytes;

  Dock(Settings settings, SlotMemory memory, Meters meters) {
    this.settings = settings;
    this.memory = memory;
    this.lender = new Lender(settings.poolPlan());
    this.log = new ConnectionLog(settings, meters);
    this.meters = meters;
    this.watch = new PoolWatch(lender, settings.poolPlan().slots(), meters);
  }

  void deliver(
      Region region,
      int offset,
      int length,
      long immediate,
      Origin origin,
      long ticket,
      @Nullable Batch batch) {
    if (deliveries.isEmpty()) {
      Instant now = Instant.now();
      deliveriesMicros = now.getEpochSecond() * 1_000_000 + now.getNano() / 1000;
    }
    deliveriesBytes += length;
    deliveries.add(
        new Delivery(region, offset, length, immediate, origin, deliveriesMicros, ticket, batch));
  }

  void handOver() {
    if (!deliveries.isEmpty()) {
      meters.add(Metric.MESSAGES_RECEIVED_TOTAL, deliveries.size());
      meters.add(Metric.BYTES_RECEIVED_TOTAL, deliveriesBytes);
      meters.drainBatch.record(deliveries.size());
      inbox.addAll(deliveries);
      deliveries.clear();
      deliveriesBytes = 0;
    }
  }
}
