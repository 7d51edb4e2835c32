package frugal.kit;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Starts the JVMs of one cluster or its clients, waits on them, and in the end kills them all. */
public class Processes implements Closeable {
  /** For JVMs that are short-lived, and share few cores. */
  public static final List<String> QUICK = List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

  private static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final Duration POLL = Duration.ofMillis(200);

  /** Something to wait for. An IOException, such as a refused connection, means "not yet". */
  public interface Condition {
    boolean holds() throws IOException;
  }

  private final Command java;
  private final Map<String, String> environment;
  private final Path logs;
  private final List<Child> children = new ArrayList<>();

  /** The children that should be running. The end of one fails any wait. */
  private final List<Child> daemons = new ArrayList<>();

  private volatile boolean closed;

  protected Processes(Command java, Map<String, String> environment, Path logs) {
    this.java = java;
    this.environment = environment;
    this.logs = logs;
  }

  /** JVMs with this one's class path and environment. */
  public static Processes likeThisOne(Path logs) throws IOException {
    var environment = new HashMap<>(System.getenv());
    environment.put("CLASSPATH", System.getProperty("java.class.path"));
    return new Processes(
        Command.of(System.getProperty("java.home") + "/bin/java"),
        environment,
        Files.createDirectories(logs.toAbsolutePath()));
  }

  /** What a program needs to find the cluster. */
  public Map<String, String> environment() {
    return environment;
  }

  /** The JVM option that adds an entry to Hadoop's class path. */
  public String classPathWith(Object entry) {
    return "--class-path=" + environment.get("CLASSPATH") + File.pathSeparator + entry;
  }

  /** The command that starts a JVM, up to its own options. */
  public Command java() {
    return java;
  }

  /** Starts a JVM with Hadoop and its settings on the class path. */
  public Child java(String name, List<String> options, String main, String... arguments)
      throws IOException {
    return start(name, java.with(options).with(main).with(arguments));
  }

  public synchronized Child start(String name, Command command) throws IOException {
    requireOpen();
    Path log = logs.resolve("%02d-%s.log".formatted(children.size() + 1, name));
    var child = new Child(name, log, command.words(), environment);
    children.add(child);
    return child;
  }

  /** Marks a child as one that must keep running. */
  public synchronized Child daemon(Child child) {
    daemons.add(child);
    return child;
  }

  /** Lets a daemon end without failing a wait. */
  public synchronized void dismiss(Child daemon) {
    daemons.remove(daemon);
  }

  /** Kills a daemon without warning. */
  public void kill(Child daemon) throws IOException {
    dismiss(daemon);
    daemon.kill();
  }

  /** Waits for a client to succeed. */
  public void finish(Child child) throws IOException {
    await(child, "finish", () -> !child.isAlive());
    requireOpen();
    child.requireSuccess();
  }

  /** Waits for a condition. If it never holds, the failure shows the log of {@code subject}. */
  public void await(Child subject, String goal, Condition condition) throws IOException {
    Optional<String> problem = problem(goal, condition, subject::isAlive);
    if (problem.isPresent()) {
      throw subject.failure(problem.get());
    }
  }

  public void await(String goal, Condition condition) throws IOException {
    Optional<String> problem = problem(goal, condition, () -> true);
    if (problem.isPresent()) {
      throw new KitException("The cluster " + problem.get() + ".");
    }
  }

  private Optional<String> problem(String goal, Condition condition, BooleanSupplier isAlive)
      throws IOException {
    for (var watch = new Stopwatch(); ; LockSupport.parkNanos(POLL.toNanos())) {
      boolean wasAlive = isAlive.getAsBoolean();
      String obstacle = "";
      try {
        if (condition.holds()) {
          return Optional.empty();
        }
      } catch (IOException e) {
        obstacle = " (" + e + ")";
      }
      requireDaemons();
      if (!wasAlive) {
        return Optional.of("ended before it could " + goal + obstacle);
      }
      if (watch.read().compareTo(PATIENCE) > 0) {
        return Optional.of("did not " + goal + " in " + PATIENCE.toMinutes() + " min" + obstacle);
      }
    }
  }

  public synchronized void requireDaemons() throws IOException {
    requireOpen();
    for (Child daemon : daemons) {
      if (!daemon.isAlive()) {
        throw daemon.failure("ended unexpectedly");
      }
    }
  }

  /** After Ctrl-C the main thread is still at work. It must start nothing and blame nobody. */
  protected void requireOpen() {
    if (closed) {
      throw new CancellationException("The cluster was stopped.");
    }
  }

  /** Called once, when every child is dead. */
  protected void cleanUp() throws IOException {}

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    try {
      for (Child child : children) {
        child.kill();
      }
      cleanUp();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
