package io.rdmakafka.testbed.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DocsTest {
  private static final String END = "<!-- end of bench -->";

  @Test
  void onlyTheNamedRegionIsReplaced() throws IOException {
    String others = "Text\n<!-- bench: c-cpu -->kept" + END + "\n<!-- bench: c -->";
    String written = Docs.replace(others + "old" + END + "more", "c", "$1 \\ new\n");
    assertThat(written).isEqualTo(others + "\n\n$1 \\ new\n\n" + END + "more");
    assertThat(Docs.replace(written, "c", "$1 \\ new\n")).isEqualTo(written);
  }

  @Test
  void aLostMarkerCostsNoProse() {
    for (String page :
        List.of(
            "Text" + END, "<!-- bench: c -->", "<!-- bench: c -->Text<!-- bench: d -->" + END)) {
      assertThatThrownBy(() -> Docs.replace(page, "c", "new"))
          .hasMessageContaining("<!-- bench: c -->");
    }
  }

  @Test
  void aTableIsWrittenWithItsOrigin(@TempDir Path root) throws Exception {
    Path page = Files.createDirectory(root.resolve("docs")).resolve("performance.md");
    Files.writeString(page, "<!-- bench: c -->" + END);
    new Docs(root, "At abc.").write(new Table("c", "A | B", List.of("1 | 2"), List.of()));
    assertThat(page)
        .content()
        .contains("| A | B |\n| --- | --- |\n| 1 | 2 |\n\n<sub>At abc.</sub>\n");
  }
}
