package frugal.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The files that the kit works from. */
public final class Resources {
  /** The top of the checkout. */
  public static final Path PROJECT =
      Path.of(System.getProperty("frugal.project", "")).toAbsolutePath().normalize();

  public static final Path FRUGAL_JAR = PROJECT.resolve("dist/frugal-yarn.jar");

  private Resources() {}

  /** A file that is packed in this class's package, or below it. */
  public static String text(String name) throws IOException {
    try (InputStream in = Resources.class.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  /** A copy of such a file under the same name, for another program. It lasts as this JVM does. */
  public static Path file(String name) throws IOException {
    Path folder = Files.createTempDirectory("frugal-");
    folder.toFile().deleteOnExit();
    folder.resolve(name).toFile().deleteOnExit();
    return Files.writeString(folder.resolve(name), text(name));
  }
}
