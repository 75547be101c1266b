package io.rdmakafka.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.Machine;
import io.rdmakafka.testbed.Program;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Runs programs without root's rights, and under a locked-memory limit. */
final class OrdinaryUser {
  private static final String NOBODY = "65534";

  private OrdinaryUser() {}

  /** The machine's own user, unless that is root. */
  static String idOn(Machine machine) throws IOException, InterruptedException {
    String own = machine.run("id", "-u").strip();
    return own.equals("0") ? NOBODY : own;
  }

  /** Returns the words to put before a command. */
  static List<String> wrapper(Machine machine, int lockableBytes)
      throws IOException, InterruptedException {
    List<String> words = new ArrayList<>(List.of("prlimit", "--memlock=" + lockableBytes));
    if (idOn(machine).equals(NOBODY)) {
      words.addAll(List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
      // The checkout may be in root's home. This lets it read there, and write or pin nothing.
      words.addAll(
          List.of(
              "--securebits=+no_setuid_fixup",
              "--inh-caps=+dac_read_search",
              "--ambient-caps=+dac_read_search"));
    }
    return words;
  }

  static void assertRuns(Machine machine, Program program, int lockableBytes)
      throws IOException, InterruptedException {
    String process = "/proc/" + program.pid();
    assertThat(machine.run("cat", process + "/status", process + "/limits"))
        .containsPattern("Uid:(\\s+" + idOn(machine) + "){4}")
        .containsPattern("CapEff:\\s+0+4?\\n")
        .containsPattern("Max locked memory +" + lockableBytes + " ");
  }
}
