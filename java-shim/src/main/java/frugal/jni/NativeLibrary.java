package frugal.jni;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;

/** Finds {@code libfrugal.so} on the library path, or else inside this jar. */
public final class NativeLibrary {
  private static final String FILE = "libfrugal.so";
  private static final String PACKED = "native/linux-" + System.getProperty("os.arch") + "/" + FILE;

  /** Where the library was found; null until it is. A process loads it once. */
  private static String origin;

  private NativeLibrary() {}

  /** Loads the library and checks that it is this jar's, or throws with what to do about it. */
  public static synchronized void load() {
    if (origin == null) {
      origin = find();
    }
    String found;
    try {
      found = "version " + Native.version();
    } catch (UnsatisfiedLinkError e) {
      found = "not Frugal's library";
    }
    if (!found.equals("version " + Wire.VERSION)) {
      throw new YarnRuntimeException(
          String.format(
              "frugal-yarn.jar is version %s, but the %s %s is %s. Install the jar and the library"
                  + " from one build, remove any other copy of %s, and start again.",
              Wire.VERSION, FILE, origin, found, FILE));
    }
  }

  private static String find() {
    try {
      System.loadLibrary("frugal");
      return "on java.library.path (" + System.getProperty("java.library.path") + ")";
    } catch (UnsatisfiedLinkError onPath) {
      try {
        loadPacked();
        return "inside the jar";
      } catch (IOException | UnsatisfiedLinkError inJar) {
        throw new YarnRuntimeException(
            String.format(
                "Frugal cannot load %s. Build it on this kind of machine with `make dist`, and copy"
                    + " dist/%s into a folder on java.library.path, such as Hadoop's lib/native."
                    + " On that path: %s. Inside the jar: %s.",
                FILE, FILE, onPath.getMessage(), inJar.getMessage()),
            inJar);
      }
    }
  }

  private static void loadPacked() throws IOException {
    try (InputStream packed = NativeLibrary.class.getResourceAsStream("/" + PACKED)) {
      if (packed == null) {
        throw new FileNotFoundException("there is no " + PACKED);
      }
      // Only this user can enter the folder, so nobody can swap the file before it is loaded.
      Path folder = Files.createTempDirectory("frugal").toAbsolutePath();
      Path copy = folder.resolve(FILE);
      try {
        Files.copy(packed, copy);
        System.load(copy.toString());
      } finally {
        Files.deleteIfExists(copy);
        Files.delete(folder);
      }
    }
  }
}
