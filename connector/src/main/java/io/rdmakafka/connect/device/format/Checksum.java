package io.rdmakafka.connect.device.format;

import java.nio.ByteBuffer;

/** The checks that a device can supply for a frame. */
public enum Checksum {
  CRC32,
  /** CRC-32 without its last step, which inverts the bits. */
  JAMCRC,
  CRC32C,
  /** The user's word that the device has none. It goes with no field, and so is never computed. */
  NONE;

  long of(ByteBuffer bytes) {
    java.util.zip.Checksum sum =
        this == CRC32C ? new java.util.zip.CRC32C() : new java.util.zip.CRC32();
    sum.update(bytes.duplicate());
    return this == JAMCRC ? sum.getValue() ^ 0xffff_ffffL : sum.getValue();
  }
}
