package io.rdmakafka.connect.device.format;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Linux sent these from 192.0.2.2 to port 9000, and they were captured from a tap device. The VLAN
 * tags and the padding are added here.
 */
class UdpPacketTest {
  private static final String MACS = "020000000001020000000002";
  private static final String PLAIN =
      "080045000023a6064000401110c0c0000202c000020184892328000f2fe272656164696e67";
  private static final String EMPTY =
      "08004500001ca61d4000401110b0c0000202c0000201895823280008cf59";
  private static final String WITH_OPTIONS =
      "080046000027a64a400040110d77c0000202c000020101010100e3272328000fd14372656164696e67";
  private static final String FIRST_FRAGMENT =
      "080045000044a67820004011302dc0000202c0000201c2082328003ad281"
          + "78787878787878787878787878787878787878787878787878787878787878787878787878787878";
  private static final String LAST_FRAGMENT =
      "08004500001ea67800064011504dc0000202c000020178787878787878787878";
  private static final String TCP =
      "08004500003cc79140004006ef26c0000202c000020186da232840e7204f00000000a002ffffadff0000"
          + "020401000402080a2fdcdf98000000000103030a";

  private static ByteBuffer frame(String hex) {
    return ByteBuffer.wrap(HexFormat.of().parseHex(MACS + hex));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        PLAIN,
        WITH_OPTIONS,
        PLAIN + "0000000000",
        "81000005" + PLAIN,
        "88a8000781000006" + PLAIN
      })
  void findsThePayloadAndRefusesEachShorterPiece(String hex) {
    ByteBuffer frame = frame(hex);

    Datagram datagram = UdpPacket.open(frame, 9000);

    assertThat(datagram.source().getHostAddress()).isEqualTo("192.0.2.2");
    assertThat(US_ASCII.decode(frame.slice(datagram.offset(), datagram.length())).toString())
        .isEqualTo("reading");
    for (int runt = 0; runt < datagram.offset() + datagram.length(); runt++) {
      assertThat(UdpPacket.open(frame.slice(0, runt), 9000)).isNull();
    }
  }

  @Test
  void anEmptyDatagramIsOne() {
    assertThat(UdpPacket.open(frame(EMPTY + "00".repeat(18)), 9000).length()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {FIRST_FRAGMENT, LAST_FRAGMENT, TCP, "810000018100000281000003" + PLAIN})
  void refusesWhatIsNoWholeDatagram(String hex) {
    assertThat(UdpPacket.open(frame(hex), 9000)).isNull();
  }

  @Test
  void refusesAnotherPortAndAnyFlippedBitOfTheIpHeader() {
    assertThat(UdpPacket.open(frame(PLAIN), 9001)).isNull();
    for (int bit = 12 * 8; bit < 34 * 8; bit++) {
      ByteBuffer frame = frame(PLAIN);
      frame.put(bit / 8, (byte) (frame.get(bit / 8) ^ (1 << (bit % 8))));
      assertThat(UdpPacket.open(frame, 9000)).isNull();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {PLAIN, EMPTY, WITH_OPTIONS, "81000005" + PLAIN})
  void refusesAnyFlippedBitOfTheUdpHeaderOrThePayload(String hex) {
    int udp = UdpPacket.open(frame(hex), 9000).offset() - 8;
    for (int bit = udp * 8; bit < frame(hex).limit() * 8; bit++) {
      ByteBuffer frame = frame(hex);
      frame.put(bit / 8, (byte) (frame.get(bit / 8) ^ (1 << (bit % 8))));
      assertThat(UdpPacket.open(frame, 9000)).as("bit %d", bit).isNull();
    }
  }

  @Test
  void aUdpChecksumOfZeroIsNoneAndPaddingIsNotSummed() {
    assertThat(UdpPacket.open(frame(PLAIN.replace("2fe2", "0000")), 9000).length()).isEqualTo(7);
    assertThat(UdpPacket.open(frame(PLAIN + "abcdef"), 9000).length()).isEqualTo(7);
  }

  @Test
  void aSumOfZeroIsSentAsAllOnes() {
    // The old checksum is added to the payload's first word, which brings the sum to zero.
    assertThat(UdpPacket.open(frame(PLAIN.replace("2fe27265", "ffffa247")), 9000)).isNotNull();
    assertThat(UdpPacket.open(frame(PLAIN.replace("2fe2", "ffff")), 9000)).isNull();
  }

  @Test
  void neverPointsPastTheFrame() {
    Random random = new Random(1);
    for (int i = 0; i < 100_000; i++) {
      ByteBuffer frame = frame(WITH_OPTIONS);
      frame.put(random.nextInt(frame.limit()), (byte) random.nextInt());
      Datagram datagram = UdpPacket.open(frame, 9000);
      if (datagram != null) {
        assertThat(datagram.length()).isBetween(0, frame.limit() - datagram.offset());
      }
    }
  }
}
