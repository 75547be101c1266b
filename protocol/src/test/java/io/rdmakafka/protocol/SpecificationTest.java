package io.rdmakafka.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The examples in docs/protocol.md, which are also what other senders are tested against. */
class SpecificationTest {
  private static final int HEX_COLUMNS = 47;
  private static final Placement THREE_TASKS = new Placement(3, 7471);
  private static final UUID INCARNATION = UUID.fromString("00112233-4455-6677-8899-aabbccddeeff");

  private static String specification() throws IOException {
    return Files.readString(Path.of("../docs/protocol.md"));
  }

  private static ByteBuffer example(String name) throws IOException {
    String block = specification().split("```" + name + "\n", 2)[1].split("```", 2)[0];
    return ByteBuffer.wrap(
        HexFormat.of()
            .parseHex(
                block
                    .lines()
                    .map(
                        line ->
                            line.substring(0, Math.min(line.length(), HEX_COLUMNS))
                                .replace(" ", ""))
                    .collect(Collectors.joining())));
  }

  static Stream<Arguments> examples() throws IOException {
    Frame.Challenge challenge =
        new Frame.Challenge(
            ByteBuffer.wrap(
                HexFormat.of()
                    .parseHex("000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f")));
    return Stream.of(
        Arguments.of("hello", new Frame.Hello(INCARNATION, 0, 0, 0, 0, 16, true, "s", "x", "", 0)),
        Arguments.of(
            "hello-after-redirect",
            new Frame.Hello(INCARNATION, 0, 0, 0, 0, 16, true, "s", "x", "rdma", 7471)),
        Arguments.of("challenge", challenge),
        Arguments.of("proof", new Secret("sesame").prove(challenge, example("hello"))),
        Arguments.of(
            "welcome", new Frame.Welcome(2, 7, 0, 2, 1 << 16, 1 << 20, THREE_TASKS, "rdma", "")),
        Arguments.of("large", new Frame.Large(2, 10, 0x7f0000001000L, 0x1234, 8 + (128 << 10))),
        Arguments.of(
            "large-with-head",
            new Frame.Large(
                2,
                11,
                0x7f0000001000L,
                0x1234,
                8 + (128 << 10),
                ByteBuffer.wrap(new byte[] {0, 0, 0, 0, 0, 0, 2, 0}))),
        Arguments.of(
            "ack",
            new Frame.Ack(
                10, 4, List.of(new OutcomeRange(9, 9, OutcomeRange.Outcome.REFUSED, "No.")))),
        Arguments.of("close", new Frame.Close(CloseCode.WRONG_TASK, THREE_TASKS, "", "Go.")),
        Arguments.of(
            "close-with-name", new Frame.Close(CloseCode.WRONG_TASK, THREE_TASKS, "rdma", "Go.")));
  }

  @ParameterizedTest
  @MethodSource("examples")
  void anExampleIsWhatIsWrittenAndRead(String name, Frame frame) throws Exception {
    assertThat(FrameWriter.toBuffer(frame)).isEqualTo(example(name));
    assertThat(FrameReader.read(example(name))).isEqualTo(frame);
  }

  @Test
  void soIsTheOneWithRecords() throws Exception {
    ByteBuffer out = ByteBuffer.allocate(61).order(ByteOrder.LITTLE_ENDIAN);
    byte[] fields =
        Records.withHeader(
            Records.withKey(new byte[0], new byte[] {'k'}), new byte[] {'h'}, new byte[] {'v'});
    Records.write(new byte[0], new byte[] {'h', 'i'}, 0, 2, out, 28);
    Records.write(fields, null, 0, 0, out, 38);
    FrameWriter.writeData(2, 8, 2, out.position(61), 0);
    assertThat(out.clear()).isEqualTo(example("data"));
    assertThat(FrameReader.read(example("data"))).isEqualTo(new Frame.Data(2, 8, 2, 28));
  }

  @Test
  void aLargeFrameStaysWithinItsLimit() throws Exception {
    ByteBuffer frame = ByteBuffer.allocate(1025).order(ByteOrder.LITTLE_ENDIAN);
    frame.put(example("large-with-head")).putInt(4, 1025).putInt(41, 980).clear();
    assertThatThrownBy(() -> FrameReader.read(frame)).hasMessageContaining("1,024 bytes");
  }

  @Test
  void thePlacementAndTheCodesAreAsWritten() throws IOException {
    assertThat(specification())
        .contains("`camera-7` belongs to task " + THREE_TASKS.ownerOf("camera-7"));
    String table = specification().split("### Close", 2)[1];
    assertThat(
            Pattern.compile("(?m)^\\| (\\d+) \\|")
                .matcher(table)
                .results()
                .map(row -> Integer.parseInt(row.group(1))))
        .containsExactlyElementsOf(
            Arrays.stream(CloseCode.values()).map(code -> code.code).toList());
  }
}
