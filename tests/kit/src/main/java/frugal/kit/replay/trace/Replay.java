package frugal.kit.replay.trace;

import frugal.kit.KitException;
import frugal.kit.Pending;
import frugal.kit.replay.Application;
import frugal.kit.replay.Cluster;
import frugal.kit.replay.Node;
import frugal.kit.results.Execution;
import frugal.kit.results.Records;
import frugal.kit.results.Run;
import frugal.kit.results.Setup;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;

/** A trace under one set-up. Times are in cluster seconds. */
public final class Replay implements Closeable {
  private static final Duration WARM_UP = Duration.ofSeconds(8);
  private static final Duration PATIENCE = Duration.ofHours(12);
  private static final int STEP_MB = 256;
  private static final String SLOW_START = "mapreduce.job.reduce.slowstart.completedmaps";
  private static final String FAIR_FILE = "yarn.scheduler.fair.allocation.file";

  private final Trace trace;
  private final Setup setup;
  private final double speedup;
  private final frugal.kit.replay.Setup manager;
  private final Cluster cluster;
  private final List<Node> kept;
  private final List<Application> submitted = new ArrayList<>();

  /** How late the harness has submitted its jobs in all, which shows if it kept up. */
  private double lag;

  /** Starts the cluster and the stream of jobs. */
  Replay(Trace trace, Setup setup, double speedup) throws IOException {
    this.trace = trace;
    this.setup = setup;
    this.speedup = speedup;
    manager = manager();
    cluster = new Cluster(manager);
    List<Trace.Board> boards = trace.nodes();
    IntStream.range(0, boards.size())
        .forEach(at -> cluster.add(boards.get(at).spec(at, setup.nodes())));
    cluster.await(
        "the nodes join", () -> cluster.scheduler().getNumClusterNodes() == boards.size());
    kept = setup.nodes().among(cluster.nodes(), it -> it.spec().speed());
    cluster.nodes().stream().filter(it -> !kept.contains(it)).forEach(Node::leave);
    cluster.await(
        "the slowest leave", () -> cluster.scheduler().getNumClusterNodes() == kept.size());
    double origin = cluster.now();
    cluster.at(origin, () -> submitNext(origin));
  }

  public static Run measure(Pending run, Path export, Path records) throws IOException {
    Trace trace = Trace.parse(Files.readString(export));
    int speedup = run.trial().number("speedup", 50);
    // Loading and compiling classes would take minutes of cluster time. Nothing learned is kept.
    try (var warmUp = new Replay(trace, run.setup(), speedup)) {
      double end = warmUp.cluster.now() + (double) WARM_UP.toSeconds() * speedup;
      warmUp.cluster.await("the warm-up ends", () -> warmUp.cluster.now() > end);
    }
    try (var replay = new Replay(trace, run.setup(), speedup)) {
      Run taken = replay.finish(run);
      replay.save(Records.emptied(records, run.id()));
      return taken;
    }
  }

  Run finish(Pending run) throws IOException {
    cluster.await(
        "every job ends",
        PATIENCE,
        () ->
            submitted.size() == trace.jobs().size()
                && submitted.stream().allMatch(Application::hasEnded));
    var jobs = new ArrayList<Execution.Job>();
    for (Application it : submitted) {
      if (it.status() != FinalApplicationStatus.SUCCEEDED) {
        throw new KitException(it.toString());
      }
      jobs.add(
          new Execution.Job(
              it.id().toString(), trace.jobs().get(jobs.size()).job().user(), it.seconds()));
    }
    List<Double> responses =
        submitted.stream().flatMap(it -> it.responses().stream()).sorted().toList();
    Map<String, Double> figures =
        trace.figures(jobs, responses.isEmpty() ? 0 : responses.get(responses.size() * 99 / 100));
    figures.put("Lag s", lag / jobs.size());
    var timed =
        new Execution(
            null,
            setup.scheduler(),
            figures.get("Makespan s"),
            jobs,
            List.of(),
            Map.of(),
            Map.of());
    return run.taken(figures, List.of(), timed, null);
  }

  /** Saves what a cluster would have recorded of the jobs, once they have ended. */
  void save(Records records) throws IOException {
    var recorder = new Recorder(records, setup.job().get(SLOW_START));
    for (int i = 0; i < submitted.size(); i++) {
      recorder.add(submitted.get(i), trace.jobs().get(i), queue(trace.jobs().get(i)));
    }
    recorder.finish(kept);
    Configuration settings = manager.chosen();
    if (settings.get(FAIR_FILE) != null) {
      Files.copy(Path.of(settings.get(FAIR_FILE)), records.conf("fair-scheduler.xml"));
      settings.unset(FAIR_FILE);
    }
    records.saveSettings(settings);
  }

  /** Each submission plans the next, which keeps jobs of the same moment in order. */
  private void submitNext(double origin) {
    Trace.Traced traced = trace.jobs().get(submitted.size());
    lag += cluster.now() - origin - traced.submittedMs() / 1000;
    var job = traced.toJob(cluster.nodes()).queue(queue(traced)).tags(traced.tags(speedup));
    String slowStart = setup.job().get(SLOW_START);
    submitted.add(
        cluster.submit(slowStart == null ? job : job.slowStart(Double.parseDouble(slowStart))));
    if (submitted.size() < trace.jobs().size()) {
      cluster.at(
          origin + trace.jobs().get(submitted.size()).submittedMs() / 1000,
          () -> submitNext(origin));
    }
  }

  private frugal.kit.replay.Setup manager() throws IOException {
    int largestMb = trace.nodes().stream().mapToInt(Trace.Board::memoryMb).max().orElse(0);
    var manager =
        new frugal.kit.replay.Setup(setup.scheduler())
            .speedup(speedup)
            .set("yarn.scheduler.minimum-allocation-mb", STEP_MB)
            .set("yarn.scheduler.maximum-allocation-mb", Math.max(largestMb, STEP_MB));
    setup.yarnSite(trace.nodes().size()).forEach(manager::set);
    return setup.fairPolicy() == null ? manager : manager.fairFile(allocations());
  }

  private Path allocations() throws IOException {
    String queues =
        trace.jobs().stream()
            .filter(it -> setup.queueByWeight())
            .map(
                it ->
                    "<queue name='%s'><weight>%s</weight></queue>"
                        .formatted(queue(it), it.weight()))
            .distinct()
            .collect(Collectors.joining());
    String policy = "<defaultQueueSchedulingPolicy>%s</defaultQueueSchedulingPolicy>";
    Path file = Files.createTempFile("fair-scheduler", ".xml");
    file.toFile().deleteOnExit();
    return Files.writeString(
        file, "<allocations>" + policy.formatted(setup.fairPolicy()) + queues + "</allocations>");
  }

  private String queue(Trace.Traced traced) {
    return setup.queueByWeight() ? ("w" + traced.weight()).replace('.', '_') : "default";
  }

  @Override
  public void close() {
    cluster.close();
  }
}
