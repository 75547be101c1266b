package io.rdmakafka.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rdmakafka.cli.doctor.Finding;
import io.rdmakafka.protocol.Text;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Prints findings: as they come for people, or at the end as JSON. */
final class DoctorReport {
  private final PrintWriter out;
  private final boolean asJson;
  private final List<Finding> findings = new ArrayList<>();

  DoctorReport(PrintWriter out, boolean asJson) {
    this.out = out;
    this.asJson = asJson;
  }

  void add(Finding finding) {
    findings.add(finding);
    if (!asJson) {
      String subject = finding.subject().isEmpty() ? "" : finding.subject() + ": ";
      out.printf(
          "%-7s  %-11s  %s%n",
          finding.isFailure() ? "FAILED" : word(finding.status()),
          word(finding.check()),
          Text.printable(subject + finding.message()));
      finding.lines().forEach(line -> out.printf("%22s%s%n", "", Text.printable(line)));
      out.flush();
    }
  }

  /** Returns whether nothing failed. */
  boolean conclude(String ifWell, String ifNot) {
    boolean well = findings.stream().noneMatch(Finding::isFailure);
    if (asJson) {
      out.println(toJson(well).toPrettyString());
    } else {
      out.printf("%n%s%n", well ? ifWell : ifNot);
    }
    out.flush();
    return well;
  }

  private ObjectNode toJson(boolean well) {
    ObjectNode all = JsonNodeFactory.instance.objectNode().put("ok", well);
    ArrayNode list = all.putArray("findings");
    for (Finding finding : findings) {
      ObjectNode entry =
          list.addObject()
              .put("check", word(finding.check()))
              .put("status", word(finding.status()))
              .put("subject", finding.subject())
              .put("message", finding.message());
      if (!finding.lines().isEmpty()) {
        finding.lines().forEach(entry.putArray("lines")::add);
      }
    }
    return all;
  }

  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
