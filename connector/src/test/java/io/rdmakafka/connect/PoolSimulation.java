package io.rdmakafka.connect;

import io.rdmakafka.connect.buffer.FakeConnection;
import io.rdmakafka.connect.buffer.PoolLayout;
import io.rdmakafka.connect.buffer.SlotAllocator;
import io.rdmakafka.connect.buffer.SlotPacker;
import io.rdmakafka.connect.commit.CommitTracker;
import io.rdmakafka.connect.commit.PendingRange;
import io.rdmakafka.connect.commit.RepostOn;
import io.rdmakafka.connect.offset.OffsetSource;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;

/**
 * Drives the real allocator and tracker with a model of the card and of Connect. The model keeps
 * its own account of which messages are safe to forget, and each release is checked against that.
 */
final class PoolSimulation {
  private static final class Message {
    int offset;
    int length;
    long slotHandle;
    long sequence;
    PendingRange range;
    boolean written;
    boolean dropped;
    boolean safe;
  }

  private static final OffsetSource SOURCE =
      new OffsetSource() {
        @Override
        public Map<String, ?> partition() {
          return Map.of();
        }

        @Override
        public Map<String, Object> offset(long sequence) {
          return Map.of("sequence", sequence);
        }

        @Override
        public long sequenceIn(Map<String, ?> offset) {
          return (Long) offset.get("sequence");
        }
      };

  private static final int SLOT_SIZE = 1200;

  private final Random random;
  private final PoolLayout layout;
  private final RepostOn mode;
  private final boolean exactlyOnce;
  private final SlotAllocator allocator;
  private final SlotPacker packer;
  private final CommitTracker tracker;

  private final List<FakeConnection> connections = new ArrayList<>();
  private final List<Message> unreleased = new ArrayList<>();
  private final Queue<Message> inbox = new ArrayDeque<>();
  private final List<Message> withConnect = new ArrayList<>();
  private final List<Message> polled = new ArrayList<>();
  private final List<Message> answered = new ArrayList<>();
  private final List<Message> releases = new ArrayList<>();
  private long sequence;

  PoolSimulation(long seed) {
    random = new Random(seed);
    int slots = 1 + random.nextInt(random.nextBoolean() ? 4 : 48);
    layout = new PoolLayout(slots, 1 + random.nextInt(Math.min(slots, 6)));
    mode = random.nextBoolean() ? RepostOn.RECORD_COMMIT : RepostOn.OFFSET_COMMIT;
    exactlyOnce = random.nextInt(3) == 0;
    allocator = new SlotAllocator(layout);
    packer = new SlotPacker(allocator, SLOT_SIZE);
    tracker = new CommitTracker(mode, () -> {});
  }

  void run(int steps) throws IOException {
    for (int i = 0; i < steps; i++) {
      switch (random.nextInt(12)) {
        case 0 -> connectOrDisconnect();
        case 1, 2, 3 -> receive();
        case 4, 5 -> poll(1 + random.nextInt(8));
        case 6, 7, 8 -> workerProgresses();
        case 9 -> repeatACallback();
        default -> repost();
      }
      checkSlots();
    }
    if (random.nextBoolean()) {
      cancel();
    } else {
      finish();
    }
  }

  private void connectOrDisconnect() {
    if (connections.isEmpty() || random.nextInt(3) > 0) {
      FakeConnection connection = new FakeConnection();
      boolean admitted = allocator.admit(connection);
      check(
          admitted == (connections.size() < layout.maxConnections()), "the connection limit holds");
      if (admitted) {
        connections.add(connection);
      }
    } else {
      allocator.leave(connections.remove(random.nextInt(connections.size())));
    }
  }

  private void receive() {
    if (connections.isEmpty()) {
      return;
    }
    FakeConnection connection = connections.get(random.nextInt(connections.size()));
    for (int n = 1 + random.nextInt(6); n > 0 && !connection.receiveQueue.isEmpty(); n--) {
      Message message = new Message();
      int slot = connection.receiveQueue.remove();
      int header = random.nextInt(2) * 40;
      message.offset = slot * SLOT_SIZE + header;
      message.length = random.nextInt(random.nextBoolean() ? 100 : SLOT_SIZE - header + 1);
      message.slotHandle = allocator.fill(connection, slot);
      if (mode == RepostOn.RECORD_COMMIT) {
        SlotPacker.Place place = packer.place(message.offset, message.length, message.slotHandle);
        message.offset = place.offset();
        message.slotHandle = place.slotHandle();
      }
      checkPlace(message);
      unreleased.add(message);
      inbox.add(message);
    }
  }

  private void checkPlace(Message message) {
    int start = SlotAllocator.slotOf(message.slotHandle) * SLOT_SIZE;
    check(
        message.offset >= start && message.offset + message.length <= start + SLOT_SIZE,
        "a message is within the slot that it holds");
    for (Message other : unreleased) {
      check(
          other.slotHandle != message.slotHandle
              || other.offset + other.length + SlotPacker.OVERHEAD_BYTES <= message.offset,
          "a message is charged its overhead, and overwrites no unsettled one");
    }
  }

