package io.rdmakafka.testbed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Halves the time that a JVM takes to start in the guest. The first on each class path lists the
 * classes that it loads, and the host archives those for the later ones.
 */
final class ClassArchives {
  private final Host host;
  private final Guest guest;
  private final Map<String, String> names = new HashMap<>();

  ClassArchives(Host host, Guest guest) {
    this.host = host;
    this.guest = guest;
  }

  synchronized String flagFor(String classPath) throws IOException, InterruptedException {
    boolean first = names.putIfAbsent(classPath, "classes-" + names.size()) == null;
    String name = Objects.requireNonNull(names.get(classPath));
    // In the guest's memory, since each write to the host, and each page read from it, is slow.
    String list = "/run/tmp/" + name;
    if (first) {
      return "-XX:DumpLoadedClassList=" + list;
    }
    Path archive = guest.folder.resolve(name + ".jsa");
    if (!Files.exists(archive)) {
      // The first JVM may not have begun, or may be in the middle of a line.
      String classes = guest.run("bash", "-c", "touch $0; cat $0", list);
      Path whole =
          Files.writeString(
              guest.folder.resolve(name), classes.substring(0, classes.lastIndexOf('\n') + 1));
      host.run(
          host.javaProgram(),
          "-Xshare:dump",
          "-XX:SharedClassListFile=" + whole,
          "-XX:SharedArchiveFile=" + archive,
          "-cp",
          classPath);
      guest.run("cp", archive.toString(), list + ".jsa");
    }
    return "-XX:SharedArchiveFile=" + list + ".jsa";
  }
}
