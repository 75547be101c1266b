package io.rdmakafka.connect.pool;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LenderTest {
  private final PoolPlan plan = new PoolPlan(512, 64);
  private final Lender lender = new Lender(plan);
  private final Queue<Long> tickets = new ArrayDeque<>();

  private FakeConnection connect() throws IOException {
    FakeConnection connection = new FakeConnection();
    assertThat(lender.admit(connection)).isTrue();
    lender.lend();
    return connection;
  }

  /** Fills every posted slot, and returns how many. */
  private int burst(FakeConnection connection) throws IOException {
    int count = connection.receiveQueue.size();
    connection.receiveQueue.forEach(slot -> tickets.add(lender.fill(connection, slot)));
    connection.receiveQueue.clear();
    lender.lend();
    return count;
  }

  private int flood(FakeConnection connection) throws IOException {
    int total = 0;
    while (!connection.receiveQueue.isEmpty()) {
      total += burst(connection);
    }
    return total;
  }

  private void settleAll() throws IOException {
    tickets.forEach(lender::release);
    tickets.clear();
    lender.lend();
  }

  @ParameterizedTest
  @CsvSource({"1,1,1", "3,3,1", "8,4,1", "64,16,1", "512,64,2", "16384,64,64"})
  void defaultLimitAndFloorFollowThePool(int slots, int connections, int floor) {
    assertThat(PoolPlan.defaultMaxConnections(slots)).isEqualTo(connections);
    assertThat(new PoolPlan(slots, connections).floor()).isEqualTo(floor);
  }

  @Test
  void aLoneSenderGetsAllButTheFloorsOfThoseWhoMayCome() throws IOException {
    assertThat(flood(connect())).isEqualTo(512 - 63 * 2);

    for (int i = 0; i < 63; i++) {
      assertThat(connect().receiveQueue).hasSize(2);
    }
    assertThat(lender.admit(new FakeConnection())).isFalse();
  }

  @Test
  void sendersThatFellSilentLeaveRoomForABusyOne() throws IOException {
    for (int i = 0; i < 63; i++) {
      flood(connect());
      settleAll();
    }

    assertThat(flood(connect())).isGreaterThan(plan.surplus() / 4);
  }

  @Test
  void aLatecomerCatchesUpWithAGreedySender() throws IOException {
    FakeConnection first = connect();
    flood(first);
    FakeConnection second = connect();
    int toFirst = 0;
    int toSecond = 0;

    for (int i = 0; i < 10_000; i++) {
      lender.release(tickets.remove());
      lender.lend();
      toFirst += burst(first);
      toSecond += burst(second);
    }

    assertThat(toSecond).isBetween(toFirst * 9 / 10, toFirst * 11 / 10);
  }

  @Test
  void aSenderThatSlowsToATrickleGivesItsWindowBack() throws IOException {
    FakeConnection connection = connect();
    flood(connection);
    settleAll();
    assertThat(connection.receiveQueue).hasSize(plan.maxPosted());

    for (int i = 0; i < 5000; i++) {
      lender.release(lender.fill(connection, connection.receiveQueue.remove()));
      lender.lend();
    }

    assertThat(connection.receiveQueue).hasSizeLessThanOrEqualTo(2 * plan.floor());
  }

  @Test
  void anOldTicketCannotReleaseItsSlotsNextUse() throws IOException {
    Lender single = new Lender(new PoolPlan(1, 1));
    FakeConnection connection = new FakeConnection();
    single.admit(connection);
    single.lend();
    long old = single.fill(connection, connection.receiveQueue.remove());
    single.release(old);
    single.lend();
    single.fill(connection, connection.receiveQueue.remove());

    single.release(old);
    single.lend();

    assertThat(connection.receiveQueue).isEmpty();
  }
}
