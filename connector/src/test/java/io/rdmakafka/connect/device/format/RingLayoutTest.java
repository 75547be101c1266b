package io.rdmakafka.connect.device.format;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.transport.EventHandler;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RingLayoutTest {
  private static final long IMMEDIATE = 0xabcd_ef05L;

  private static NumberField field(String notation) {
    return notation == null ? null : NumberField.parse(notation);
  }

  /** The sums are the published check values of "123456789". */
  @ParameterizedTest
  @CsvSource({
    "last-write,     0000000000000000, ,              CRC32,  ,                 4 0",
    "12,             0000000000000000, ,              CRC32,  Immediate[31: 8], 12 11259375",
    "trailer+4:le16, 0000000009000102, ,              CRC32,  trailer+6:be16,   9 258",
    "9,              cbf4392600000000, trailer+0:be32, CRC32,  payload+8:u8,    9 57",
    "9,              340bc6d900000000, trailer+0:be32, JAMCRC, ,                9 0",
    "9,              839206e300000000, trailer+0:le32, CRC32C, ,                9 0",
    "8,              cbf4392600000000, trailer+0:be32, CRC32,  ,                CHECKSUM",
    "trailer+0:be64, 000000000000000d, ,              CRC32,  ,                 LENGTH",
    "trailer+0:be64, 0000000100000004, ,              CRC32,  ,                 LENGTH",
    "trailer+0:be64, ffffffffffffffff, ,              CRC32,  ,                 LENGTH",
    "last-write,     0000000000000000, ,              CRC32,  payload+1:be32,   MALFORMED"
  })
  void copiesAFrameOrSaysWhyNot(
      String length, String trailer, String sumAt, Checksum sum, String numberAt, String outcome) {
    RingLayout ring =
        new RingLayout(
            2, 20, 8, null, FrameLength.parse(length), field(sumAt), sum, field(numberAt));
    ByteBuffer slot =
        ByteBuffer.allocate(20)
            .put("123456789abc".getBytes(US_ASCII))
            .put(HexFormat.of().parseHex(trailer));
    ByteBuffer target = ByteBuffer.allocate(12);

    RingLayout.RingFrame frame =
        ring.copy(slot.flip(), IMMEDIATE, 4, new RingMarks(ring, 42), target);

    assertThat(frame.drop() != null ? frame.drop().name() : frame.length() + " " + frame.sequence())
        .isEqualTo(outcome);
    assertThat(target.slice(0, frame.length())).isEqualTo(slot.slice(0, frame.length()));
  }

  @Test
  void aSlotMustBeInTheRing() {
    RingLayout ring =
        new RingLayout(
            6,
            8,
            0,
            field("immediate[3:0]"),
            new FrameLength.LastWrite(),
            null,
            Checksum.CRC32,
            null);

    assertThat(ring.ringSlotOf(IMMEDIATE, 0)).isEqualTo(5);
    assertThat(ring.ringSlotOf(IMMEDIATE + 1, 0)).isEqualTo(RingLayout.NO_RING_SLOT);
    assertThat(ring.ringSlotOf(EventHandler.NO_IMMEDIATE, 0)).isEqualTo(RingLayout.NO_RING_SLOT);
  }
}
