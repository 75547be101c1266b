package io.rdmakafka.connect.control;

import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;
import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;

import io.rdmakafka.connect.device.DeviceEndpoint;
import io.rdmakafka.connect.device.DeviceEndpoints;
import io.rdmakafka.connect.device.EndpointStatus;
import io.rdmakafka.connect.device.InletEndpoint;
import io.rdmakafka.connect.net.LocalAddresses;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.InletOptions;
import io.rdmakafka.transport.QueuePair;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportKind;
import java.net.InetAddress;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;

/** Carries the control port's requests to the receiver thread, which alone may touch endpoints. */
public final class ReceiverProxy implements EndpointControl {
  private static final long TIMEOUT_SECONDS = 5;

  private final DeviceEndpoints devices;
  private final Runnable wakeReceiver;
  private final InetAddress localAddress;
  private final Predicate<InetAddress> allowed;
  private final Queue<Runnable> commands = new ConcurrentLinkedQueue<>();

  public ReceiverProxy(
      DeviceEndpoints devices,
      Runnable wakeReceiver,
      InetAddress localAddress,
      Predicate<InetAddress> allowed) {
    this.devices = devices;
    this.wakeReceiver = wakeReceiver;
    this.localAddress = localAddress;
    this.allowed = allowed;
  }

  /** The receiver thread calls this. */
  public void runCommands() {
    for (Runnable submit; (submit = commands.poll()) != null; ) {
      submit.run();
    }
  }

  @Override
  public List<EndpointStatus> list() throws ControlException, InterruptedException {
    return submit(() -> devices.all().stream().map(DeviceEndpoint::status).toList());
  }

  @Override
  public EndpointStatus show(String name) throws ControlException, InterruptedException {
    return submit(() -> find(name).status());
  }

  @Override
  public EndpointStatus reset(String name) throws ControlException, InterruptedException {
    return await(submit(() -> devices.reset(find(name))));
  }

  @Override
  public EndpointStatus connect(String name, PeerRequest request)
      throws ControlException, InterruptedException {
    EndpointStatus before = show(name);
    if (!before.spec().hasOnePeer()) {
      throw new ControlException(
          HTTP_BAD_REQUEST,
          name
              + (before.spec().pull() != null
                  ? " connects to its device by itself."
                  : " takes datagrams from any sender, and is not connected."));
    }
    QueuePair peer = request.peerOf(before);
    if (!allowed.test(peer.gid())) {
      throw new ControlException(
          HTTP_FORBIDDEN,
          "The device %s is not in the connector's rdma.allowed.senders."
              .formatted(Addresses.format(peer.gid())));
    }
    tryPath(before.spec().type(), peer);
    return submit(() -> connect(find(name), request, peer));
  }

  private EndpointStatus connect(DeviceEndpoint deviceEndpoint, PeerRequest request, QueuePair peer)
      throws ControlException, TransportException {
    EndpointStatus now = deviceEndpoint.status();
    if (!request.isFor(now.epoch()) || devices.isResetting(deviceEndpoint)) {
      throw new ControlException(
          HTTP_CONFLICT, "The endpoint has a new queue pair. Read its numbers again.");
    } else if (now.state() == EndpointStatus.State.WAITING) {
      ((InletEndpoint) deviceEndpoint).connect(peer);
    } else if (now.state() == EndpointStatus.State.FAILED || !peer.equals(now.queuePair().peer())) {
      throw new ControlException(
          HTTP_CONFLICT, "The endpoint has failed, or has another peer. Reset it first.");
    }
    return deviceEndpoint.status();
  }

  /** The kernel blocks while it seeks the peer's Ethernet address. Here that stalls no endpoint. */
  private void tryPath(InletOptions.Type type, QueuePair peer) throws ControlException {
    try (Transport trial = LocalAddresses.openSmallest(TransportKind.VERBS, localAddress)) {
      trial.addInlet(new InletOptions(type)).pair(peer);
    } catch (TransportException e) {
      throw new ControlException(HTTP_BAD_REQUEST, e.getMessage());
    }
  }

  private DeviceEndpoint find(String name) throws ControlException {
    List<String> names =
        devices.all().stream().map(deviceEndpoint -> deviceEndpoint.spec.name()).toList();
    if (!names.contains(name)) {
      throw new ControlException(
          HTTP_NOT_FOUND,
          "This task has no endpoint %s. It has %s; task i has the control port plus i."
              .formatted(name, names.isEmpty() ? "none" : String.join(", ", names)));
    }
    return devices.all().get(names.indexOf(name));
  }

  private <R> R submit(Callable<R> work) throws ControlException, InterruptedException {
    FutureTask<R> submit = new FutureTask<>(work);
    commands.add(submit);
    wakeReceiver.run();
    try {
      return await(submit);
    } finally {
      commands.remove(submit); // A receiver that has failed takes none.
    }
  }

  private static <R> R await(Future<R> result) throws ControlException, InterruptedException {
    try {
      return result.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof ControlException refusal
          ? refusal
          : new ControlException(HTTP_UNAVAILABLE, "The endpoint failed: " + e.getCause());
    } catch (TimeoutException e) {
      throw new ControlException(
          HTTP_UNAVAILABLE, "The task does not answer. Its status in Connect may say why.");
    }
  }
}
