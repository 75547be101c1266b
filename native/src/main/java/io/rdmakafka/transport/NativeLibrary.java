package io.rdmakafka.transport;

import io.rdmakafka.transport.TransportException.Reason;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Properties;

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
          "This build has no native library for %s, which is what this Java runs on. It was built for %s. Build it on Linux, either on this kind of processor or with a cross compiler for it, as docs/install.md describes."
              .formatted(platform, builtPlatforms()));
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

  private static String builtPlatforms() {
    Properties build = new Properties();
    try (InputStream in = NativeLibrary.class.getResourceAsStream("platforms.properties")) {
      if (in != null) {
        build.load(in);
      }
    } catch (IOException e) {
      return "platforms whose list cannot be read (" + e + ")";
    }
    return build.getProperty("native.platforms", "no platform");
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
