package io.rdmakafka.connect.device.format;

import io.rdmakafka.connect.metrics.Metric;

/** Why something that a device sent became no record. */
public enum DropReason {
  NO_ROOM(
      Metric.ENDPOINT_DROPPED_NO_ROOM_TOTAL,
      "No buffer was free for it. Raise rdma.buffer.count, or find why Kafka is slow."),
  LAPPED(
      Metric.ENDPOINT_DROPPED_LAPPED_TOTAL,
      "The device may have come round to its slot before it was copied. Raise rdma.ring.slots."),
  CHECKSUM(
      Metric.ENDPOINT_DROPPED_CHECKSUM_TOTAL,
      "Its checksum is wrong. A packet was lost, or the rdma.ring.checksum settings do not fit."),
  INCOMPLETE(
      Metric.ENDPOINT_DROPPED_INCOMPLETE_TOTAL,
      "The device has not written all of it into its slot. On UC, a packet may be lost. Check that"
          + " rdma.ring.slots, rdma.ring.slot.bytes and rdma.ring.frame.length match the device."),
  SUSPECT(
      Metric.ENDPOINT_DROPPED_LAPPED_TOTAL,
      "The next frames broke the ring's rules, and may have overwritten it before it was copied."),
  SLOT(
      Metric.ENDPOINT_DROPPED_SLOT_TOTAL,
      "Its slot is not in the ring, or on RC not the next. Check rdma.ring.slot.field and the"
          + " device's number of slots."),
  LENGTH(
      Metric.ENDPOINT_DROPPED_LENGTH_TOTAL,
      "Its length passes the end of its slot. Check rdma.ring.frame.length and"
          + " rdma.ring.slot.bytes."),
  MALFORMED(
      Metric.ENDPOINT_DROPPED_MALFORMED_TOTAL,
      "Its headers are cut short or wrong, its IP or UDP checksum is wrong, it is an IP fragment,"
          + " or it lacks rdma.sequence.field."),
  OVERSIZED(
      Metric.ENDPOINT_DROPPED_OVERSIZED_TOTAL,
      "It is larger than a buffer. Raise rdma.buffer.size."),
  QUEUE_FULL(
      Metric.ENDPOINT_DROPPED_NO_ROOM_TOTAL,
      "The socket's queue was full or closing, or the kernel found the packet damaged. Raise"
          + " net.core.rmem_max or rdma.buffer.count, or find why Kafka is slow."),
  CLOSED(
      Metric.ENDPOINT_DROPPED_NO_ROOM_TOTAL,
      "It had reached this host, but the endpoint or its sender's connection ended first."),
  CUT_OFF(
      Metric.ENDPOINT_READS_CUT_OFF_TOTAL,
      "Its READ was cut off. If the device is a FIFO, that frame may be lost."),
  DENIED(Metric.ENDPOINT_DROPPED_DENIED_TOTAL, "Its source is not in rdma.allowed.senders.");

  public final Metric counter;
  public final String explanation;

  DropReason(Metric counter, String explanation) {
    this.counter = counter;
    this.explanation = explanation;
  }
}
