package io.rdmakafka.cli.selftest;

import io.rdmakafka.cli.doctor.Finding.Check;
import java.io.IOException;
import java.util.concurrent.TimeoutException;

/**
 * One check, as what each of its two ends does. The receiving end has the connector's role.
 *
 * @param optionalOnIwarp whether it needs what iWARP does not promise, and streams do without
 */
record Scenario(Check check, String name, Part receiver, Part sender, boolean optionalOnIwarp) {
  /** What one end does. It throws if the check fails, and must end soon after an interrupt. */
  interface Part {
    /** Returns what it has shown, for the report, or nothing if the other end says that. */
    String run(End end) throws IOException, InterruptedException, TimeoutException;
  }

  Scenario(Check check, String name, Part receiver, Part sender) {
    this(check, name, receiver, sender, false);
  }

  Scenario asOptionalOnIwarp() {
    return new Scenario(check, name, receiver, sender, true);
  }
}
