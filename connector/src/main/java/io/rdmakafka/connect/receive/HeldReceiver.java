package io.rdmakafka.connect.receive;

import io.rdmakafka.connect.journal.JournalOwner;
import io.rdmakafka.connect.metrics.WorkerMetrics;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.TransportFactory;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/**
 * Keeps a stopped task's receiver for the next task of that name and index, so that its plain
 * senders and devices stay connected. A task cannot tell a restart from a delete, so each hold has
 * a deadline. Any thread may call it.
 */
public final class HeldReceiver {
  private static final Logger log = LoggerFactory.getLogger(HeldReceiver.class);
  private static final long CHECK_MILLIS = 50;
  private static final Map<JournalOwner, HeldReceiver> HELD = new ConcurrentHashMap<>();

  private final Receiver receiver;
  private final ReceiverOptions options;
  private final HoldMarkers markers;
  private final long startNanos = System.nanoTime();
  private boolean over;

  private HeldReceiver(Receiver receiver) {
    this.receiver = receiver;
    options = receiver.options();
    markers = new HoldMarkers(options, receiver.address(), receiver.journalFile());
  }

  /** Returns the receiver that is held for this task if it suits the options, or else a new one. */
  public static Receiver adoptOrOpen(ReceiverOptions options, TransportFactory transports)
      throws InterruptedException {
    InetSocketAddress address = Receiver.addressOf(options);
    HeldReceiver held = HELD.get(options.journal().owner());
    if (held != null && held.end()) {
      String objection = held.receiver.objectionTo(options, address);
      if (objection == null) {
        log.info(
            "Listening on {} still, with the senders of the task before.",
            Addresses.format(address));
        return held.receiver;
      }
      log.warn("Closing the stopped task's receiver, since {}.", objection);
      held.receiver.close();
    }
    HoldMarkers.askForEndpointPorts(options, address);
    return Receiver.open(options, address, transports);
  }

  /**
   * Takes a receiver from a task that has stopped or failed to start. Holds it if it has senders,
   * and else closes it. The other arguments are those of {@link Receiver#detach}.
   */
  public static void release(Receiver receiver, @Nullable String failure, boolean suspects) {
    if (!receiver.detach(failure, suspects) || receiver.options().hold().isZero()) {
      receiver.close();
      return;
    }
    HeldReceiver held = new HeldReceiver(receiver);
    HELD.put(held.options.journal().owner(), held);
    WorkerMetrics.addHeldReceivers(1);
    log.info(
        "Holding the receiver on {} for up to {} ms (rdma.hold.ms), so that its senders stay"
            + " connected until the task starts again.",
        Addresses.format(receiver.address()),
        held.options.hold().toMillis());
    Map<String, String> logContext = MDC.getCopyOfContextMap();
    Thread thread =
        new Thread(() -> held.watch(logContext), "rdma-hold-" + receiver.address().getPort());
    thread.setDaemon(true);
    thread.start();
  }

  /** Closes under the lock, so that a task that comes meanwhile finds the port and journal free. */
  private synchronized void watch(@Nullable Map<String, String> logContext) {
    if (logContext != null) {
      MDC.setContextMap(logContext);
    }
    String reason = null;
    try {
      while (!over && (reason = reasonToClose()) == null) {
        wait(CHECK_MILLIS);
      }
    } catch (InterruptedException e) {
      reason = "its thread was interrupted";
    }
    if (!over) {
      log.info("Closing the stopped task's receiver, since {}.", reason);
      try {
        receiver.close();
      } finally {
        end();
      }
    }
  }

  private @Nullable String reasonToClose() {
    if (markers.isAskedFor()) {
      return "another task needs its port or its journal";
    } else if (!receiver.isWorthKeeping()) {
      return "its senders have gone";
    }
    return System.nanoTime() - startNanos >= options.hold().toNanos()
        ? "rdma.hold.ms is over"
        : null;
  }

  /** Returns true to the one caller that then has the receiver. */
  private synchronized boolean end() {
    if (over) {
      return false;
    }
    over = true;
    HELD.remove(options.journal().owner(), this);
    markers.remove();
    WorkerMetrics.addHeldReceivers(-1);
    notifyAll();
    return true;
  }
}
