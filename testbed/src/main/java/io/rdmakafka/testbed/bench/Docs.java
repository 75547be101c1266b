package io.rdmakafka.testbed.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Writes tables into the pages that have markers for them.
 *
 * @param origin says beneath each table where it is from, since a page can hold several runs'
 *     tables
 */
record Docs(Path root, String origin) {
  private static final List<String> PAGES =
      List.of("docs/performance.md", "docs/sizing.md", "README.md");
  private static final String END = "<!-- end of bench -->";

  /** The commit, and whether anything but the docs differs from it. */
  static String build(Path root) throws IOException, InterruptedException {
    String commit = git(root, "rev-parse", "--short", "HEAD");
    String changes = git(root, "status", "--porcelain", "--", ".", ":!docs", ":!*.md");
    return commit.isEmpty()
        ? "an unknown commit"
        : "commit " + commit + (changes.isEmpty() ? "" : " with uncommitted changes");
  }

  void write(Table table) throws IOException, InterruptedException {
    String chart =
        table.bars().isEmpty()
            ? ""
            : "\n![The ratios of the table above](%s)\n".formatted(Chart.fileName(table));
    for (String name : PAGES) {
      Path page = root.resolve(name);
      String text = Files.readString(page);
      if (text.contains(start(table.name()))) {
        Chart.draw(table, Objects.requireNonNull(page.getParent()));
        Files.writeString(
            page,
            replace(
                text, table.name(), table.markdown() + "\n<sub>" + origin + "</sub>\n" + chart));
        return;
      }
    }
    throw new IOException("None of %s has the line %s.".formatted(PAGES, start(table.name())));
  }

  /** Replaces what lies between a table's markers, and nothing else. */
  static String replace(String page, String name, String content) throws IOException {
    int start = page.indexOf(start(name));
    int from = start + start(name).length();
    int end = page.indexOf(END, from);
    if (start < 0 || end < 0 || page.substring(from, end).contains("<!-- bench:")) {
      throw new IOException("The page needs %s, and then %s.".formatted(start(name), END));
    }
    return page.substring(0, from) + "\n\n" + content + "\n" + page.substring(end);
  }

  private static String start(String name) {
    return "<!-- bench: " + name + " -->";
  }

  /** Returns nothing outside a repository, or without git. */
  private static String git(Path root, String... arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of("env", "git", "-C", root.toString()));
    command.addAll(List.of(arguments));
    Process git =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    String output = new String(git.getInputStream().readAllBytes(), UTF_8).strip();
    return git.waitFor() == 0 ? output : "";
  }
}
