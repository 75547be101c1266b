package io.rdmakafka.connect.receive;

import io.rdmakafka.connect.config.Settings;
import io.rdmakafka.connect.metrics.Meters;
import io.rdmakafka.connect.pool.Lender;
import io.rdmakafka.protocol.receiving.Batch;
import io.rdmakafka.transport.Region;
import org.jspecify.annotations.Nullable;

/** What all of a task's connections share: the pool, the log, and the way on to Kafka. */
final class Dock {
  final Settings settings;
  final SlotMemory memory;
  final Lender lender;
  final ConnectionLog log;
  final Meters meters;
  final PoolWatch watch;
  final Handover handover;

  Dock(Settings settings, Listener listener, Meters meters) {
    this.settings = settings;
    this.memory = listener.memory();
    this.lender = new Lender(settings.poolPlan());
    this.log = new ConnectionLog(settings, meters);
    this.meters = meters;
    this.watch = new PoolWatch(lender, settings.poolPlan().slots(), meters);
    this.handover = new Handover(meters, listener.transport()::wakeUp);
  }

  void deliver(
      Region region,
      int offset,
      int length,
      long immediate,
      Origin origin,
      long ticket,
      @Nullable Batch batch) {
    long now = handover.batchMicros();
    handover.deliver(new Delivery(region, offset, length, immediate, origin, now, ticket, batch));
  }
}
