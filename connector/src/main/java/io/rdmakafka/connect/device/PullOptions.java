package io.rdmakafka.connect.device;

import io.rdmakafka.connect.device.format.NumberField;
import io.rdmakafka.transport.HostAndPort;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How to READ a passive device.
 *
 * @param interval from one frame to the next. Zero means a FIFO, which is read as fast as commits
 *     allow.
 */
public record PullOptions(
    HostAndPort device,
    int frameBytes,
    Value address,
    Value key,
    Duration timeout,
    Duration interval) {
  /** A number from the config, or the field of the accept's private data that has it. */
  public record Value(long constant, @Nullable NumberField field) {
    public long in(ByteBuffer privateData) {
      return field == null ? constant : field.read(0, privateData);
    }
  }

  /** A READ that is sent twice does a snapshot no harm, but makes a FIFO skip data. */
  public boolean mayRepeatReads() {
    return !interval.isZero();
  }

  /** When the card repeats a READ, if it may. Its eight tries then fill the timeout. */
  public Duration ackTimeout() {
    return Duration.ofMillis(Math.max(1, timeout.toMillis() / 8));
  }
}
