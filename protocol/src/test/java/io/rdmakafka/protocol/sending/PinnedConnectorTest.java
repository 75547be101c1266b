package io.rdmakafka.protocol.sending;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmakafka.protocol.CloseCode;
import io.rdmakafka.protocol.Frame;
import io.rdmakafka.protocol.FrameWriter;
import io.rdmakafka.protocol.Placement;
import io.rdmakafka.protocol.ViolationException;
import io.rdmakafka.protocol.sending.SenderSession.Target;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Against connectors that, as in release 0.1.0, do not check the hello's base port. */
class PinnedConnectorTest {
  private static final Placement OURS = new Placement(2, 7471);
  private static final Placement NEXT = new Placement(2, 7472);
  private static final Target GIVEN = new Target(7471, true);
  private static final Target LEARNED = new Target(7472, false);

  private final StreamState streamState =
      new StreamState(
          new StreamState.Identity("s", new UUID(1, 2), "", false, null),
          new RecordLog(4096, 0, ByteBuffer::allocateDirect));

  private static Frame welcome(String name, Placement placement) {
    return new Frame.Welcome(1, 0, 0, 1, 1024, 1024, placement, name, "");
  }

  private static Frame close(CloseCode code, String name, Placement placement) {
    return new Frame.Close(code, placement, name, "");
  }

  private SenderSession hear(Target target, Frame reply) throws ViolationException {
    SenderSession session =
        new SenderSession(streamState, target, 4, 1024, range -> {}, (sequence, record) -> null);
    session.onReply(FrameWriter.toBuffer(reply));
    return session;
  }

  private void assertForeign(Target target, Frame reply) {
    assertThatThrownBy(() -> hear(target, reply))
        .isInstanceOfSatisfying(
            ViolationException.class,
            e -> assertThat(e.code()).isEqualTo(CloseCode.WRONG_CONNECTOR));
  }

  static Stream<Frame> firstAnswers() {
    return Stream.of(
        close(CloseCode.WRONG_TASK, "rdma", OURS),
        close(CloseCode.RETRY, "rdma", OURS),
        welcome("rdma", OURS));
  }

  @ParameterizedTest
  @MethodSource("firstAnswers")
  void onlyTheConnectorThatAnsweredFirstIsHeard(Frame first) throws Exception {
    hear(GIVEN, first);
    for (Target target : List.of(GIVEN, LEARNED, new Target(7472, true), new Target(9000, false))) {
      assertForeign(target, welcome("other", OURS));
      assertForeign(target, welcome("rdma", NEXT));
      assertForeign(target, close(CloseCode.WRONG_TASK, "other", OURS));
      assertForeign(target, close(CloseCode.WRONG_TASK, "", NEXT));
      assertForeign(target, close(CloseCode.FENCED, "", NEXT));
    }
    assertThat(hear(LEARNED, welcome("rdma", OURS)).isOpen()).isTrue();
  }

  @Test
  void aRedirectWithNoNameStillPinsTheBasePort() throws Exception {
    hear(GIVEN, close(CloseCode.WRONG_TASK, "", OURS));
    assertForeign(LEARNED, welcome("rdma", NEXT));
    assertThat(hear(LEARNED, welcome("rdma", OURS)).isOpen()).isTrue();
  }

  @Test
  void theNumberOfTasksMayChange() throws Exception {
    hear(GIVEN, welcome("rdma", OURS));
    hear(GIVEN, close(CloseCode.WRONG_TASK, "rdma", new Placement(5, 7471)));
    assertForeign(new Target(7475, true), welcome("rdma", NEXT));
    assertThat(hear(LEARNED, welcome("rdma", new Placement(3, 7471))).isOpen()).isTrue();
  }

  @Test
  void aStandbyThatTheUserListsOnOtherPortsIsKnownByName() throws Exception {
    Placement standby = new Placement(2, 9000);
    hear(GIVEN, welcome("rdma", OURS));
    assertForeign(new Target(9000, true), welcome("other", standby));
    hear(new Target(9000, true), close(CloseCode.WRONG_TASK, "rdma", standby));
    assertThat(hear(new Target(9001, false), welcome("rdma", standby)).isOpen()).isTrue();
  }
}
