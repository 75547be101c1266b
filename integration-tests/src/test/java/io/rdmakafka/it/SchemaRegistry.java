package io.rdmakafka.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Stands in for Apicurio's registry, as far as its converter needs one to write. */
final class SchemaRegistry implements AutoCloseable {
  private final List<String> schemas = new CopyOnWriteArrayList<>();
  private final HttpServer server;

  SchemaRegistry() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::register);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/apis/registry/v2";
  }

  /** The schema of a record that the converter wrote. */
  String schemaOf(ConsumerRecord<?, ?> record) {
    return schemas.get(
        (int)
                ByteBuffer.wrap(record.headers().lastHeader("apicurio.value.globalId").value())
                    .getLong()
            - 1);
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void register(HttpExchange exchange) throws IOException {
    try (exchange) {
      schemas.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
      byte[] reply =
          "{\"id\":\"a\",\"type\":\"AVRO\",\"version\":\"%1$d\",\"globalId\":%1$d,\"contentId\":%1$d}"
              .formatted(schemas.size())
              .getBytes(UTF_8);
      exchange.getResponseHeaders().add("Content-Type", "application/json");
      exchange.sendResponseHeaders(200, reply.length);
      exchange.getResponseBody().write(reply);
    }
  }
}
