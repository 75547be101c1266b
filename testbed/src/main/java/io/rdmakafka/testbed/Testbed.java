package io.rdmakafka.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** A broker and what is started around it. All of it ends at the close, or with this JVM. */
public final class Testbed implements AutoCloseable {
  public static final Path TEMPORARY = Path.of(System.getProperty("java.io.tmpdir"));

  static final List<String> LOGGING =
      List.of(
          "-Dorg.slf4j.simpleLogger.showDateTime=true",
          "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
          "-Dorg.slf4j.simpleLogger.log.org.apache.kafka.clients=warn",
          "-Dorg.slf4j.simpleLogger.log.org.apache.kafka.common=warn");

  /** Makes a machine that shares the testbed's folder. */
  public interface MachineMaker<M extends Machine> {
    M make(Path folder) throws IOException;
  }

  private final Deque<Runnable> cleanUps = new ArrayDeque<>();
  private final Path folder;
  private final Path plugins;
  private final Host host;
  private final Broker broker;

  /** Starts the broker on this host, and leaves no files behind. */
  public Testbed() throws IOException, InterruptedException {
    this(TEMPORARY, false, TEMPORARY, null);
  }

  /**
   * Starts the broker.
   *
   * @param parent where to make the folder for logs and settings
   * @param keepLogs whether that folder outlives the testbed
   * @param dataParent where to make the broker's folder, which never does
   * @param forBroker makes the broker a machine of its own, unless it is null
   */
  public Testbed(
      Path parent, boolean keepLogs, Path dataParent, @Nullable MachineMaker<?> forBroker)
      throws IOException, InterruptedException {
    this(parent, keepLogs, dataParent, forBroker, Duration.ZERO);
  }

  /** The same, where the broker answers that much later at {@link Broker#delayedAddress}. */
  public Testbed(
      Path parent,
      boolean keepLogs,
      Path dataParent,
      @Nullable MachineMaker<?> forBroker,
      Duration delay)
      throws IOException, InterruptedException {
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    folder = Files.createTempDirectory(Files.createDirectories(parent), "rdma-kafka-").toRealPath();
    if (!keepLogs) {
      atClose(() -> delete(folder));
    }
    Path data = Files.createTempDirectory(dataParent, "rdma-kafka-data-");
    atClose(() -> delete(data));
    plugins = installPlugins(folder.resolve("plugins"));
    host = new Host(folder);
    atClose(host::close);
    broker = new Broker(forBroker == null ? host : add(forBroker), data, delay);
    atClose(broker::close);
  }

  /** All machines can read and write here. */
  public Path folder() {
    return folder;
  }

  /** Makes a folder elsewhere, which goes away at the close. */
  public Path folderIn(Path parent) throws IOException {
    Path made = Files.createTempDirectory(parent, "rdma-kafka-");
    atLast(() -> delete(made));
    return made;
  }

  public Host host() {
    return host;
  }

  public Broker broker() {
    return broker;
  }

  public <M extends Machine> M add(MachineMaker<M> maker) throws IOException {
    M machine = maker.make(folder);
    atClose(machine::close);
    return machine;
  }

  public Guest bootGuest() throws IOException, InterruptedException {
    Guest guest = add(shared -> new Guest(shared, broker));
    guest.awaitBoot();
    // The shared folder is not cached, so each class would be a trip to the host.
    guest.run(
        "bash",
        "-ec",
        "cp -r \"$0\" /run/plugins; mount --bind /run/plugins \"$0\"",
        plugins.toString());
    return guest;
  }

  public Worker startWorker(Machine machine, Worker.Launch launch)
      throws IOException, InterruptedException {
    return new Worker(machine, broker, plugins, launch);
  }

  @Override
  public synchronized void close() {
    while (!cleanUps.isEmpty()) {
      cleanUps.pop().run();
    }
  }

  private synchronized void atClose(Runnable cleanUp) {
    cleanUps.push(cleanUp);
  }

  private synchronized void atLast(Runnable cleanUp) {
    cleanUps.addLast(cleanUp);
  }

  /** Unzips the plugin as a user would, beside the jar that has the benchmark's ceiling. */
  private static Path installPlugins(Path plugins) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(Project.pluginZip());
        Stream<Path> entries = Files.walk(zip.getPath(""))) {
      for (Path entry : entries.toList()) {
        Files.copy(entry, plugins.resolve(entry.toString()));
      }
    }
    Files.copy(Project.TESTBED_JAR, plugins.resolve("ceiling.jar"));
    return plugins;
  }

  private static void delete(Path tree) {
    try {
      Utils.delete(tree.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
