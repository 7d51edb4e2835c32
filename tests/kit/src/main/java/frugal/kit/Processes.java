package frugal.cluster;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The JVMs of one installation: it starts them, waits on them, and in the end kills them all. */
abstract class Processes implements Closeable {
  private static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final Duration POLL = Duration.ofMillis(200);

  final Setup setup;
  final Installation files;
  private final List<Child> children = new ArrayList<>();

  /** The children that should be running. The end of one fails any wait. */
  private final List<Child> daemons = new ArrayList<>();

  private volatile boolean closed;

  /** Something to wait for. An IOException, such as a refused connection, means "not yet". */
  interface Condition {
    boolean holds() throws IOException;
  }

  Processes(Setup setup) throws IOException {
    this.setup = setup;
    files = new Installation(setup);
  }

  synchronized void install() throws IOException {
    requireOpen();
    files.install();
  }

  Installation files() {
    return files;
  }

  /** Kills a daemon without warning. */
  void kill(Child daemon) {
    dismiss(daemon);
    daemon.kill();
  }

  /** Lets a daemon end without failing a wait. */
  synchronized void dismiss(Child daemon) {
    daemons.remove(daemon);
  }

  /** Waits for a client to succeed. */
  void finish(Child child) throws IOException {
    await(child, "finish", () -> !child.isAlive());
    requireOpen();
    child.requireSuccess();
  }

  /** Waits for a condition. If it never holds, the failure shows the log of {@code subject}. */
  void await(Child subject, String goal, Condition condition) throws IOException {
    var watch = new Stopwatch();
    while (true) {
      boolean wasAlive = subject.isAlive();
      String obstacle = "";
      try {
        if (condition.holds()) {
          return;
        }
      } catch (IOException e) {
        obstacle = " (" + e + ")";
      }
      requireDaemons();
      if (!wasAlive) {
        throw subject.failure("ended before it could " + goal + obstacle);
      }
      if (watch.read().compareTo(PATIENCE) > 0) {
        throw subject.failure(
            "did not %s within %d minutes%s".formatted(goal, PATIENCE.toMinutes(), obstacle));
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  synchronized void requireDaemons() throws IOException {
    requireOpen();
    for (Child daemon : daemons) {
      if (!daemon.isAlive()) {
        throw daemon.failure("ended unexpectedly");
      }
    }
  }

  /** After Ctrl-C the main thread is still at work. It must start nothing and blame nobody. */
  private void requireOpen() {
    if (closed) {
      throw new CancellationException("The cluster was stopped.");
    }
  }

  /** Starts a JVM that must keep running. */
  synchronized Child daemon(String name, List<String> options, String main, String... arguments)
      throws IOException {
    Child daemon = java(name, options, main, arguments);
    daemons.add(daemon);
    return daemon;
  }

  /** Starts a JVM with Hadoop and its settings on the class path. */
  synchronized Child java(String name, List<String> options, String main, String... arguments)
      throws IOException {
    requireOpen();
    var command = new ArrayList<String>();
    command.add(files.path("hadoop/jdk/bin/java").toString());
    command.add("-Xmx256m");
    command.add("-Djava.io.tmpdir=" + files.path("data/tmp"));
    command.addAll(files.javaOptions());
    command.addAll(options);
    command.add(main);
    command.addAll(List.of(arguments));
    Path log = files.logs().resolve("%02d-%s.log".formatted(children.size() + 1, name));
    var child = new Child(name, log, command, environment());
    children.add(child);
    return child;
  }

  /** What a program needs to find this cluster. */
  Map<String, String> environment() {
    var environment = new HashMap<>(setup.environment);
    environment.put("JAVA_HOME", files.path("hadoop/jdk").toString());
    environment.put("HADOOP_HOME", files.path("hadoop").toString());
    environment.put("HADOOP_CONF_DIR", files.path("conf").toString());
    environment.put("CLASSPATH", classPath());
    return environment;
  }

  /** The JVM option that adds an entry to Hadoop's class path. */
  String classPathWith(Path entry) {
    return "--class-path=" + classPath() + File.pathSeparator + entry;
  }

  private String classPath() {
    return Stream.of("conf", "hadoop/pages", "hadoop/lib/*")
        .map(entry -> files.path(entry).toString())
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** Kills everything, containers included, and deletes the data. The logs stay. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    children.forEach(Child::kill);
    try (files) {
      Containers.killOrphans(files.path("data/nodes"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
