package io.rdmakafka.cli;

import io.rdmakafka.sender.SenderBuilder;
import io.rdmakafka.sender.StreamSender;
import io.rdmakafka.transport.HostAndPort;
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

  @Option(
      names = "--stream",
      paramLabel = "ID",
      description = "The stream's name. A new sender takes it over from an old one.")
  @Nullable String id;

  @Option(
      names = "--resume",
      description =
          "Skip the records that the stream's last run got into Kafka. Refused if the files, the"
              + " way to split them, or the key, headers or topic differ.")
  boolean resume;

  @Option(names = "--secret-file", paramLabel = "FILE", description = SecretSource.HELP)
  @Nullable Path secretFile;

  @Option(
      names = "--retry-timeout-ms",
      paramLabel = "MS",
      description =
          "How long connections may keep failing before it gives up. Default: 15 minutes.")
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
            .trafficClass(connection.trafficClass.value)
            .resume(resume);
    Optional.ofNullable(connection.from).ifPresent(builder::localAddress);
    Optional.ofNullable(connection.sendBuffer).ifPresent(builder::memory);
    Optional.ofNullable(retryTimeoutMillis)
        .map(Duration::ofMillis)
        .ifPresent(builder::retryTimeout);
    Optional.ofNullable(progressTimeoutMillis)
        .map(Duration::ofMillis)
        .ifPresent(builder::progressTimeout);
    String secret = SecretSource.find(secretFile, environment);
    return secret.isEmpty() ? builder : builder.secret(secret);
  }
}
