package io.rdmakafka.sender;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.transport.HostAndPort;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RouteTest {
  private final Route route =
      new Route(List.of(HostAndPort.parse("a:1"), HostAndPort.parse("b:1")), new Random(1));

  private List<String> restOfRound() {
    return Stream.generate(route::next).takeWhile(Objects::nonNull).map(Object::toString).toList();
  }

  @Test
  void aLearnedPortIsTriedOnEveryWorkerAndTheGivenOneIsNotForgotten() {
    assertThat(route.next()).hasToString("a:1");
    route.learn(3);
    assertThat(restOfRound()).containsExactly("a:3", "b:3", "b:1");
  }

  @Test
  void afterAWelcomeTheOtherWorkersComeFirst() {
    route.onWelcome(route.next());
    assertThat(restOfRound()).containsExactly("b:1");
    route.beginRound();
    assertThat(restOfRound()).containsExactly("b:1", "a:1");
  }

  @Test
  void pausesGrowToALimitAndProgressResetsThem() {
    assertThat(LongStream.generate(route::beginRound).limit(20).max().orElseThrow())
        .isBetween(1000L, 2000L);
    route.onProgress();
    assertThat(route.beginRound()).isBetween(25L, 50L);
  }

  @Test
  void aRoundEndsThoughEveryWorkerWelcomes() {
    route.onWelcome(route.next());
    route.onWelcome(route.next());
    assertThat(restOfRound()).isEmpty();
  }
}
