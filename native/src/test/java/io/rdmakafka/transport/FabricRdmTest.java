package io.rdmakafka.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** An RDM inlet under ordinary libfabric programs, which have this process's libfabric. */
class FabricRdmTest implements EventHandler {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final String RXM = "tcp;ofi_rxm";
  private static final int RECEIVES = 64;
  private static final int RECEIVE_BYTES = 150_000;
  private static final long ENDLESS = 1L << 31;

  /** A sender's immediates begin at a multiple of this. */
  private static final long APART = 1L << 32;

  @TempDir Path folder;
  private final List<Process> programs = new ArrayList<>();
  private final Queue<Integer> unposted = new ArrayDeque<>();
  private final List<Long> immediates = new ArrayList<>();
  private final List<Integer> lengths = new ArrayList<>();
  private final List<String> notices = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private Transport transport;
  private Region region;
  private Endpoint endpoint;
  private String provider;
  private int port;
  private int oversized;
  private long dropped;
  private boolean closed;
  private boolean reposts = true;
  private boolean checksPayloads = true;

  /** The one that is not layered was called net before 1.18. */
  static List<String> tcpProviders() throws TransportException {
    try (Transport probe = Transport.open(new TransportOptions(TransportKind.FABRIC, LOOPBACK))) {
      String known = catchThrowable(() -> probe.addInlet(rdm("absent", 0))).getMessage();
      return List.of(known.matches(".* net[,.].*") ? "net" : "tcp", RXM);
    }
  }

  static List<String> providers() throws TransportException {
    return List.of(tcpProviders().get(0), RXM, "shm");
  }

  @BeforeEach
  void openTransport() throws IOException {
    transport =
        Transport.open(
            new TransportOptions(TransportKind.FABRIC, LOOPBACK)
                .receiveDepth(RECEIVES)
                .requestTimeout(Duration.ofSeconds(3)));
    region = transport.addRegion(RECEIVES * RECEIVE_BYTES, Region.Access.RECEIVE);
    port = freePort();
  }

  @AfterEach
  void closeAll() {
    transport.close();
    for (Process program : programs) {
      program.descendants().forEach(ProcessHandle::destroy);
      program.destroy(); // shm then removes its file
    }
  }

  @ParameterizedTest
  @MethodSource("providers")
  void messagesAndWritesKeepTheirOrderAndAllBitsOfTheirImmediates(String name) throws IOException {
    open(name);
    assertThat(endpoint.details().address()).endsWith("127.0.0.1:" + port);
    assertThat(endpoint.details().key()).isZero();

    send(-3000, 6000, "w", "100", "0");
    runUntil(() -> immediates.size() == 6000);

    assertThat(immediates).isEqualTo(range(-3000, 6000));
    assertThat(lengths.subList(0, 3)).containsExactly(0, 100, 0);
  }

  @ParameterizedTest
  @MethodSource("providers")
  void largeMessagesKeepTheirOrderAndOneThatDoesNotFitCostsNoOther(String name) throws IOException {
    open(name);

    send(0, 500, "150000", "10", "50000", "150001", "7");
    runUntil(() -> immediates.size() + oversized == 500);

    assertThat(immediates).isEqualTo(range(0, 500).stream().filter(n -> n % 5 != 3).toList());
    assertThat(lengths.subList(0, 4)).containsExactly(150000, 10, 50000, 7);
  }

  @ParameterizedTest
  @MethodSource("providers")
  void aSlowOrStoppedReaderHoldsItsSendersBackInFlatMemory(String name) throws IOException {
    open(name);
    send(0, ENDLESS, "4000");
    send(APART, ENDLESS, "w");
    runUntil(() -> from(0).size() > 1000 && !from(APART).isEmpty());
    long before = nativeKiB();

    reposts = false;
    runUntil(() -> output(0).contains("blocked") && output(1).contains("blocked"));
    for (int goal = immediates.size() + 10_000; immediates.size() < goal; ) {
      post(16);
      runUntil(() -> unposted.size() == RECEIVES);
    }

    assertThat(nativeKiB() - before).isLessThan(48 << 10);
    assertThat(from(0)).isEqualTo(range(0, from(0).size()));
    assertThat(from(APART)).isEqualTo(range(APART, from(APART).size()));
  }

