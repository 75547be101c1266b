package io.rdmakafka.connect.payload.avro;

import io.rdmakafka.connect.payload.PayloadException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;

/** What stands before a datum, to name its writer's schema. */
public enum AvroEncoding {
  DATUM("", 0),
  SINGLE_OBJECT("c301", Long.BYTES),
  CONFLUENT("00", Integer.BYTES);

  private final String markerInHex;
  private final int marker;
  private final int markerBytes;
  private final int keyBytes;

  AvroEncoding(String markerInHex, int keyBytes) {
    this.markerInHex = markerInHex;
    this.marker = HexFormat.fromHexDigits(markerInHex);
    this.markerBytes = markerInHex.length() / 2;
    this.keyBytes = keyBytes;
  }

  int headerBytes() {
    return markerBytes + keyBytes;
  }

  /** Returns the fingerprint or the id. */
  long keyOf(byte[] payload) throws PayloadException {
    ByteBuffer header = ByteBuffer.wrap(payload);
    if (payload.length < headerBytes()
        || marker != (this == CONFLUENT ? header.get() : header.getChar())) {
      throw new PayloadException(
              "For this payload.avro.encoding, it must begin with 0x%s and %d more bytes."
                  .formatted(markerInHex, keyBytes))
          .atByte(0);
    }
    return this == CONFLUENT
        ? Integer.toUnsignedLong(header.getInt())
        : header.order(ByteOrder.LITTLE_ENDIAN).getLong();
  }

  /** A fingerprint is in the order of its bytes on the wire, as Avro's tools print it. */
  String describe(long key) {
    return this == CONFLUENT
        ? "id " + key
        : "fingerprint " + HexFormat.of().toHexDigits(Long.reverseBytes(key));
  }
}
