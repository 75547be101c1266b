package io.rdmakafka.connect.buffer;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The state and holder of every slot. A slot handle names one use of a slot, by its generation. */
final class SlotTable {
  private enum State {
    FREE,
    POSTED,
    /** Filled, or awaiting commit, until each message in it has released its handle. */
    DELIVERED
  }

  private final State[] states;
  private final @Nullable SlotClient[] holders;
  private final int[] generations;
  private final int[] messages;
  // A stack, so that a quiet task reuses slots that are still in the processor's cache.
  private final int[] free;
  private int freeCount;

  SlotTable(int slots) {
    states = new State[slots];
    holders = new SlotClient[slots];
    generations = new int[slots];
    messages = new int[slots];
    free = new int[slots];
    Arrays.fill(states, State.FREE);
    Arrays.setAll(free, i -> slots - 1 - i);
    freeCount = slots;
  }

  int freeCount() {
    return freeCount;
  }

  int post(SlotClient client) {
    int slot = free[--freeCount];
    states[slot] = State.POSTED;
    holders[slot] = client;
    return slot;
  }

  /** Returns the slot handle. */
  long fill(int slot, SlotClient client) {
    if (!isPostedBy(slot, client)) {
      throw new IllegalStateException("Slot " + slot + " was filled but not posted there.");
    }
    states[slot] = State.DELIVERED;
    messages[slot] = 1;
    return (long) generations[slot] << 32 | slot;
  }

  SlotClient holderOf(long slotHandle) {
    return Objects.requireNonNull(holders[(int) slotHandle]);
  }

  /** Counts one more message in a slot, unless that has been freed since the handle was made. */
  boolean share(long slotHandle) {
    boolean held = isHeld(slotHandle);
    messages[(int) slotHandle] += held ? 1 : 0;
    return held;
  }

  /** Returns who held the slot if that was its last message, and it is now free. */
  @Nullable SlotClient release(long slotHandle) {
    int slot = (int) slotHandle;
    if (!isHeld(slotHandle) || --messages[slot] > 0) {
      return null;
    }
    SlotClient holder = holders[slot];
    makeFree(slot);
    return holder;
  }

  void reclaimPosted(SlotClient client) {
    for (int slot = 0; slot < states.length; slot++) {
      if (isPostedBy(slot, client)) {
        makeFree(slot);
      }
    }
  }

  private boolean isHeld(long slotHandle) {
    int slot = (int) slotHandle;
    return states[slot] == State.DELIVERED && generations[slot] == (int) (slotHandle >>> 32);
  }

  private boolean isPostedBy(int slot, SlotClient client) {
    return states[slot] == State.POSTED && client.equals(holders[slot]);
  }

  private void makeFree(int slot) {
    states[slot] = State.FREE;
    holders[slot] = null;
    generations[slot]++;
    free[freeCount++] = slot;
  }
}