  @ParameterizedTest
  @CsvSource({RXM + ",c", "shm,i"})
  void theProviderItselfHoldsBackASenderOfWrites(String name, String kind) throws IOException {
    int count = 400_000;
    open(name);
    reposts = false;
    send(0, count, kind);
    runUntil(() -> unposted.size() == RECEIVES && !output(0).isEmpty());
    assertThat(output(0)).contains("blocked").doesNotContain("sent");

    reposts = true;
    runUntil(() -> immediates.size() == count);

    assertThat(immediates).isEqualTo(range(0, count));
  }

  @ParameterizedTest
  @MethodSource("tcpProviders")
  void injectedWritesWaitInTheSendersOwnMemoryOnTcp(String name) throws IOException {
    int count = 400_000;
    open(name);
    reposts = false;
    send(0, count, "i");
    runUntil(() -> output(0).contains("sent"));

    reposts = true;
    runUntil(() -> immediates.size() == count);

    assertThat(immediates).isEqualTo(range(0, count));
  }

  @ParameterizedTest
  @MethodSource("tcpProviders")
  void aSenderThatComesBackOnItsPortLosesNothingOfItsEarlierRun(String name) throws Exception {
    int count = 4000;
    open(name);
    reposts = false;
    environment.put("RDM_SENDER_PORT", "" + freePort());
    Process earlier = send(0, count, "10");
    runUntil(() -> output(0).contains("completed"));
    earlier.destroyForcibly().waitFor();

    send(APART, 1, "10");
    runUntil(() -> !output(1).isEmpty());
    while (from(APART).isEmpty()) {
      post(1);
      runUntil(() -> unposted.size() == RECEIVES);
      transport.await(Duration.ofMillis(1));
    }
    assertThat(from(0)).as("delivered before it came back").hasSizeLessThan(count);
    reposts = true;
    runUntil(() -> immediates.size() == count + 1);

    assertThat(from(0)).isEqualTo(range(0, count));
  }

  @Test
  void largeMessagesAmongManySmallOnesTakeBoundedMemoryAndNoneIsLost() throws IOException {
    int count = 40_000;
    open(RXM);
    send(APART, 1, "10");
    runUntil(() -> immediates.size() == 1);
    long before = nativeKiB();
    reposts = false;
    List<String> sizes = new ArrayList<>(Collections.nCopies(499, "100"));
    sizes.add("150000");
    send(0, count, sizes.toArray(String[]::new));
    runUntil(() -> unposted.size() == RECEIVES && !output(1).isEmpty());

    reposts = true;
    runUntil(() -> immediates.size() + dropped > count);

    assertThat(nativeKiB() - before).isLessThan(160 << 10); // Its pools never shrink.
    assertThat(from(0).stream().sorted().toList()).isEqualTo(range(0, count));
  }

  @Test
  void aSenderThatWouldTakeUnboundedMemoryIsEndedAndItsLossCounted() throws IOException {
    open(RXM);
    reposts = false;
    List<String> sizes = new ArrayList<>(Collections.nCopies(3 * RECEIVES, "0"));
    sizes.addAll(Collections.nCopies(300, "150000"));
    sizes.addAll(Collections.nCopies(18_000, "0"));
    send(0, sizes.size(), sizes.toArray(String[]::new));
    runUntil(() -> output(0).contains("sent"));

    reposts = true;
    runUntil(() -> immediates.size() + dropped == sizes.size() || dropped >= 300);
    send(APART, 1, "10");
    runUntil(() -> immediates.contains(APART));

    assertThat(dropped).isGreaterThanOrEqualTo(300);
    assertThat(lengths).doesNotContain(150000);
    assertThat(notices).anyMatch(text -> text.contains("large messages outstanding"));
  }

  @ParameterizedTest
  @MethodSource("tcpProviders")
  void aResetOrHalfAHeaderIsNoCleanEnd(String name) throws IOException {
    open(name);
    int size = name.equals(RXM) ? 24 : 8;
    try (ServerSocket relay = new ServerSocket(0, 1, LOOPBACK);
        Socket out = new Socket(LOOPBACK, port)) {
      relay.setSoTimeout((int) TransportFixture.TIMEOUT.toMillis());
      port = relay.getLocalPort();
      send(0, 1, "10");
      try (Socket in = relay.accept()) {
        out.getOutputStream().write(in.getInputStream().readNBytes(32 + size));
      }
      runUntil(() -> hasAnswer(out));
      if (name.equals(RXM)) {
        out.setSoLinger(true, 0);
      } else {
        out.getOutputStream().write(new byte[] {3, 0, 0});
        out.shutdownOutput();
        runUntil(() -> !notices.isEmpty());
      }
    }
    runUntil(() -> !notices.isEmpty());

    assertThat(notices).singleElement().asString().contains("cut off");
  }

