package io.rdmakafka.cli;

import java.io.PrintWriter;

/** What a command prints. On a terminal, the last line can show progress. Any thread may call. */
final class Console {
  private static final String CLEAR_LINE = "\r\033[K";

  final boolean onTerminal;

  private final PrintWriter out;
  private final PrintWriter err;
  private boolean showsProgress;

  Console(PrintWriter out, PrintWriter err, boolean onTerminal) {
    this.out = out;
    this.err = err;
    this.onTerminal = onTerminal;
  }

  synchronized void result(String line) {
    clearProgress();
    out.println(line);
    out.flush();
  }

  synchronized void problem(String line) {
    clearProgress();
    err.println(line);
    err.flush();
  }

  synchronized void progress(String line) {
    err.print(CLEAR_LINE + line);
    err.flush();
    showsProgress = true;
  }

  private void clearProgress() {
    if (showsProgress) {
      err.print(CLEAR_LINE);
      err.flush();
      showsProgress = false;
    }
  }
}
