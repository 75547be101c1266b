package io.rdmakafka.sender;

import io.rdmakafka.protocol.Frame;
import io.rdmakafka.protocol.FrameReader;
import io.rdmakafka.protocol.RecordReader;
import io.rdmakafka.protocol.ViolationException;
import io.rdmakafka.transport.Endpoint;
import io.rdmakafka.transport.EventHandler;
import io.rdmakafka.transport.HostAndPort;
import io.rdmakafka.transport.Region;
import io.rdmakafka.transport.ScriptedNetwork;
import io.rdmakafka.transport.Transport;
import io.rdmakafka.transport.TransportException;
import io.rdmakafka.transport.TransportKind;
import io.rdmakafka.transport.TransportOptions;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Listens at one address of a scripted network, notes what arrives, and says what it is told. */
final class ScriptedConnector implements EventHandler {
  private static final int BYTES = Frame.CONTROL_BYTES;
  private static final int BUFFERS = 16;

  final HostAndPort address;
  boolean requested;
  boolean connected;
  Frame.@Nullable Hello hello;
  long lastRecord;
  final List<byte[]> values = new ArrayList<>();

  private final Transport transport;
  private @Nullable Endpoint endpoint;

  /** One receive buffer, and then the send buffers. */
  private final Region region;

  private int replies;

  ScriptedConnector(ScriptedNetwork network, HostAndPort address) throws TransportException {
    this.address = address;
    transport =
        network.open(new TransportOptions(TransportKind.VERBS, address.resolve().getAddress()));
    region = transport.addRegion((1 + BUFFERS) * BYTES, Region.Access.RECEIVE);
    transport.listen(address.port());
  }

  void poll(Duration timeout) throws TransportException {
    transport.await(timeout);
    transport.poll(this, BUFFERS);
  }

  void accept() throws TransportException {
    endpoint().receive(region, 0, BYTES, 0);
    endpoint().accept();
    connected = true;
  }

  void reject(String reason) throws TransportException {
    endpoint().reject(reason);
  }

  void reply(ByteBuffer frame) throws TransportException {
    int offset = (1 + replies++ % BUFFERS) * BYTES;
    int length = frame.remaining();
    region.lend(offset, length, out -> out.put(frame));
    endpoint().send(region, offset, length);
    transport.flush();
  }

  @Override
  public void onRequest(Endpoint request) {
    endpoint = request;
    requested = true;
    connected = false;
    hello = null;
    lastRecord = 0;
  }

  @Override
  public void onReceived(Endpoint from, int tag, int length, long immediate)
      throws TransportException {
    try {
      ByteBuffer message = ByteBuffer.wrap(region.read(0, length));
      Frame frame = FrameReader.read(message);
      if (frame instanceof Frame.Data data) {
        RecordReader reader = new RecordReader(message.position(data.bodyOffset()));
        for (int i = 0; i < data.count(); i++) {
          reader.advance();
          values.add(reader.copyValue());
        }
      }
      if (frame instanceof Frame.Hello first) {
        hello = first;
      } else if (frame instanceof Frame.RecordFrame records) {
        lastRecord = records.first() + records.count() - 1;
      }
    } catch (ViolationException e) {
      throw new AssertionError(e);
    }
    from.receive(region, 0, BYTES, 0);
  }

  @Override
  public void onClosed(Endpoint closed, TransportException why) {
    connected &= !closed.equals(endpoint);
  }

  private Endpoint endpoint() {
    return Objects.requireNonNull(endpoint);
  }
}