  @ParameterizedTest
  @MethodSource("providers")
  void whatHasArrivedIsCountedAtAClose(String name) throws IOException {
    open(name);
    reposts = false;
    send(0, RECEIVES + 20, "w", "10");
    runUntil(() -> unposted.size() == RECEIVES && output(0).contains("completed"));
    runUntil(this::sendQueuesAreEmpty);

    endpoint.disconnect();
    runUntil(() -> closed);

    assertThat(dropped).isEqualTo(20);
  }

  @ParameterizedTest
  @MethodSource("tcpProviders")
  void aSenderKilledInALargeMessageHarmsNoOther(String name) throws IOException {
    open(name);
    Process victim = send(0, ENDLESS, "150000", "50000", "10");
    send(APART, ENDLESS, "50000", "150000");
    runUntil(() -> from(0).size() > 300 && !from(APART).isEmpty());

    victim.destroyForcibly();
    int goal = from(APART).size() + 700;
    runUntil(() -> from(APART).size() > goal);

    assertThat(from(APART)).isEqualTo(range(APART, from(APART).size()));
    assertThat(oversized).isZero();
  }

  @ParameterizedTest
  @MethodSource("tcpProviders")
  void noOperationOrStrangerHarmsAnotherSender(String name) throws IOException {
    open(name);
    send(APART, ENDLESS, "w", "10");
    try (Socket silent = new Socket(LOOPBACK, port);
        Socket half = new Socket(LOOPBACK, port)) {
      half.getOutputStream().write(new byte[] {3, 0, 0, 8});
      reposts = false;
      Process peer = start("fabric_peer", name, "rdm", Integer.toString(port));
      while (peer.isAlive()) {
        post(RECEIVES);
        runUntil(() -> unposted.size() == RECEIVES);
        transport.await(Duration.ofMillis(2));
      }
      assertThat(output(1)).contains("tsend: posted");
      reposts = true;
      runUntil(() -> hasEnded(silent) && hasEnded(half));
    }
    int goal = immediates.size() + 1000;
    runUntil(() -> immediates.size() > goal);

    assertThat(from(APART)).isEqualTo(range(APART, from(APART).size()));
    assertThat(notices).anyMatch(text -> text.contains("only untagged messages"));
  }

  @Test
  void aSenderOfAnotherProviderIsRefused() throws IOException {
    open(tcpProviders().get(0));
    provider = RXM;

    send(0, 1, "10");
    runUntil(() -> !notices.isEmpty() || !immediates.isEmpty());

    assertThat(notices).singleElement().asString().contains("the same provider");
  }

  @ParameterizedTest
  @MethodSource("providers")
  void aTakenPortStaysItsOwnersWhichSleepsWhileIdle(String name) throws IOException {
    open(name);
    assertThatExceptionOfType(TransportException.class)
        .isThrownBy(() -> transport.addInlet(rdm(name, port)))
        .matches(e -> e.reason() == TransportException.Reason.PORT_TAKEN);

    int turns = 0;
    for (long end = System.nanoTime() + 200_000_000; System.nanoTime() < end; turns++) {
      post(RECEIVES);
      transport.poll(this, 16);
      transport.await(Duration.ofSeconds(1));
    }
    assertThat(turns).isLessThan(250);

    send(0, 1, "w");
    runUntil(() -> immediates.size() == 1);
  }

  @Test
  void shmTakesTheNameThatAKilledProcessLeft() throws IOException {
    Files.write(Path.of("/dev/shm/127.0.0.1:" + port), new byte[4096]);
    open("shm");

    send(0, 1, "w");
    runUntil(() -> immediates.size() == 1);
  }

  @Test
  void anErrorNamesTheProviderAndThoseThatTheHostHas() {
    assertThatExceptionOfType(TransportException.class)
        .isThrownBy(() -> open("absent"))
        .withMessageContainingAll("no provider absent", RXM, "shm")
        .withMessageNotContaining("sockets");
    assertThatExceptionOfType(TransportException.class)
        .isThrownBy(() -> open("SOCKETS"))
        .withMessageContaining("no flow control");
  }

