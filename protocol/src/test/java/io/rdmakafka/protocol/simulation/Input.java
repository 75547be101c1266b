package io.rdmakafka.protocol.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

/** What a sender sends. Each record follows from the label and its number. */
record Input(String label) {
  static final int RECORDS = 60;
  static final int MAX_RECORD_BYTES = 400;

  byte[] value(long number) {
    int noise = Math.floorMod(((label + number).hashCode() * 0x9E3779B9) >> 8, 100);
    int length = noise < 4 ? MAX_RECORD_BYTES + 1 : noise < 12 ? 300 : noise / 3;
    return (label + number + ":" + ".".repeat(length)).getBytes(UTF_8);
  }

  static boolean isRefused(byte[] value) {
    return value.length > MAX_RECORD_BYTES;
  }

  static boolean isFilterable(byte[] value) {
    return value.length % 7 == 0;
  }
}
