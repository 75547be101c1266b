package io.rdmakafka.transport;

import io.rdmakafka.transport.TransportException.Reason;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A network in memory, for tests that need no native library and no socket. Its transports reach
 * only each other, under any addresses. They keep to their queue depths, and have no inlets.
 *
 * <p>Work takes effect when it is flushed, so one thread can drive both ends. Any thread may call
 * these methods.
 */
public final class ScriptedNetwork implements TransportFactory {
  // This object's monitor guards all of its drivers and their endpoints.
  private final List<ScriptedDriver> drivers = new ArrayList<>();
  private final Queue<Reason> openFailures = new ArrayDeque<>();
  private final Queue<Reason> connectFailures = new ArrayDeque<>();
  private final Map<InetSocketAddress, ScriptedDevice> devices = new HashMap<>();
  private int nextPort = 40_000;
  private int largestRead = 1 << 30;
  private long lockedMemoryLimit = Long.MAX_VALUE;
  private int registrations;

  @Override
  public synchronized Transport open(TransportOptions options) throws TransportException {
    Reason failure = openFailures.poll();
    if (failure != null) {
      throw scripted(failure);
    }
    ScriptedDriver driver = new ScriptedDriver(this, options);
    drivers.add(driver);
    return new Transport(driver, 0);
  }

  /** Makes one more call of {@link #open} throw. */
  public synchronized void failNextOpen(Reason reason) {
    openFailures.add(reason);
  }

  /** Makes one more {@link Transport#connect} end in {@code onClosed}, unseen by the listener. */
  public synchronized void failNextConnect(Reason reason) {
    connectFailures.add(reason);
  }

  /** Closes both ends of every connection. Messages that have arrived are still reported. */
  public synchronized void breakConnections(Reason reason) {
    drivers.forEach(driver -> driver.closeEndpoints(scripted(reason), scripted(reason)));
  }

  /** Makes every later poll of the transport that listens there throw, as if its card failed. */
  public synchronized void failListener(InetSocketAddress address) {
    ScriptedDriver listener = listenerAt(address);
    if (listener == null) {
      throw new IllegalArgumentException("Nothing listens on " + address);
    }
    listener.fail(scripted(Reason.DEVICE_FAILED));
  }

  /** Adds a passive device that exposes so many bytes, for {@link Transport#connectReader}. */
  public synchronized ScriptedDevice addDevice(InetSocketAddress address, int bytes) {
    ScriptedDevice device = new ScriptedDevice(this, bytes);
    devices.put(address, device);
    return device;
  }

  @Nullable ScriptedDevice deviceAt(InetSocketAddress address) {
    return devices.get(address);
  }

  /** Sets what a reader is told of its card. */
  public synchronized void limitReadsTo(int bytes) {
    largestRead = bytes;
  }

  synchronized int largestRead() {
    return largestRead;
  }

  /** Limits the bytes in the regions of all transports together. */
  public synchronized void limitLockedMemoryTo(long bytes) {
    lockedMemoryLimit = bytes;
  }

  public synchronized long pinnedBytes() {
    return drivers.stream().mapToLong(ScriptedDriver::pinnedBytes).sum();
  }

  /** Returns how many regions have been asked for, the refused ones too. */
  public synchronized int registrations() {
    return registrations;
  }

  synchronized void onRegistration(int bytes) throws TransportException {
    registrations++;
    if (bytes > lockedMemoryLimit - pinnedBytes()) {
      throw scripted(Reason.MEMORY_LOCK_LIMIT);
    }
  }

  /** Returns how many transports are not yet closed. */
  public synchronized int openTransports() {
    return drivers.size();
  }

  @Nullable ScriptedDriver listenerAt(InetSocketAddress address) {
    return drivers.stream().filter(driver -> driver.listensOn(address)).findAny().orElse(null);
  }

  @Nullable TransportException takeConnectFailure() {
    Reason failure = connectFailures.poll();
    return failure == null ? null : scripted(failure);
  }

  int freePort() {
    return nextPort++;
  }

  void remove(ScriptedDriver driver) {
    drivers.remove(driver);
  }

  private static TransportException scripted(Reason reason) {
    return new TransportException(reason, "The test scripted a failure: " + reason + ".");
  }
}
