package io.rdmakafka.cli.selftest;

import io.rdmakafka.cli.doctor.Finding.Check;
import io.rdmakafka.cli.doctor.HostSurvey;
import io.rdmakafka.transport.TransportKind;
import java.io.IOException;
import java.util.List;

/** The checks that each end makes of its own host, and tells the other. */
final class HostChecks {
  private HostChecks() {}

  static List<Scenario> all(TransportKind transport) {
    Scenario host = atEachAddress(Check.HOST, "survey", HostChecks::describe);
    return transport == TransportKind.VERBS
        ? List.of(host, atEachAddress(Check.QUEUE_PAIR, "kinds", HostChecks::tryQueuePairs))
        : List.of(host);
  }

  private static Scenario atEachAddress(Check check, String name, Scenario.Part part) {
    return new Scenario(
        check, name, part, end -> end.address().equals(end.peerAddress()) ? "" : part.run(end));
  }

  private static String describe(End end) throws IOException {
    new HostSurvey(end.transport, end.address()).describe(end::note);
    return "";
  }

  private static String tryQueuePairs(End end) throws IOException {
    new HostSurvey(end.transport, end.address()).tryQueuePairs(end::note);
    return "";
  }
}
