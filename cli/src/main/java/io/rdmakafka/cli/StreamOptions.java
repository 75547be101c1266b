package io.rdmakafka.cli;

import io.rdmakafka.protocol.Text;
import io.rdmakafka.sender.SenderBuilder;
import io.rdmakafka.sender.StreamSender;
import io.rdmakafka.transport.HostAndPort;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a stream sender. */
final class StreamOptions {
  private static final String SECRET_VARIABLE = "RDMA_KAFKA_SECRET";
  private static final int MAX_SECRET_FILE_BYTES = 64 * 1024;

  @Option(
      names = "--stream",
      paramLabel = "ID",
      description = "The stream's name. A new sender takes it over from an old one.")
  @Nullable String id;

  @Option(
      names = "--resume",
      description =
          "Skip the records that the stream's last run got into Kafka. Refused if the files are not"
              + " the same.")
  boolean resume;

  @Option(
      names = "--secret-file",
      paramLabel = "FILE",
      description =
          "Holds the connector's rdma.secret. Default: the environment variable "
              + SECRET_VARIABLE
              + ".")
  @Nullable Path secretFile;

  @Option(
      names = "--retry-timeout-ms",
      paramLabel = "MS",
      description = "How long connections may keep failing before it gives up. Default: 5 minutes.")
  @Nullable Long retryTimeoutMillis;

  @Option(
      names = "--progress-timeout-ms",
      paramLabel = "MS",
      description =
          "How long a task may settle nothing before it tries the next worker. Default: 30"
              + " seconds.")
  @Nullable Long progressTimeoutMillis;

  boolean isUsed() {
    return resume
        || progressTimeoutMillis != null
        || secretFile != null
        || retryTimeoutMillis != null;
  }

  SenderBuilder toBuilder(ConnectionOptions connection, Map<String, String> environment) {
    String workers =
        connection.targets.stream().map(HostAndPort::toString).collect(Collectors.joining(","));
    SenderBuilder builder =
        StreamSender.builder(Objects.requireNonNull(id), workers)
            .transport(connection.transport)
            .connectTimeout(Duration.ofMillis(connection.connectTimeoutMillis))
            .ackTimeout(Duration.ofMillis(connection.ackTimeoutMillis))
            .resume(resume);
    Optional.ofNullable(connection.from).ifPresent(builder::localAddress);
    Optional.ofNullable(connection.sendBuffer).ifPresent(builder::memory);
    Optional.ofNullable(retryTimeoutMillis)
        .map(Duration::ofMillis)
        .ifPresent(builder::retryTimeout);
    Optional.ofNullable(progressTimeoutMillis)
        .map(Duration::ofMillis)
        .ifPresent(builder::progressTimeout);
    // Connect trims its settings too.
    String secret =
        (secretFile != null ? read(secretFile) : environment.getOrDefault(SECRET_VARIABLE, ""))
            .trim();
    Usage.require(secretFile == null || !secret.isEmpty(), "The secret file is empty.");
    return secret.isEmpty() ? builder : builder.secret(secret);
  }

  private static String read(Path file) {
    try (InputStream input = Files.newInputStream(file)) {
      byte[] bytes = input.readNBytes(MAX_SECRET_FILE_BYTES + 1);
      Usage.require(
          bytes.length <= MAX_SECRET_FILE_BYTES, "The secret file is larger than 64 KiB.");
      return Text.decode(ByteBuffer.wrap(bytes)).replaceFirst("^\uFEFF", "");
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException("The secret file is not UTF-8. Save it as that.", e);
    } catch (IOException e) {
      throw new IllegalArgumentException(Input.unreadable(file.toString()), e);
    }
  }
}
