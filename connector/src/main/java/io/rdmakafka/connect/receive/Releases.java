package io.rdmakafka.connect.receive;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Settled deliveries, from any thread to the receiver thread. Each comes once. */
final class Releases {
  private final Runnable wakeReceiver;
  private List<Delivery> incoming = new ArrayList<>();
  private List<Delivery> draining = new ArrayList<>();
  private boolean wakeOnNext;

  Releases(Runnable wakeReceiver) {
    this.wakeReceiver = wakeReceiver;
  }

  void add(Delivery delivery) {
    boolean wake;
    synchronized (this) {
      incoming.add(delivery);
      wake = wakeOnNext;
      wakeOnNext = false;
    }
    if (wake) {
      wakeReceiver.run();
    }
  }

  /** Returns how many there were. */
  int drainTo(Consumer<Delivery> consumer) {
    List<Delivery> drained;
    synchronized (this) {
      drained = incoming;
      incoming = draining;
      draining = drained;
      wakeOnNext = false;
    }
    int count = drained.size();
    drained.forEach(consumer);
    drained.clear();
    return count;
  }

  /** Asks to be woken by the next one. Returns false if one is already waiting. */
  synchronized boolean arm() {
    wakeOnNext = incoming.isEmpty();
    return wakeOnNext;
  }
}
