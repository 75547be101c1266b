package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rdmakafka.testbed.Machine;
import io.rdmakafka.testbed.Program;
import io.rdmakafka.testbed.Project;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A device in the guest, played by the program in emulator/. */
final class Emulator {
  static final int FEROCE_MESSAGE = 16384;

  private static final int MTU = 4096;
  private static final int TRAILER = 128;

  final Program program;

  private final Machine machine;
  private final String design;
  private final String port;
  private int ringSlotBytes;

  Emulator(Machine machine, String design, String ip) throws IOException, InterruptedException {
    this.machine = machine;
    this.design = design;
    String path = Project.ROOT.resolve("integration-tests/target/emulator/emulator").toString();
    program = machine.start("emulator", List.of(path, design, ip));
    program.awaitOutput("\n");
    port = program.output().strip();
  }

  /** Gives it a device endpoint's numbers, and returns its own as JSON. */
  String arm(JsonNode endpoint) throws IOException, InterruptedException {
    JsonNode key = endpoint.at(endpoint.has("ring") ? "/ring/rkey" : "/local/qkey");
    ringSlotBytes = endpoint.at("/ring/slot_bytes").asInt();
    return tell(
        "arm %s %d %d %d %d"
            .formatted(
                endpoint.at("/local/gid").asText(),
                endpoint.at("/local/qpn").asInt(),
                key.asLong(),
                endpoint.at("/ring/slots").asInt(),
                ringSlotBytes));
  }

  /** Starts on so many more ring frames. */
  void send(int count) throws IOException, InterruptedException {
    tell("send " + count);
  }

  /** Sends so many, with a fault or an empty text, and waits until they have left. */
  void sendAll(int count, String fault) throws IOException, InterruptedException {
    long before = Long.parseLong(tell("send " + count + " " + fault));
    program.awaitWhileRunning("the frames to leave", () -> sent() == before + count);
  }

  long sent() throws IOException, InterruptedException {
    return Long.parseLong(tell("sent"));
  }

  String tell(String command) throws IOException, InterruptedException {
    return machine.run("bash", "-c", scriptThatTells(command)).strip();
  }

  String scriptThatTells(String command) {
    return "exec 3<>/dev/udp/127.0.0.1/%s; echo %s >&3; head -n1 <&3".formatted(port, command);
  }

  /** Checks every byte of a record, and returns its ring frame's number. */
  long check(ConsumerRecord<byte[], byte[]> record) {
    long number = ByteBuffer.wrap(record.value()).getLong();
    byte[] frame = new byte[lengthOf(number)];
    for (int i = 0; i < frame.length; i++) {
      frame[i] = (byte) (number * 31 + i * 7L + (i >> 8));
    }
    assertThat(ByteBuffer.wrap(record.value()).mismatch(ByteBuffer.wrap(frame).putLong(0, number)))
        .as("The first wrong byte of frame %d", number)
        .isEqualTo(-1);
    return number;
  }

  private int lengthOf(long number) {
    return switch (design) {
      case "rogue", "uc-send" -> MTU;
      case "feroce", "feroce-write" -> FEROCE_MESSAGE;
      case "rc-ring" -> lengthUpTo(ringSlotBytes, number);
      case "holoscan", "holoscan-2.5" -> lengthUpTo(ringSlotBytes - TRAILER, number) & -Long.BYTES;
      default -> lengthUpTo(MTU, number);
    };
  }

  private static int lengthUpTo(int most, long number) {
    return most - (int) (number * 977 % (most - Long.BYTES + 1));
  }
}
