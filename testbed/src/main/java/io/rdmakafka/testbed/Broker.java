package io.rdmakafka.testbed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Uuid;

/**
 * One Kafka broker that the host reaches on loopback, with a second listener for other machines.
 */
public final class Broker implements AutoCloseable {
  private final Machine machine;
  private final int port;
  private final int portForOthers = Ports.claim(2);
  private final Path properties;
  private final List<String> wrapper = new ArrayList<>();
  private final int delayedPort;
  private Program program;
  private final Admin admin;

  /** With a delay that is not zero, it has a third listener, whose responses come that late. */
  Broker(Machine machine, Path dataFolder, Duration delay)
      throws IOException, InterruptedException {
    this.machine = machine;
    port = machine.serverPort();
    delayedPort = delay.isZero() ? 0 : Ports.claim(1);
    if (delayedPort != 0) {
      wrapper.addAll(
          List.of(
              "env",
              "LD_PRELOAD=" + Project.DELAY_LIBRARY,
              "DELAYED_PORT=" + delayedPort,
              "DELAY_NANOS=" + delay.toNanos()));
    }
    properties =
        Files.writeString(
            machine.folder.resolve("broker.properties"),
            """
            process.roles=broker,controller
            node.id=1
            listeners=HOST://%6$s:%1$d,OTHERS://%7$s:%2$d,CONTROLLER://127.0.0.1:%3$d%8$s
            advertised.listeners=HOST://127.0.0.1:%1$d,OTHERS://%4$s%8$s
            listener.security.protocol.map=HOST:PLAINTEXT,OTHERS:PLAINTEXT,CONTROLLER:PLAINTEXT,DELAYED:PLAINTEXT
            inter.broker.listener.name=HOST
            controller.listener.names=CONTROLLER
            controller.quorum.voters=1@127.0.0.1:%3$d
            log.dirs=%5$s
            # Frees a deleted topic's room soon. At 0, the broker would wake without pause.
            log.segment.delete.delay.ms=500
            # Some records carry old timestamps.
            log.retention.ms=-1
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            group.initial.rebalance.delay.ms=0
            """
                .formatted(
                    port,
                    portForOthers,
                    portForOthers + 1,
                    addressForOthers(),
                    dataFolder,
                    machine.serverAddress(),
                    machine.serverAddressForOthers(),
                    delayedPort == 0 ? "" : ",DELAYED://" + delayedAddress()));
    String cluster = Uuid.randomUuid().toString();
    start("kafka.tools.StorageTool", "format", "-t", cluster, "-c", properties.toString())
        .awaitSuccess();
    program = serve();
    admin = Admin.create(Map.of("bootstrap.servers", address()));
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  /** For clients that do not fetch records, of a broker that was started with a delay. */
  public String delayedAddress() {
    return "127.0.0.1:" + delayedPort;
  }

  public String addressForOthers() {
    return machine.nameForOthers() + ":" + portForOthers;
  }

  /** Kills the broker, and starts it again on the same log. */
  public void restart() throws IOException, InterruptedException {
    program.kill();
    program = serve();
  }

  public Program program() {
    return program;
  }

  public Topic createTopic(String name, int partitions) throws IOException, InterruptedException {
    return createTopic(name, partitions, Map.of());
  }

  public Topic createTopic(String name, int partitions, Map<String, String> settings)
      throws IOException, InterruptedException {
    await(
        admin
            .createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(settings)))
            .all());
    return new Topic(address(), name, partitions);
  }

  /** Creates one partition that takes records as large as the connector's own topics would. */
  public Topic createTopicFor(String name, Map<String, String> connectorConfig)
      throws IOException, InterruptedException {
    String limit = connectorConfig.get("topic.creation.default.max.message.bytes");
    return createTopic(name, 1, limit == null ? Map.of() : Map.of("max.message.bytes", limit));
  }

  public void deleteTopic(Topic topic) throws IOException, InterruptedException {
    await(admin.deleteTopics(List.of(topic.name())).all());
  }

  /** Tells whether a transaction's outcome is decided, but not yet marked in its partitions. */
  public boolean isEndingATransaction() throws IOException, InterruptedException {
    ListTransactionsOptions ending =
        new ListTransactionsOptions()
            .filterStates(List.of(TransactionState.PREPARE_COMMIT, TransactionState.PREPARE_ABORT));
    return !await(admin.listTransactions(ending).all()).isEmpty();
  }

  /** Closes our client. The process ends with its machine. */
  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  int portForOthers() {
    return portForOthers;
  }

  private Program serve() throws IOException, InterruptedException {
    Program server = start("kafka.Kafka", properties.toString());
    server.awaitOutput("Kafka Server started");
    return server;
  }

  private Program start(String... mainAndArguments) throws IOException {
    List<String> arguments = new ArrayList<>(Testbed.LOGGING);
    arguments.addAll(List.of("-Xms512m", "-Xmx1g", "-cp", Project.KAFKA_CLASS_PATH));
    arguments.addAll(List.of(mainAndArguments));
    List<String> command = new ArrayList<>(wrapper);
    command.addAll(machine.java(arguments));
    return machine.start("broker", command);
  }

  private static <T> T await(KafkaFuture<T> future) throws IOException, InterruptedException {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw new IOException("The broker refused: " + e.getCause(), e);
    }
  }
}
