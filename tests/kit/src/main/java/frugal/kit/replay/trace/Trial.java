package frugal.replay.trace;

import frugal.replay.Application;
import frugal.replay.Cluster;
import frugal.replay.Node;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;

/** One workload under one scheduler. */
public final class Trial {
  /**
   * What came of it, in cluster seconds.
   *
   * @param meanLag how late the harness submitted a job on average, which shows if it kept up
   * @param slowTask the 99th percentile of the time from a task's ask to its end
   */
  record Result(List<Double> seconds, double makespan, double meanLag, double slowTask) {}

  private static final Duration WARM_UP = Duration.ofSeconds(8);
  private static final Duration PATIENCE = Duration.ofHours(12);

  private Trial() {}

  /** Takes the speed-up, then for each trial the workload, the scheduler and the result's file. */
  public static void main(String[] arguments) {
    try {
      double speedup = Double.parseDouble(arguments[0]);
      Set<String> warm = new HashSet<>();
      for (int at = 1; at < arguments.length; at += 3) {
        Workload workload = Workload.read(Path.of(arguments[at]));
        Scheduler scheduler = Scheduler.of(arguments[at + 1]);
        if (warm.add(scheduler.className())) {
          warmUp(workload, scheduler, speedup);
        }
        Result result = run(workload, scheduler, speedup);
        Workload.JSON.writeValue(Path.of(arguments[at + 2]).toFile(), result);
      }
      System.exit(0);
    } catch (IOException | RuntimeException | AssertionError e) {
      // The ResourceManager's threads would keep the JVM alive.
      Thread.currentThread().getThreadGroup().uncaughtException(Thread.currentThread(), e);
      System.exit(1);
    }
  }

  /** Loading and compiling classes would take minutes of cluster time. Nothing learned is kept. */
  private static void warmUp(Workload workload, Scheduler scheduler, double speedup)
      throws IOException {
    try (Cluster cluster = start(workload, scheduler, speedup)) {
      submit(cluster, workload, scheduler, speedup, new ArrayList<>());
      double end = cluster.now() + WARM_UP.toSeconds() * speedup;
      cluster.await("the warm-up ends", () -> cluster.now() > end);
    }
  }

  static Result run(Workload workload, Scheduler scheduler, double speedup) throws IOException {
    try (Cluster cluster = start(workload, scheduler, speedup)) {
      List<Submitted> jobs = new ArrayList<>();
      submit(cluster, workload, scheduler, speedup, jobs);
      cluster.await(
          "every job ends",
          PATIENCE,
          () ->
              jobs.size() == workload.jobs().size()
                  && jobs.stream().allMatch(it -> it.application.hasEnded()));
      for (Submitted it : jobs) {
        if (it.application.status() != FinalApplicationStatus.SUCCEEDED) {
          throw new IOException(it.application.toString());
        }
      }
      List<Double> responses =
          jobs.stream().flatMap(it -> it.application.responses().stream()).sorted().toList();
      return new Result(
          jobs.stream().map(Submitted::seconds).toList(),
          jobs.stream().mapToDouble(it -> it.due + it.seconds()).max().orElseThrow(),
          jobs.stream().mapToDouble(Submitted::lag).average().orElseThrow(),
          responses.isEmpty() ? 0 : responses.get(responses.size() * 99 / 100));
    }
  }

  private record Submitted(Application application, double due, double lag) {
    double seconds() {
      return application.seconds();
    }
  }

  private static Cluster start(Workload workload, Scheduler scheduler, double speedup)
      throws IOException {
    Cluster cluster = new Cluster(scheduler.setup(workload).speedup(speedup));
    for (int at = 0; at < workload.nodes().size(); at++) {
      cluster.add(workload.nodes().get(at).spec(at, scheduler));
    }
    int nodes = workload.nodes().size();
    cluster.await("the nodes join", () -> cluster.scheduler().getNumClusterNodes() == nodes);
    List<Node> out =
        cluster.nodes().stream()
            .filter(it -> scheduler.knobs().leavesOut(it.spec().speed()))
            .toList();
    out.forEach(Node::leave);
    cluster.await(
        "the slowest leave", () -> cluster.scheduler().getNumClusterNodes() == nodes - out.size());
    return cluster;
  }

  /** Each submission plans the next, which keeps jobs of the same moment in order. */
  private static void submit(
      Cluster cluster,
      Workload workload,
      Scheduler scheduler,
      double speedup,
      List<Submitted> into) {
    double origin = cluster.now();
    cluster.at(
        origin,
        new Runnable() {
          @Override
          public void run() {
            Workload.Traced traced = workload.jobs().get(into.size());
            double due = traced.submittedMs() / 1000;
            double lag = cluster.now() - origin - due;
            into.add(
                new Submitted(
                    cluster.submit(
                        scheduler.job(traced, cluster.nodes()).tags(traced.tags(speedup))),
                    due,
                    lag));
            if (into.size() < workload.jobs().size()) {
              cluster.at(origin + workload.jobs().get(into.size()).submittedMs() / 1000, this);
            }
          }
        });
  }
}