  private void poll(int limit) {
    polled.stream().filter(m -> m.dropped).forEach(m -> m.safe = true);
    polled.removeIf(m -> m.safe);
    tracker.onPoll();
    for (int n = 0; n < limit && !inbox.isEmpty(); n++) {
      Message message = inbox.remove();
      message.sequence = ++sequence;
      message.range = new PendingRange(SOURCE, sequence, settled -> onRelease(message));
      message.range.add(1);
      tracker.track(message.range);
      withConnect.add(message);
      polled.add(message);
    }
  }

  private void workerProgresses() {
    if (exactlyOnce) {
      endTransaction();
    } else if (withConnect.isEmpty() || random.nextInt(4) == 0) {
      storeOffset();
    } else {
      Message message = withConnect.remove(random.nextInt(withConnect.size()));
      message.dropped = random.nextInt(4) == 0;
      callBack(message);
    }
  }

  private void callBack(Message message) {
    message.written = !message.dropped;
    message.safe |= message.written && mode == RepostOn.RECORD_COMMIT;
    answered.add(message);
    tracker.onCallback(message.range, message.sequence, message.written);
  }

  /** The stored offset is that of the last written record before the first open one. */
  private void storeOffset() {
    long stored = 0;
    for (Message message : polled) {
      if (!message.written && !message.dropped) {
        break;
      }
      stored = message.written ? message.sequence : stored;
    }
    for (Message message : polled) {
      message.safe |= mode == RepostOn.OFFSET_COMMIT && message.sequence <= stored;
    }
    if (mode == RepostOn.OFFSET_COMMIT) {
      tracker.onOffsetsStored(Map.of(SOURCE.partition(), Map.of("sequence", stored)));
    }
  }

  /** With every record filtered there is no transaction, and the callbacks wait for a later one. */
  private void endTransaction() {
    boolean allFiltered = random.nextBoolean();
    withConnect.forEach(m -> m.dropped |= allFiltered);
    if (withConnect.stream().anyMatch(m -> !m.dropped)) {
      withConnect.forEach(this::callBack);
      withConnect.clear();
    }
    polled.forEach(m -> m.safe |= m.written);
    tracker.onCommitBetweenPolls();
    if (mode == RepostOn.OFFSET_COMMIT) {
      storeOffsetOfTransaction();
    }
  }

  private void storeOffsetOfTransaction() {
    long stored =
        answered.stream().filter(m -> m.written).mapToLong(m -> m.sequence).max().orElse(0);
    polled.forEach(m -> m.safe |= m.sequence <= stored);
    tracker.onOffsetsStored(Map.of(SOURCE.partition(), Map.of("sequence", stored)));
  }

  private void repeatACallback() {
    if (!answered.isEmpty()) {
      Message message = answered.get(random.nextInt(answered.size()));
      tracker.onCallback(message.range, message.sequence, random.nextBoolean());
    }
  }

  private void onRelease(Message message) {
    check(
        unreleased.contains(message) && !releases.contains(message), "a message is released once");
    check(message.safe, "no message is released before its record is settled");
    releases.add(message);
  }

  private void repost() throws IOException {
    releases.forEach(unreleased::remove);
    releases.forEach(message -> allocator.release(message.slotHandle));
    releases.clear();
    allocator.allocate();
    if (unreleased.isEmpty()) {
      for (FakeConnection connection : connections) {
        check(
            connection.receiveQueue.size() >= layout.reservedSlots(),
            "every connection gets its reserved slots");
      }
    }
  }

  private void checkSlots() {
    List<Integer> held =
        unreleased.stream().map(m -> SlotAllocator.slotOf(m.slotHandle)).distinct().toList();
    List<Integer> inUse = new ArrayList<>(held);
    for (FakeConnection connection : connections) {
      check(
          connection.receiveQueue.size() <= layout.maxPosted(), "a receive queue never overfills");
      inUse.addAll(connection.receiveQueue);
    }
    check(inUse.stream().distinct().count() == inUse.size(), "a slot is in one place");
    check(inUse.size() + allocator.freeSlots() == layout.slots(), "no slot leaks");
    check(inUse.size() - held.size() == allocator.postedSlots(), "posted slots are counted");
    check(
        allocator.isStarved() == connections.stream().anyMatch(c -> c.receiveQueue.isEmpty()),
        "a connection without a receive is noticed");
  }

  /** A cancelled task is told "not written" of its open records, and hears a last commit. */
  private void cancel() {
    int settled = releases.size();
    tracker.onCommitBetweenPolls();
    withConnect.forEach(m -> tracker.onCallback(m.range, m.sequence, false));
    check(releases.size() == settled, "a cancel leaves the open records to the next task");
  }

  /** With no more messages and a healthy worker, every slot must come home. */
  private void finish() throws IOException {
    connections.forEach(allocator::leave);
    connections.clear();
    for (int round = 0; round < 2000 && allocator.freeSlots() < layout.slots(); round++) {
      poll(layout.slots());
      workerProgresses();
      repost();
    }
    check(allocator.freeSlots() == layout.slots(), "the pool drains");
    check(tracker.recordsInFlight() == 0, "the tracker empties");
    check(tracker.withheldRecords() == withConnect.size(), "withheld records are counted");
  }

  private static void check(boolean holds, String invariant) {
    if (!holds) {
      throw new AssertionError("Broken: " + invariant);
    }
  }
}
