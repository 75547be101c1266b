package io.rdmakafka.connect.config;

import static io.rdmakafka.connect.config.ConnectSettings.PRODUCER;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Finds Connect settings that are allowed, but weaken what the connector promises. */
public final class Risks {
  private Risks() {}

  public static List<String> in(Map<String, String> properties) {
    ConnectSettings connect = new ConnectSettings(properties);
    List<String> risks = new ArrayList<>();
    if (connect.toleratesErrors()) {
      risks.add(
          "With errors.tolerance=all, Connect skips records that it cannot write, also during a"
              + " Kafka outage, and their buffers are reused. Set it to none to lose nothing.");
    }
    if (connect.number(PRODUCER + "acks").isPresent()) {
      risks.add(
          "With %sacks=%s, a buffer is reused before its record is replicated. Set it to all to lose nothing."
              .formatted(PRODUCER, connect.text(PRODUCER + "acks")));
    }
    if (connect.number(PRODUCER + "max.in.flight.requests.per.connection").orElse(1) > 1
        && !connect.text(PRODUCER + "enable.idempotence").equals("true")) {
      risks.add(
          "With several requests in flight, a retry can reorder records. Set %senable.idempotence=true."
              .formatted(PRODUCER));
    }
    Settings settings = new Settings(properties);
    Integer chosen = settings.chosenRecordBytes();
    if (chosen != null && settings.recordLimit().bytes() < chosen) {
      risks.add(
          "%s is %d, but records above %d bytes are refused because of %s."
              .formatted(
                  Definition.MAX_RECORD_BYTES,
                  chosen,
                  settings.recordLimit().bytes(),
                  settings.recordLimit().cause()));
    }
    return risks;
  }
}
