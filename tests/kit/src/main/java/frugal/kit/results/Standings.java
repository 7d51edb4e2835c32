package frugal.kit.results;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** How the set-ups did in one trial, worst first. */
public record Standings(Trial trial, List<Series> series) {
  private static final Comparator<Series> BY_SCORE =
      Comparator.comparing(it -> it.score().median());

  public static List<Standings> of(List<Run> runs) {
    return group(runs, Run::trial).stream().map(same -> of(same.get(0).trial(), same)).toList();
  }

  /** The standings of those of the runs that belong to the trial. */
  public static Standings of(Trial trial, List<Run> runs) {
    List<Run> same = runs.stream().filter(run -> run.trial().equals(trial)).toList();
    Stream<Series> series = group(same, run -> run.setup().name()).stream().map(Series::new);
    return new Standings(trial, series.sorted(BY_SCORE.reversed()).toList());
  }

  private static Collection<List<Run>> group(List<Run> runs, Function<Run, ?> key) {
    return runs.stream().collect(groupingBy(key, LinkedHashMap::new, toList())).values();
  }

  /** The series with the lowest median among the set-ups wanted. */
  public Optional<Series> fastest(Predicate<Setup> wanted) {
    return series.stream().filter(one -> wanted.test(one.setup())).min(BY_SCORE);
  }

  /** The fastest stock scheduler that had its nodes sized one by one, and the job as submitted. */
  public Optional<Series> bestStock() {
    return fastest(it -> isSizedStock(it) && it.jobSettings().isEmpty());
  }

  /** The fastest of those that had the job's settings changed. */
  public Optional<Series> handTunedStock() {
    return fastest(it -> isSizedStock(it) && !it.jobSettings().isEmpty());
  }

  private static boolean isSizedStock(Setup setup) {
    return setup.scheduler() != null && !setup.usesFrugal() && setup.nodes().offerMb() == 0;
  }

  /** The set-up {@code frugal}, or else the fastest with Frugal. */
  public Optional<Series> frugal() {
    return fastest(it -> it.name().equals("frugal")).or(() -> fastest(Setup::usesFrugal));
  }

  /** The fewest CPU-seconds of any run with the same job settings, over this run's CPU. */
  public Optional<Double> floor(Run run) {
    return series.stream()
        .flatMap(one -> one.runs().stream())
        .filter(other -> !other.workers().isEmpty())
        .filter(other -> other.setup().jobSettings().equals(run.setup().jobSettings()))
        .map(other -> other.cpuSeconds() / run.cores())
        .min(Double::compare);
  }

  /** How many times as fast as a baseline a series is, if both had the same CPU and links. */
  public static Optional<Double> speedUp(Series one, Optional<Series> baseline) {
    return baseline
        .filter(other -> Math.abs(other.typical().cores() - one.typical().cores()) < 1e-6)
        .filter(other -> other.setup().nodes().linkMbit() == one.setup().nodes().linkMbit())
        .map(other -> other.score().median() / one.score().median());
  }
}
