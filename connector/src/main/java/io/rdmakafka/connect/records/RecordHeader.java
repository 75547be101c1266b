package io.rdmakafka.connect.records;

import io.rdmakafka.connect.receive.Delivery;
import io.rdmakafka.connect.settle.TrackedRecord;
import org.apache.kafka.connect.header.Headers;

/** The headers that the connector can add to a record. */
public enum RecordHeader {
  SENDER,
  CONNECTION,
  IMMEDIATE,
  RECEIVE_TIME,
  STREAM,
  SEQUENCE,
  ENDPOINT;

  /** Adds nothing where the delivery has no such thing. */
  public void add(TrackedRecord record, Delivery delivery) {
    Headers headers = record.headers();
    switch (this) {
      case SENDER -> headers.addString("rdma.sender", delivery.origin().ip());
      case CONNECTION -> headers.addString("rdma.connection", delivery.origin().ipAndPort());
      case IMMEDIATE -> {
        if (delivery.hasImmediate()) {
          headers.addLong("rdma.immediate", delivery.immediate());
        }
      }
      case RECEIVE_TIME -> headers.addLong("rdma.receive.time.us", delivery.receivedMicros());
      case STREAM -> {
        if (delivery.batch() != null) {
          headers.addString("rdma.stream", delivery.batch().stream());
        }
      }
      case ENDPOINT -> {
        if (delivery.origin().endpoint() != null) {
          headers.addString("rdma.endpoint", delivery.origin().endpoint());
        }
      }
      case SEQUENCE -> {
        if (delivery.batch() != null) {
          headers.addLong("rdma.sequence", record.sequence());
        }
      }
    }
  }
}
