package io.rdmakafka.connect;

import static org.assertj.core.api.Assertions.assertThatCode;

import org.junit.jupiter.api.Test;

class PoolSimulationTest {
  @Test
  void invariantsHoldInThousandsOfOrderings() {
    for (long seed = 0; seed < 4000; seed++) {
      PoolSimulation simulation = new PoolSimulation(seed);
      assertThatCode(() -> simulation.run(300)).as("seed %d", seed).doesNotThrowAnyException();
    }
  }
}
