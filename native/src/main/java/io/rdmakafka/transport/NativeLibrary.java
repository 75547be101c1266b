package io.rdmakafka.transport;

import io.rdmakafka.transport.TransportException.Reason;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Loads our JNI library out of the jar. */
final class NativeLibrary {
  private static final String FOLDER_PROPERTY = "io.rdmakafka.native.dir";

  private static boolean loaded;

  private NativeLibrary() {}

  static synchronized void load() throws TransportException {
    if (loaded) {
      return;
    }
    String platform =
        System.getProperty("os.name").toLowerCase(Locale.ROOT)
            + "-"
            + System.getProperty("os.arch");
    String resource = platform + "/librdmakafka_jni.so";
    if (NativeLibrary.class.getResource(resource) == null) {
      throw new TransportException(
          Reason.NO_LIBRARY,
          "This build has no native library for %s. Use one that was built on Linux, on this kind of processor."
              .formatted(platform));
    }
    Path folder =
        Path.of(System.getProperty(FOLDER_PROPERTY, System.getProperty("java.io.tmpdir")));
    try {
      loadCopy(resource, folder);
    } catch (IOException | UnsatisfiedLinkError e) {
      throw new TransportException(
          Reason.NO_LIBRARY,
          "Cannot load the native library through the folder %s (%s). Start Java with -D%s=FOLDER, naming one that is writable and not mounted noexec."
              .formatted(folder, e, FOLDER_PROPERTY));
    }
    loaded = true;
  }

  /** Each copy has a name of its own, since the JVM lets only one class loader load a path. */
  private static void loadCopy(String resource, Path folder) throws IOException {
    Path copy = Files.createTempFile(folder, "librdmakafka_jni", ".so").toAbsolutePath();
    try {
      try (InputStream in = NativeLibrary.class.getResourceAsStream(resource);
          OutputStream out = Files.newOutputStream(copy)) {
        in.transferTo(out);
      }
      System.load(copy.toString());
    } finally {
      Files.delete(copy);
    }
  }
}
