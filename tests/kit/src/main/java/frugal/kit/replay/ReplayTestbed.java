package frugal.kit.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import frugal.kit.Command;
import frugal.kit.KitException;
import frugal.kit.Main;
import frugal.kit.Pending;
import frugal.kit.Processes;
import frugal.kit.Resources;
import frugal.kit.Testbed;
import frugal.kit.replay.throughput.Load;
import frugal.kit.replay.throughput.Throughput;
import frugal.kit.replay.trace.Replay;
import frugal.kit.results.Json;
import frugal.kit.results.Trial;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The replay harness. Each run is a new JVM, so that none warms up another. */
public record ReplayTestbed(Processes processes, Path logs, Path records) implements Testbed {
  /** The optimising compiler would take a core from the first minutes. */
  private static final List<String> TRACE_FLAGS =
      List.of("-Xms2g", "-Xmx2g", "-XX:+UseParallelGC", "-XX:TieredStopAtLevel=1");

  @Override
  public void check(Pending run) {
    if (run.setup().scheduler() == null
        || ClassLoader.getSystemResource(run.setup().schedulerFile()) == null) {
      throw new KitException.Usage(
          "No class " + run.setup().scheduler() + " is on the class path.");
    }
    if (Load.of(run.trial()).isEmpty() && !Files.isRegularFile(Path.of(run.trial().job()))) {
      throw new KitException.Usage(
          "'%s' is not rate, latency, growth, crowded or a trace's file."
              .formatted(run.trial().job()));
    }
  }

  @Override
  public frugal.kit.results.Run measure(Pending run) throws IOException {
    String stem = logs.resolve(run.id()).toAbsolutePath().toString();
    Json.MAPPER.writeValue(new File(stem + ".asked"), run);
    Optional<Load> load = Load.of(run.trial());
    var flags = new ArrayList<>(load.map(Load::jvmFlags).orElse(TRACE_FLAGS));
    if (run.trial().with().containsKey("profile")) {
      flags.add("-XX:StartFlightRecording=settings=profile,filename=" + stem + ".jfr");
    }
    if (load.isEmpty()) {
      export(run.trial(), Path.of(stem + ".jobs"));
    }
    processes
        .java(run.id(), flags, ReplayTestbed.class.getName(), stem, "" + records.toAbsolutePath())
        .requireSuccess();
    return Json.MAPPER.readValue(new File(stem + ".taken"), frugal.kit.results.Run.class);
  }

  /** Writes the nodes and jobs of a trace, unless the trace is such an export itself. */
  private static void export(Trial trial, Path into) throws IOException {
    try (InputStream in = Files.newInputStream(Path.of(trial.job()))) {
      if (new String(in.readNBytes(32), UTF_8).matches("(?s)\\{\\s*\"nodes\".*")) {
        Files.copy(Path.of(trial.job()), into);
        return;
      }
    }
    var options = new TreeMap<>(trial.with());
    options.keySet().removeAll(Set.of("speedup", "profile"));
    Command.of(Resources.PROJECT + "/dist/frugal", "simulate", trial.job(), "--export=" + into)
        .with(options.entrySet().stream().map(it -> "--" + it).toList())
        .output();
  }

  /** Takes the run whose files start with the first argument. The second is for its records. */
  public static void main(String[] arguments) throws Exception {
    Main.quietenHadoop();
    // The ResourceManager's threads would keep the JVM alive.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              thread.getThreadGroup().uncaughtException(thread, failure);
              System.exit(1);
            });
    Pending run = Json.MAPPER.readValue(new File(arguments[0] + ".asked"), Pending.class);
    Optional<Load> load = Load.of(run.trial());
    Json.MAPPER.writeValue(
        new File(arguments[0] + ".taken"),
        load.isPresent()
            ? Throughput.measure(run, load.get())
            : Replay.measure(run, Path.of(arguments[0] + ".jobs"), Path.of(arguments[1])));
    System.exit(0);
  }
}
