package frugal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A process that the launcher started, and its log. It cannot outlive the launcher. */
final class Child {
  private final String name;
  private final Path log;
  private final Process process;

  Child(String name, Path log, List<String> command, Map<String, String> environment)
      throws IOException {
    this.name = name;
    this.log = log;
    // In a session of its own it does not get the terminal's Ctrl-C. A NodeManager that did could
    // exit before its containers were found.
    var tethered =
        new ArrayList<>(List.of("setsid", "bash", "-c", Resources.text("tether.sh"), name));
    tethered.addAll(command);
    var builder = new ProcessBuilder(tethered);
    // These would point the daemons at the user's own Hadoop.
    builder.environment().keySet().removeIf(key -> key.matches("(HADOOP|YARN)_.*"));
    builder.environment().putAll(environment);
    builder.directory(log.getParent().toFile());
    process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  ProcessHandle handle() {
    return process.toHandle();
  }

  boolean isAlive() {
    return process.isAlive();
  }

  /** Its output so far. */
  List<String> log() throws IOException {
    return Logs.lines(log);
  }

  /** Writes a line to its standard input. */
  void tell(String line) throws IOException {
    process.getOutputStream().write((line + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
  }

  /** Waits for it to end, and fails unless it succeeded. */
  void requireSuccess() throws IOException {
    int status = awaitExit();
    if (status != 0) {
      throw failure("ended with status " + status);
    }
  }

  /** Says what went wrong with it, with the path and the end of its log. */
  ClusterException failure(String problem) throws IOException {
    return new ClusterException("%s %s. %s".formatted(name, problem, Logs.tail(log)));
  }

  /** Kills it and its descendants without warning, and waits until they are gone. */
  void kill() {
    try {
      process.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    awaitExit();
  }

  private int awaitExit() {
    // Asked of a process that has ended, onExit waits for whichever has its id now.
    return (process.isAlive() ? process.onExit().join() : process).exitValue();
  }
}
