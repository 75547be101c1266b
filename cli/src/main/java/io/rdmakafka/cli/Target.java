package io.rdmakafka.cli;

import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.TypeConversionException;

/** Where a task may be listening. */
record Target(String host, int port) {
  private static final Pattern FORM = Pattern.compile("(\\[[\\w:.%-]+]|[\\w.-]+):(\\d{1,5})");

  static Target parse(String text) {
    Matcher matcher = FORM.matcher(text.strip());
    int port = matcher.matches() ? Integer.parseInt(matcher.group(2)) : 0;
    if (port < 1 || port > 65535) {
      throw new TypeConversionException(
          "'%s' is not HOST:PORT, such as 192.0.2.1:7471 or [2001:db8::1]:7471".formatted(text));
    }
    return new Target(matcher.group(1), port);
  }

  InetSocketAddress resolve() {
    return new InetSocketAddress(host, port);
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