  @Override
  public void onDatagram(
      Endpoint from, int tag, int length, OptionalLong immediate, InetAddress source) {
    unposted.add(tag);
    if (Integer.compareUnsigned(length, RECEIVE_BYTES) > 0) {
      oversized++;
      return;
    }

    long number = immediate.orElse(Long.MIN_VALUE);
    if (checksPayloads) {
      byte[] expected = new byte[length];
      Arrays.fill(expected, (byte) number);
      assertThat(Arrays.mismatch(region.read(tag * RECEIVE_BYTES, length), expected)).isEqualTo(-1);
    }
    immediates.add(number);
    lengths.add(length);
  }

  @Override
  public void onDropped(Endpoint from, long count) {
    dropped += count;
  }

  @Override
  public void onNotice(String text) {
    notices.add(text);
  }

  @Override
  public void onClosed(Endpoint from, TransportException why) {
    closed = true;
  }

  private static int freePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, LOOPBACK)) {
      return free.getLocalPort();
    }
  }

  private static InletOptions rdm(String name, int port) {
    return new InletOptions(InletOptions.Type.RDM).rdm(name, port);
  }

  private void open(String name) throws TransportException {
    provider = name;
    endpoint = transport.addInlet(rdm(name, port)).endpoint();
    IntStream.range(0, RECEIVES).forEach(unposted::add);
    post(RECEIVES);
  }

  private void post(int most) throws TransportException {
    for (int i = 0; i < most && !unposted.isEmpty(); i++) {
      int tag = unposted.remove();
      endpoint.receive(region, tag * RECEIVE_BYTES, RECEIVE_BYTES, tag);
    }
  }

  private void runUntil(BooleanSupplier condition) throws TransportException {
    long end = System.nanoTime() + TransportFixture.TIMEOUT.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() > end) {
        throw new AssertionError(
            "Stuck at %d records: %s %s".formatted(immediates.size(), output(0), notices));
      }
      post(reposts ? RECEIVES : 0);
      if (transport.poll(this, RECEIVES) == 0) {
        transport.await(Duration.ofMillis(10));
      }
    }
  }

  private Process send(long first, long count, String... sizes) throws IOException {
    List<String> arguments =
        new ArrayList<>(List.of(provider, "" + port, Long.toUnsignedString(first), "" + count));
    arguments.addAll(List.of(sizes));
    return start("rdm_sender", arguments.toArray(String[]::new));
  }

  private Process start(String program, String... arguments) throws IOException {
    ProcessBuilder builder = new ProcessBuilder("target/cmake/" + program);
    builder.command().addAll(List.of(arguments));
    builder.redirectErrorStream(true).redirectOutput(folder.resolve("" + programs.size()).toFile());
    builder.environment().put("IPATH_NO_BACKTRACE", "1");
    builder.environment().put("FI_OFI_RXM_BUFFER_SIZE", "16384"); // Both ends must agree.
    builder.environment().putAll(environment);
    checksPayloads &= program.equals("rdm_sender");
    programs.add(builder.start());
    return programs.get(programs.size() - 1);
  }

  private String output(int program) {
    try {
      return Files.readString(folder.resolve("" + program));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A completed send can still wait in its socket for TCP's delayed acknowledgement. */
  private boolean sendQueuesAreEmpty() {
    try {
      return Files.readAllLines(Path.of("/proc/net/tcp")).stream()
          .map(line -> line.trim().split(" +"))
          .filter(fields -> fields[2].endsWith(":%04X".formatted(port)))
          .allMatch(fields -> fields[4].startsWith("00000000:"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<Long> from(long first) {
    return immediates.stream().filter(n -> n >= first && n < first + ENDLESS).toList();
  }

  private static List<Long> range(long first, long count) {
    return LongStream.range(first, first + count).boxed().toList();
  }

  private static boolean hasAnswer(Socket socket) {
    try {
      return socket.getInputStream().available() > 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean hasEnded(Socket socket) {
    try {
      socket.setSoTimeout(1);
      return socket.getInputStream().read() < 0;
    } catch (IOException e) {
      return !(e instanceof SocketTimeoutException);
    }
  }

  /** What is resident outside the heap, which lies in the lowest 32 GiB unless it is huge. */
  private static long nativeKiB() throws IOException {
    long sum = 0;
    boolean counts = false;
    for (String line : Files.readAllLines(Path.of("/proc/self/smaps"))) {
      if (line.matches("\\p{XDigit}+-.*")) {
        counts =
            Long.compareUnsigned(Long.parseUnsignedLong(line.split("-", 2)[0], 16), 32L << 30) > 0;
      } else if (counts && line.startsWith("Anonymous:")) {
        sum += Long.parseLong(line.replaceAll("\\D", ""));
      }
    }
    return sum;
  }
}
