package frugal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads logs, which may still be growing. */
final class Logs {
  private static final int TAIL_LINES = 20;

  private Logs() {}

  static List<String> lines(Path log) throws IOException {
    // Files.readAllLines would reject a character that is only half written.
    return new String(Files.readAllBytes(log), UTF_8).lines().toList();
  }

  /** A log's path and its end, for a failure's message. */
  static String tail(Path log) throws IOException {
    // Hadoop's stack traces are long enough to push their own message out of sight.
    List<String> lines =
        lines(log).stream().filter(line -> !line.matches("\t(at |\\.\\.\\. ).*|\\s*")).toList();
    List<String> tail = lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size());
    return "The end of %s:%n%s".formatted(log, String.join("\n", tail).indent(2).stripTrailing());
  }
}
