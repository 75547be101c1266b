package io.rdmakafka.connect.plain;

import io.rdmakafka.connect.receive.Delivery;
import org.apache.kafka.connect.header.Headers;

/** The headers that a record can carry. */
public enum RecordHeader {
  SENDER,
  CONNECTION,
  IMMEDIATE,
  RECEIVE_TIME;

  void add(Headers headers, Delivery delivery) {
    switch (this) {
      case SENDER -> headers.addString("rdma.sender", delivery.origin().ip());
      case CONNECTION -> headers.addString("rdma.connection", delivery.origin().ipAndPort());
      case IMMEDIATE -> {
        if (delivery.hasImmediate()) {
          headers.addLong("rdma.immediate", delivery.immediate());
        }
      }
      case RECEIVE_TIME -> headers.addLong("rdma.receive.time.us", delivery.receivedMicros());
    }
  }
}
