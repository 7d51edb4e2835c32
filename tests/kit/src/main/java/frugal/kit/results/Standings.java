package frugal.bench.results;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.Predicate;

/** How the set-ups did in one trial, slowest first. */
public record Standings(Trial trial, List<Series> series) {
  /** One set-up's runs, fastest first. */
  public record Series(List<Run> runs) {
    public Series {
      runs = runs.stream().sorted(Comparator.comparingDouble(Run::seconds)).toList();
    }

    /** The median run, or the slower of the middle two. */
    public Run typical() {
      return runs.get(runs.size() / 2);
    }

    public Setup setup() {
      return typical().setup();
    }

    public double median() {
      return (runs.get((runs.size() - 1) / 2).seconds() + typical().seconds()) / 2;
    }

    public double fastest() {
      return runs.get(0).seconds();
    }

    public double slowest() {
      return runs.get(runs.size() - 1).seconds();
    }
  }

  public static List<Standings> of(List<Run> runs) {
    return group(runs, Run::trial).stream().map(same -> of(same.get(0).trial(), same)).toList();
  }

  /** The standings of those of the runs that belong to the trial. */
  public static Standings of(Trial trial, List<Run> runs) {
    List<Run> same = runs.stream().filter(run -> run.trial().equals(trial)).toList();
    return new Standings(
        trial,
        group(same, run -> run.setup().name()).stream()
            .map(Series::new)
            .sorted(Comparator.comparingDouble(Series::median).reversed())
            .toList());
  }

  private static Collection<List<Run>> group(List<Run> runs, Function<Run, ?> key) {
    return runs.stream().collect(groupingBy(key, LinkedHashMap::new, toList())).values();
  }

  /** The series with the lowest median among the set-ups wanted. */
  public Optional<Series> fastest(Predicate<Setup> wanted) {
    return series.stream()
        .filter(one -> wanted.test(one.setup()))
        .min(Comparator.comparingDouble(Series::median));
  }

  public Optional<Series> bestNative() {
    return fastest(Setup::candidate);
  }

  /** The fewest CPU-seconds of any run with the same job settings, over this run's CPU. */
  public OptionalDouble floor(Run run) {
    return series.stream()
        .flatMap(one -> one.runs().stream())
        .filter(other -> !other.workers().isEmpty())
        .filter(other -> other.setup().jobSettings().equals(run.setup().jobSettings()))
        .mapToDouble(other -> other.cpuSeconds() / run.cores())
        .min();
  }

  /** How many times as fast as best native a series is, if both had the same CPU on offer. */
  public Optional<Double> speedUp(Series one) {
    return bestNative()
        .filter(best -> Math.abs(best.typical().cores() - one.typical().cores()) < 1e-6)
        .map(best -> best.median() / one.median());
  }
}
