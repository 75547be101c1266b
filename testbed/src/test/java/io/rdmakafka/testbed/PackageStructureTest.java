package io.rdmakafka.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmakafka.testbed.PackageGraph.Use;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Imports point one way, in the main sources of every module. */
class PackageStructureTest {
  private static final String CONNECTOR = "io.rdmakafka.connect";

  /** From the top down. A package may use only the layers below its own. "" is the root package. */
  private static final List<List<String>> CONNECTOR_LAYERS =
      List.of(
          List.of("preflight"),
          List.of(""),
          List.of("config"),
          List.of("receive", "record"),
          List.of("receive.stream", "control"),
          List.of("receive.connection", "device"),
          List.of("topic", "payload.avro.registry"),
          List.of("producer", "payload.avro", "payload.struct"),
          List.of("commit"),
          List.of("delivery", "offset", "payload", "device.format"),
          List.of("buffer", "journal"),
          List.of("metrics", "net"));

  @Test
  void noPackagesUseEachOtherInACircle() throws IOException {
    assertThat(new PackageGraph(Project.ROOT).circularUses()).isEmpty();
  }

  @Test
  void eachPackageOfTheConnectorUsesOnlyLowerLayers() throws IOException {
    PackageGraph graph = new PackageGraph(Project.ROOT);
    Map<String, Integer> depths = new HashMap<>();
    for (int depth = 0; depth < CONNECTOR_LAYERS.size(); depth++) {
      for (String name : CONNECTOR_LAYERS.get(depth)) {
        depths.put(name.isEmpty() ? CONNECTOR : CONNECTOR + "." + name, depth);
      }
    }

    assertThat(graph.uses)
        .filteredOn(use -> depths.containsKey(use.from()) && depths.containsKey(use.to()))
        .filteredOn(use -> depths.get(use.to()) <= depths.get(use.from()))
        .as("uses of a layer that is not lower")
        .isEmpty();
    assertThat(graph.packages)
        .filteredOn(name -> name.startsWith(CONNECTOR))
        .as("the connector's packages, each of which needs a layer")
        .containsExactlyInAnyOrderElementsOf(depths.keySet());
  }

  @Test
  void aCircleIsFoundThroughAConstantAWildcardAndAFullName(@TempDir Path root) throws IOException {
    Path sources = Files.createDirectories(root.resolve("module/src/main/java"));
    Map<String, String> bodies =
        Map.of(
            "a", "import static io.rdmakafka.b.B.CONSTANT;",
            "b", "import io.rdmakafka.c.*;",
            "c", "class C { int size = io.rdmakafka.a.A.SIZE; }",
            "d", "import io.rdmakafka.a.A;");
    for (String name : bodies.keySet()) {
      Files.writeString(
          sources.resolve(name + ".java"), "package io.rdmakafka." + name + ";" + bodies.get(name));
    }

    assertThat(new PackageGraph(root).circularUses())
        .extracting(Use::file)
        .containsExactlyInAnyOrder("a.java", "b.java", "c.java");
  }
}
