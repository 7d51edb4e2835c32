package frugal.kit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import frugal.kit.report.Report;
import frugal.kit.results.Json;
import frugal.kit.results.Results;
import frugal.kit.results.Run;
import frugal.kit.results.Setup;
import frugal.kit.results.Trial;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/** Takes the runs that a results folder lacks, saving each as it ends. */
record Benchmark(Catalog catalog, Results results, Testbeds testbeds, PrintWriter progress) {
  interface Testbeds {
    Testbed open(String cluster) throws IOException;
  }

  /** The runs that the results lack. Set-ups take turns, so a drift in speed falls on all. */
  List<Pending> pending(Step step) throws IOException {
    // A damaged file should stop the benchmark before its first run, not after it.
    results.runs();
    var pending = new LinkedHashSet<Pending>();
    for (int round = 1; round <= step.rounds; round++) {
      for (Trial trial : step.trials()) {
        for (String name : step.setups) {
          pending.add(
              new Pending(trial, catalog.setup(catalog.spell(name, trial, results)), round));
        }
      }
    }
    return pending.stream().filter(run -> !results.has(run.id())).toList();
  }

  /** Returns the number of runs that failed. One failure does not cost the rest of a long plan. */
  int take(Step step) throws IOException {
    List<Pending> pending = pending(step);
    if (pending.isEmpty()) {
      return 0;
    }
    progress.printf("%d runs to take on cluster %s.%n", pending.size(), step.cluster);
    int failures = 0;
    try (Testbed testbed = testbeds.open(step.cluster)) {
      pending.forEach(testbed::check);
      for (int i = 0; i < pending.size(); i++) {
        progress.printf("[%d/%d] ", i + 1, pending.size());
        failures += take(testbed, pending.get(i)).isPresent() ? 0 : 1;
      }
    }
    return failures;
  }

  /** The saved run, which is taken first if there is none. Empty if that fails. */
  Optional<Run> take(Testbed testbed, Pending pending) throws IOException {
    if (results.has(pending.id())) {
      return Optional.of(results.run(pending.id()));
    }
    progress.println(pending.id());
    try {
      Run run = testbed.measure(withChoices(pending));
      results.save(run);
      Report.write(results);
      progress.println("  " + Report.summary(run));
      return Optional.of(run);
    } catch (KitException e) {
      progress.println("  failed: " + e.getMessage());
      return Optional.empty();
    }
  }

  /** Gives a set-up that asks for them the settings that the job hook chose for the same trial. */
  private Pending withChoices(Pending run) throws IOException {
    if (run.setup().choicesOf() == null) {
      return run;
    }
    String id = Run.id(run.trial(), run.setup().choicesOf(), 1);
    if (!results.has(id)) {
      throw new KitException("It takes its job settings from %s, so run that first.".formatted(id));
    }
    var settings = new TreeMap<>(results.run(id).timed().choices());
    settings.putAll(run.setup().job());
    ObjectNode setup = Json.MAPPER.valueToTree(run.setup());
    setup.set("job", Json.MAPPER.valueToTree(settings));
    return new Pending(run.trial(), Json.MAPPER.treeToValue(setup, Setup.class), run.round());
  }
}
