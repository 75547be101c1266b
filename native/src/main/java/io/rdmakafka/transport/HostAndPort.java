package io.rdmakafka.transport;

import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a peer may be listening. A name is looked up anew for each connection. */
public record HostAndPort(String host, int port) {
  private static final Pattern FORM = Pattern.compile("(\\[[\\w:.%-]+]|[\\w.-]+):(\\d{1,5})");

  /** Throws {@link IllegalArgumentException} unless the text is {@code HOST:PORT}. */
  public static HostAndPort parse(String text) {
    Matcher matcher = FORM.matcher(text.strip());
    int port = matcher.matches() ? Integer.parseInt(matcher.group(2)) : 0;
    if (port < 1 || port > 65535) {
      throw new IllegalArgumentException(
          "'%s' is not HOST:PORT, such as 192.0.2.1:7471 or [2001:db8::1]:7471".formatted(text));
    }
    return new HostAndPort(matcher.group(1), port);
  }

  public InetSocketAddress resolve() {
    return new InetSocketAddress(host, port);
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
