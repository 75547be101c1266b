package io.rdmakafka.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** What a connection request and its refusal carry, before any frame. */
public final class Greeting {
  /** Begins a refusal after which a sender need not try again. */
  public static final String DENIED = "Denied: ";

  /**
   * The stream id of {@code rdma-kafka doctor}. A task that could not write a record now closes
   * this stream with the reason, where it would let any other wait.
   */
  public static final String DOCTOR_STREAM = "rdma-kafka-doctor";

  private static final byte[] MAGIC = "RKSTREAM".getBytes(US_ASCII);

  private static final byte[] PATH_TEST = "RKDOCTOR".getBytes(US_ASCII);

  private Greeting() {}

  public static byte[] ofStream() {
    return MAGIC.clone();
  }

  /** Marks a stream's or a plain connection as one that the doctor breaks on purpose. */
  public static byte[] ofPathTest(boolean asStream) {
    ByteBuffer greeting = ByteBuffer.allocate(MAGIC.length + PATH_TEST.length);
    return (asStream ? greeting.put(MAGIC) : greeting).put(MAGIC.length, PATH_TEST).array();
  }

  public static boolean isOfPathTest(byte[] greeting) {
    return Arrays.equals(
        Arrays.copyOf(greeting, MAGIC.length + PATH_TEST.length), ofPathTest(isOfStream(greeting)));
  }

  public static boolean isOfStream(byte[] greeting) {
    return Arrays.equals(Arrays.copyOf(greeting, MAGIC.length), MAGIC);
  }
}
