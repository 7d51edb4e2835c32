package frugal.bench;

import frugal.bench.Step.Pending;
import frugal.bench.report.Report;
import frugal.bench.results.BenchException;
import frugal.bench.results.Results;
import frugal.bench.results.Run;
import frugal.bench.results.Trial;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;

/** Takes the runs that a results folder lacks, saving each as it ends. */
record Benchmark(Catalog catalog, Results results, Clusters clusters, PrintStream progress) {
  interface Clusters {
    Cluster open(String name) throws IOException;
  }

  /** Returns the number of runs that failed. One failure does not cost the rest of a long plan. */
  int take(Step step) throws IOException {
    List<Pending> pending = step.pending(catalog, results);
    if (pending.isEmpty()) {
      return 0;
    }
    String name = pending.get(0).trial().cluster();
    progress.printf("%d runs to take on cluster %s.%n", pending.size(), name);
    int failures = 0;
    try (Cluster cluster = clusters.open(name)) {
      for (Trial trial : pending.stream().map(Pending::trial).distinct().toList()) {
        progress.printf("Preparing the input of %s.%n", trial.title());
        cluster.prepare(trial);
      }
      for (int i = 0; i < pending.size(); i++) {
        progress.printf("[%d/%d] %s%n", i + 1, pending.size(), pending.get(i).id());
        failures += take(cluster, pending.get(i)) ? 0 : 1;
      }
    }
    return failures;
  }

  private boolean take(Cluster cluster, Pending pending) throws IOException {
    long start = System.nanoTime();
    Run run;
    try {
      run = cluster.measure(pending);
    } catch (BenchException e) {
      progress.println("  failed: " + e.getMessage());
      return false;
    }
    results.save(run);
    Report.write(results);
    long spent = Duration.ofNanos(System.nanoTime() - start).toSeconds();
    String joules = run.joules() == null ? "" : " and %.0f J modelled".formatted(run.joules());
    progress.printf("  %.1f s%s, output valid (%d s in all)%n", run.seconds(), joules, spent);
    return true;
  }
}
