package io.rdmakafka.connect.settle;

/** One record's entry in the {@link Ledger}, whose lock guards the fields that change. */
public final class Receipt {
  final long sequence;
  final long ticket;
  final int bytes;

  /** Connect has called back, so it no longer holds the record. */
  boolean answered;

  boolean written;
  boolean settled;

  // A ring of the unsettled receipts, in sequence. Alone, a receipt points to itself.
  Receipt previous = this;
  Receipt next = this;

  Receipt(long sequence, long ticket, int bytes) {
    this.sequence = sequence;
    this.ticket = ticket;
    this.bytes = bytes;
  }

  /** The record's number in this run of the task, from 1. */
  public long sequence() {
    return sequence;
  }

  void insertBefore(Receipt other) {
    previous = other.previous;
    next = other;
    previous.next = this;
    other.previous = this;
  }

  void unlink() {
    previous.next = next;
    next.previous = previous;
    previous = this;
    next = this;
  }
}
