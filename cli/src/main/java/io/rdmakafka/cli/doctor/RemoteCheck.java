package io.rdmakafka.cli.doctor;

import io.rdmakafka.cli.doctor.Finding.Check;
import io.rdmakafka.protocol.Greeting;
import io.rdmakafka.sender.SenderBuilder;
import io.rdmakafka.sender.SenderListener;
import io.rdmakafka.sender.StreamException;
import io.rdmakafka.sender.StreamSender;
import io.rdmakafka.transport.Addresses;
import io.rdmakafka.transport.HostAndPort;
import io.rdmakafka.transport.PlainSender;
import io.rdmakafka.transport.TransportKind;
import io.rdmakafka.transport.TransportOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Connects to a running connector as each kind of sender, and leaves without a record.
 *
 * @param secret empty for none
 */
public record RemoteCheck(
    List<HostAndPort> workers,
    TransportKind transport,
    @Nullable InetAddress from,
    int trafficClass,
    String secret) {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  public List<Finding> run() throws InterruptedException {
    List<Finding> findings = new ArrayList<>(workers.stream().map(this::connectPlain).toList());
    findings.add(connectStream());
    List<Finding> judged = new ArrayList<>(RemoteVerdict.of(findings));
    if (transport == TransportKind.VERBS && judged.stream().noneMatch(Finding::isFailure)) {
      workers.forEach(worker -> PathCheck.run(worker, from, trafficClass).ifPresent(judged::add));
    }
    return judged;
  }

  private Finding connectPlain(HostAndPort worker) {
    try {
      InetSocketAddress peer = worker.resolve();
      InetAddress local = from != null ? from : Addresses.localAddressFor(peer);
      PlainSender.connect(
              new TransportOptions(transport, local).trafficClass(trafficClass), peer, 1, TIMEOUT)
          .close();
      return Finding.ok(
          Check.PLAIN,
          worker.toString(),
          "It accepts a plain sender from " + Addresses.format(local) + ".");
    } catch (IOException e) {
      return Finding.failure(Check.PLAIN, worker.toString(), String.valueOf(e.getMessage()));
    }
  }

  private Finding connectStream() throws InterruptedException {
    String all = workers.stream().map(HostAndPort::toString).collect(Collectors.joining(","));
    SenderBuilder builder =
        StreamSender.builder(Greeting.DOCTOR_STREAM, all)
            .transport(transport)
            .trafficClass(trafficClass)
            .connectTimeout(TIMEOUT)
            .progressTimeout(TIMEOUT)
            .retryTimeout(Duration.ZERO)
            .listener(new SenderListener() {});
    Optional.ofNullable(from).ifPresent(builder::localAddress);
    try (StreamSender sender = (secret.isEmpty() ? builder : builder.secret(secret)).connect()) {
      return Finding.ok(
          Check.STREAM,
          all,
          "The connector accepts a stream, with records of up to %d bytes."
              .formatted(sender.maxRecordBytes()));
    } catch (StreamException e) {
      // The finding's subject already names a lone worker.
      String prefix = all + ": ";
      String message = e.getMessage();
      return Finding.failure(
          Check.STREAM,
          all,
          message.startsWith(prefix) ? message.substring(prefix.length()) : message);
    }
  }
}
