package frugal.kit;

import frugal.kit.results.Run;
import frugal.kit.results.Trial;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Finds the fastest set-up of a kind, such as best stock. From each starting point it turns one
 * knob after another, and keeps what helps. It takes only the runs that are not saved, so the same
 * command resumes it.
 */
record Search(Benchmark benchmark, Testbed testbed, Trial trial) {
  /** Saves the winner, for which the search's name then stands, and returns it. */
  String run(String name) throws IOException {
    var runs = new ArrayList<Run>();
    for (var start : KitException.find("search", name, benchmark.catalog().searches()).entrySet()) {
      descend(start.getKey(), start.getValue()).ifPresent(runs::add);
    }
    Run winner = fastest(runs).orElseThrow(() -> new KitException("Every run of it failed."));
    benchmark.results().saveWinner(trial, name, winner.setup().name());
    return winner.setup().name();
  }

  private Optional<Run> descend(String start, List<List<String>> knobs) throws IOException {
    var runs = new ArrayList<Run>();
    take(start).ifPresent(runs::add);
    for (List<String> choices : knobs) {
      String best = fastest(runs).map(run -> run.setup().name()).orElse(start);
      for (String choice : choices) {
        take(best + ":" + choice).ifPresent(runs::add);
      }
    }
    return fastest(runs);
  }

  private Optional<Run> take(String name) throws IOException {
    Catalog catalog = benchmark.catalog();
    var run = new Pending(trial, catalog.setup(catalog.spell(name, trial, benchmark.results())), 1);
    testbed.check(run);
    if (run.setup().choicesOf() != null) {
      take(run.setup().choicesOf());
    }
    return benchmark.take(testbed, run);
  }

  private static Optional<Run> fastest(List<Run> runs) {
    return runs.stream().min(Comparator.comparingDouble(Run::score));
  }
}
