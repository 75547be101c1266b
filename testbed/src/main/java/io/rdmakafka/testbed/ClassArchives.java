package io.rdmakafka.testbed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * Halves the time that a JVM takes to start in the guest. The first on each class path lists the
 * classes that it loads, and the host archives those for the later ones.
 */
final class ClassArchives {
  private final Host host;
  private final Path folder;
  private final Map<String, Path> lists = new HashMap<>();

  ClassArchives(Host host, Path folder) {
    this.host = host;
    this.folder = folder;
  }

  synchronized String flagFor(String classPath) throws IOException, InterruptedException {
    Path list = lists.get(classPath);
    if (list == null) {
      list = Files.createFile(folder.resolve("classes-" + lists.size()));
      lists.put(classPath, list);
      return "-XX:DumpLoadedClassList=" + list;
    }
    Path archive = Path.of(list + ".jsa");
    String flag = "-XX:SharedArchiveFile=" + archive;
    if (!Files.exists(archive)) {
      // The first JVM may still be writing.
      String names = Files.readString(list);
      Path whole =
          Files.writeString(
              Path.of(list + ".whole"), names.substring(0, names.lastIndexOf('\n') + 1));
      host.run(
          host.javaProgram(),
          "-Xshare:dump",
          "-XX:SharedClassListFile=" + whole,
          flag,
          "-cp",
          classPath);
    }
    return flag;
  }
}
