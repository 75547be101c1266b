package io.rdmakafka.sender;

/** Hears of a record's fate, on the sender's thread. Nothing is sent while it runs, so be quick. */
@FunctionalInterface
public interface DeliveryCallback {
  void onReport(DeliveryReport report);
}
