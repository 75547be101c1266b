package io.rdmakafka.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmakafka.transport.TransportException.Reason;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On a fake iWARP card. {@link SoftIwarp} does the same on a real driver, in the long run. */
class PlainSenderTest {
  private static PlainSender connect(int depth, int peersReceives) throws IOException {
    InetAddress local = InetAddress.getLoopbackAddress();
    Driver card =
        (Driver)
            Proxy.newProxyInstance(
                Driver.class.getClassLoader(),
                new Class<?>[] {Driver.class},
                new IwarpCard(depth, peersReceives));
    return PlainSender.connect(
        options -> new Transport(card, 0),
        new TransportOptions(TransportKind.VERBS, local).sendDepth(depth),
        new InetSocketAddress(local, 7471),
        4096,
        Duration.ofSeconds(60));
  }

  private static void sendAndFlush(PlainSender sender, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      sender.send(new byte[8], 0, i % 9);
    }
    sender.flush();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 8, 128, 1024})
  void probesFitTheQueueAndAreNotCountedAsMessages(int depth) throws IOException {
    try (PlainSender sender = connect(depth, 3000)) {
      sendAndFlush(sender, 3000);

      assertThat(sender.sent()).isEqualTo(3000);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 31, 32, 33, 500})
  void aMessageThatOnlyTheLocalCardHasIsNotSent(int receives) throws IOException {
    try (PlainSender sender = connect(128, receives)) {
      assertThatThrownBy(() -> sendAndFlush(sender, receives + 1)).hasMessage("Terminated.");

      assertThat(sender.sent()).isBetween(receives - 32L, (long) receives);
    }
  }

  @Test
  void aDepthWithNoRoomForAProbeIsRefused() {
    assertThatThrownBy(() -> connect(1, 1)).hasMessageContaining("2 or more");
  }

  /**
   * Completes a send at once, and a probe only if the peer had a receive for each earlier send. It
   * reports one completion in each poll, so that the queue fills.
   */
  private static final class IwarpCard implements InvocationHandler {
    private final Queue<Integer> events = new ArrayDeque<>(List.of(EventBatch.CONNECTED));
    private final int depth;
    private int receives;
    private boolean stalled;

    IwarpCard(int depth, int receives) {
      this.depth = depth;
      this.receives = receives;
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) {
      return switch (method.getName()) {
        case "addRegion" -> ByteBuffer.allocateDirect((int) arguments[1]);
        case "connect" -> 1;
        case "greeting" -> new byte[0];
        case "post" -> post((ByteBuffer) arguments[1], (int) arguments[2]);
        case "poll" -> poll((ByteBuffer) arguments[1]);
        case "release" -> new TransportException(Reason.CONNECTION_BROKEN, "Terminated.");
        default -> null;
      };
    }

    private Object post(ByteBuffer work, int count) {
      assertThat(count).as("the work in one chain").isLessThanOrEqualTo(128);
      assertThat(events.size() + count).as("the work outstanding").isLessThanOrEqualTo(depth);
      for (int i = 0; i < count && !stalled; i++) {
        boolean isProbe = work.getInt(i * 40) == WorkBatch.PROBE;
        receives -= isProbe ? 0 : 1;
        stalled = isProbe && receives < 0;
        if (!stalled) {
          events.add(EventBatch.SENT);
        }
      }
      return null;
    }

    private int poll(ByteBuffer target) {
      if (events.isEmpty() && receives >= 0) {
        return 0;
      }
      int kind = events.isEmpty() ? EventBatch.CLOSED : events.remove();
      target.putInt(0, kind).putInt(4, 1).putInt(12, 1);
      return 1;
    }
  }
}
