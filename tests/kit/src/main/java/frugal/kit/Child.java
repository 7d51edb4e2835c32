package frugal.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A process that the kit started, and its log. It cannot outlive the kit. */
public final class Child {
  private static final int TAIL_LINES = 20;

  private final String name;
  private final Path log;
  private final Process process;

  public Child(String name, Path log, List<String> command, Map<String, String> environment)
      throws IOException {
    this.name = name;
    this.log = log;
    // In a session of its own it does not get the terminal's Ctrl-C. A NodeManager that did could
    // exit before its containers were found.
    var tether = Command.of("setsid", "bash", "-c", Resources.text("tether.sh"), name);
    var builder = new ProcessBuilder(tether.with(command).words());
    // These would point local daemons at the user's own Hadoop.
    builder.environment().keySet().removeIf(key -> key.matches("(HADOOP|YARN)_.*"));
    builder.environment().putAll(environment);
    builder.directory(log.getParent().toFile());
    process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Its output so far. */
  public List<String> log() throws IOException {
    return lines(log);
  }

  /** Writes a line to its standard input. */
  public void tell(String line) throws IOException {
    process.outputWriter(UTF_8).append(line).append('\n').flush();
  }

  /** Waits for it to end, and fails unless it succeeded. */
  public void requireSuccess() throws IOException {
    int status = awaitExit();
    if (status != 0) {
      throw failure("ended with status " + status);
    }
  }

  /** Says what went wrong with it, with the path and the end of its log. */
  public KitException failure(String problem) throws IOException {
    return new KitException("%s %s. %s".formatted(name, problem, tail(log)));
  }

  /** Kills it and its descendants without warning, and waits until they are gone. */
  public void kill() throws IOException {
    process.getOutputStream().close();
    awaitExit();
  }

  private int awaitExit() {
    // Asked of a process that has ended, onExit waits for whichever has its id now.
    return (process.isAlive() ? process.onExit().join() : process).exitValue();
  }

  /** Reads a log that may still be growing, and so may end in half a character. */
  public static List<String> lines(Path log) throws IOException {
    return new String(Files.readAllBytes(log), UTF_8).lines().toList();
  }

  /** A log's path and its end, without the stack traces that would push a message out of sight. */
  public static String tail(Path log) throws IOException {
    List<String> lines =
        lines(log).stream().filter(line -> !line.matches("\t(at |\\.\\.\\. ).*|\\s*")).toList();
    List<String> tail = lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size());
    return "The end of %s:%n%s".formatted(log, String.join("\n", tail).indent(2).stripTrailing());
  }
}
