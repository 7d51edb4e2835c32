package frugal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** The files that the launcher works from. */
final class Resources {
  /** The top of the checkout. */
  static final Path PROJECT =
      Path.of(System.getProperty("frugal.project", "")).toAbsolutePath().normalize();

  private Resources() {}

  /** A file that is packed beside this class. */
  static String text(String name) throws IOException {
    try (InputStream in = Resources.class.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
