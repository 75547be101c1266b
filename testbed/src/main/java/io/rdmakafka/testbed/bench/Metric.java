package io.rdmakafka.testbed.bench;

/** What a run can yield. CPU times are in nanoseconds a record. */
enum Metric {
  /** Records a second. */
  RATE,
  /** The CPU time of the worker's whole process, of which the next seven are parts. */
  WORKER,
  RECEIVER_USER,
  /** On fabric, this is mostly the TCP that stands in for the card. */
  RECEIVER_KERNEL,
  TASK,
  PRODUCER_USER,
  /** This is mostly the TCP to the broker. */
  PRODUCER_KERNEL,
  COLLECTOR,
  COMPILER,
  BROKER,
  /** The CPU time of the sender's whole process, of which the next two are parts. */
  SENDER,
  SENDER_KERNEL,
  SENDER_COMPILER,
  /** The share of all cores' time in which nothing ran, in percent. */
  IDLE,
  /** Bytes a record, allocated by the worker's threads that handle records. */
  HEAP,
  /** CPU time as a sender has measured it itself. */
  OWN_CPU,
  OWN_KERNEL,
  /** Latency in milliseconds. */
  MEDIAN,
  TAIL
}
