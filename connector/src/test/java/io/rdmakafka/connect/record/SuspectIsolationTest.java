package io.rdmakafka.connect.record;

import static io.rdmakafka.connect.delivery.DeliverySource.MAX_SUSPECTS;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.connect.commit.CommitTracker;
import io.rdmakafka.connect.commit.PendingRange;
import io.rdmakafka.connect.commit.RepostOn;
import io.rdmakafka.connect.commit.TrackedRecord;
import io.rdmakafka.connect.delivery.Delivery;
import io.rdmakafka.connect.delivery.DeliverySource;
import io.rdmakafka.connect.delivery.Origin;
import io.rdmakafka.connect.offset.PlainOffsets;
import io.rdmakafka.connect.producer.FirstBatchGate;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;

class SuspectIsolationTest implements DeliverySource {
  private static final int MOST_IN_FLIGHT = 2 * MAX_SUSPECTS;

  private final CommitTracker tracker = new CommitTracker(RepostOn.RECORD_COMMIT, () -> {});
  private final PlainOffsets offsets = new PlainOffsets(0);
  private final Unpacker plain =
      new Unpacker() {
        @Override
        boolean unpack(DeliveryRef ref, PollBatch pollBatch) {
          PendingRange range = new PendingRange(offsets, ref.delivery().sequence(), ref);
          pollBatch.add(
              new TrackedRecord(range, "t", null, SchemaAndValue.NULL, SchemaAndValue.NULL, null),
              1);
          pollBatch.track(range, ref);
          return true;
        }
      };
  private final SuspectIsolation isolation =
      new SuspectIsolation(plain, tracker, null, MOST_IN_FLIGHT);

  @Override
  public void take(Consumer<Delivery> taker, int maxCount, long maxBytes) {
    throw new AssertionError("The test adds the deliveries.");
  }

  @Override
  public void release(Delivery delivery) {}

  /** Returns the size of each poll. While one is unanswered, the next must be empty. */
  private List<Integer> pollAll(int suspects, int others) {
    Origin origin = new Origin("", "", null);
    for (int i = 0; i < suspects + others; i++) {
      Delivery delivery =
          new Delivery(
              null, null, 0, 0, OptionalLong.empty(), origin, 0, 0, 0, null, i, i < suspects);
      plain.add(new DeliveryRef(delivery, this));
    }
    List<Integer> sizes = new ArrayList<>();
    while (plain.size() > 0) {
      List<SourceRecord> records = poll();
      sizes.add(records.size());
      if (sizes.size() < suspects + 2) {
        assertThat(poll()).isEmpty();
      }
      for (SourceRecord record : records) {
        TrackedRecord tracked = (TrackedRecord) record;
        tracker.onCallback(tracked.range(), tracked.sequence(), true);
      }
    }
    assertThat(sizes.subList(0, suspects)).containsOnly(1);
    return sizes.subList(suspects, sizes.size());
  }

  private List<SourceRecord> poll() {
    PollBatch batch =
        new PollBatch(tracker, new FirstBatchGate(null), Integer.MAX_VALUE, Long.MAX_VALUE);
    if (!isolation.takesPoll(batch)) {
      plain.unpackInto(batch);
    }
    return batch.records();
  }

  @Test
  void behindAFewSuspectsPollsAreAsUsual() {
    assertThat(pollAll(3, 5000)).containsExactly(5000);
  }

  @Test
  void whatMayHaveBeenInFlightBehindTheLastSuspectGoesInGroups() {
    assertThat(pollAll(MAX_SUSPECTS, 5000)).containsExactly(MAX_SUSPECTS, MAX_SUSPECTS, 3000);
  }
}
