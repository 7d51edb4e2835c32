package frugal.bench;

import frugal.bench.results.BenchException;
import frugal.bench.results.Execution;
import frugal.bench.results.Results;
import frugal.bench.results.Run;
import frugal.bench.results.Setup;
import frugal.bench.results.Trial;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Some set-ups and jobs, to be run for some rounds on one cluster. Null stands for the default. */
record Step(String cluster, List<String> setups, List<String> jobs, Double scale, Integer rounds) {
  private static final List<String> JOBS =
      List.of("terasort", "wordcount", "wordcount-remote", "spark", "spark-skewed");

  /** A run that is still to be taken. */
  record Pending(Trial trial, Setup setup, int round) {
    String id() {
      return Run.id(trial, setup.name(), round);
    }

    /** Whether {@code next} is to be warm, and this run would do as the one before it. */
    boolean warms(Pending next) {
      // A deadline is reckoned from a run that was not paced.
      boolean isYardstick = setup.deadline() == null && setup.job().equals(next.setup.job());
      return next.setup.warm()
          && trial.equals(next.trial)
          && setup.hasDaemonsAndHookOf(next.setup)
          && (next.setup.deadline() == null || isYardstick);
    }

    /**
     * Four reducers up to scale 1. Beyond it, they grow in number and in size alike.
     *
     * @param before the run that a deadline is reckoned from, or null
     */
    Map<String, String> jobSettings(Execution before) {
      var settings = new HashMap<String, String>();
      settings.put(
          "mapreduce.job.reduces", "" + Math.max(4, Math.round(4 * Math.sqrt(trial.scale()))));
      settings.putAll(setup.job());
      if (setup.deadline() != null && before != null) {
        long ms = Math.round(1000 * setup.deadline() * before.seconds());
        settings.put("mapreduce.job.tags", "frugal.deadline=" + ms + "ms");
      }
      return settings;
    }
  }

  private static final Step DEFAULTS =
      new Step(
          "five", List.of("worst-native", "best-native", "frugal"), JOBS.subList(0, 2), 1.0, 1);

  /** This step, with what it leaves open taken from another. */
  Step over(Step other) {
    return new Step(
        cluster != null ? cluster : other.cluster,
        setups != null ? setups : other.setups,
        jobs != null ? jobs : other.jobs,
        scale != null ? scale : other.scale,
        rounds != null ? rounds : other.rounds);
  }

  /** The runs that the results lack. Set-ups take turns, so a drift in speed falls on all. */
  List<Pending> pending(Catalog catalog, Results results) throws IOException {
    Step step = over(DEFAULTS);
    step.check();
    List<Run> saved = results.runs();
    var pending = new ArrayList<Pending>();
    for (int round = 1; round <= step.rounds; round++) {
      for (String job : step.jobs.stream().distinct().toList()) {
        var trial = new Trial(step.cluster, job, step.scale);
        for (Setup setup : catalog.select(step.setups, trial, saved)) {
          pending.add(new Pending(trial, setup, round));
        }
      }
    }
    pending.removeIf(run -> results.has(run.id()));
    return pending;
  }

  private void check() {
    for (String job : jobs) {
      if (!JOBS.contains(job)) {
        throw new BenchException(
            "There is no job '%s'. Choose from: %s.".formatted(job, String.join(", ", JOBS)));
      }
    }
    if (!Double.isFinite(scale) || scale < 0.001) {
      throw new BenchException("The scale must be at least 0.001, not " + scale + ".");
    }
    if (rounds < 1) {
      throw new BenchException("There must be at least one round, not " + rounds + ".");
    }
  }
}
