package io.rdmakafka.connect.receive;

import java.util.function.LongConsumer;

/** Settled tickets, from any thread to the receiver thread. Each ticket comes once. */
final class Releases {
  private final Runnable wakeReceiver;
  private long[] incoming;
  private long[] draining;
  private int count;
  private boolean wakeOnNext;

  Releases(int slots, Runnable wakeReceiver) {
    this.wakeReceiver = wakeReceiver;
    this.incoming = new long[slots];
    this.draining = new long[slots];
  }

  void add(long ticket) {
    boolean wake;
    synchronized (this) {
      incoming[count++] = ticket;
      wake = wakeOnNext;
      wakeOnNext = false;
    }
    if (wake) {
      wakeReceiver.run();
    }
  }

  /** Returns how many there were. */
  int drainTo(LongConsumer consumer) {
    long[] tickets;
    int drained;
    synchronized (this) {
      tickets = incoming;
      drained = count;
      incoming = draining;
      draining = tickets;
      count = 0;
      wakeOnNext = false;
    }
    for (int i = 0; i < drained; i++) {
      consumer.accept(tickets[i]);
    }
    return drained;
  }

  /** Asks to be woken by the next ticket. Returns false if one is already waiting. */
  synchronized boolean arm() {
    wakeOnNext = count == 0;
    return wakeOnNext;
  }
}
