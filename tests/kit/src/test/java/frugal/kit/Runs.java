package frugal.kit;

import frugal.kit.results.Execution;
import frugal.kit.results.Execution.Container;
import frugal.kit.results.Execution.Role;
import frugal.kit.results.Run;
import frugal.kit.results.Setup;
import frugal.kit.results.Trial;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/** Made-up runs of the shipped set-ups, on two workers with 1.5 cores between them. */
public final class Runs {
  static final Trial SORT = new Trial("five", "terasort", 1, Map.of());

  private Runs() {}

  public static Setup setup(String name) {
    try {
      return Catalog.shipped().setup(name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Run run(String setup, int round, double seconds, double cpuSeconds) {
    return run(SORT, setup(setup), round, seconds, cpuSeconds, 1.0);
  }

  static Run run(
      Trial trial, Setup setup, int round, double seconds, double cpuSeconds, double fastCores) {
    var containers =
        List.of(
            new Container("1", "fast", Role.AM, 0, 0, seconds, true),
            new Container("2", "fast", Role.MAP, 10, 10, 30, true),
            new Container("3", "fast", Role.REDUCE, 30, 50, 60, true),
            new Container("4", "fast", Role.MAP, 20, 20, 25, false));
    var jobs = List.of(new Execution.Job("application_1_1", "user", seconds));
    Map<String, String> choices =
        setup.usesFrugal() ? Map.of("mapreduce.task.io.sort.mb", "46", "chosen", "yes") : Map.of();
    String now = "2026-01-01T00:00:00Z";
    var timed = new Execution(now, setup.scheduler(), seconds, jobs, containers, Map.of(), choices);
    var workers =
        List.of(new Run.Usage("fast", fastCores, cpuSeconds), new Run.Usage("slow", 0.5, 0));
    String build = setup.usesFrugal() ? "build" + round : null;
    return new Run(trial, setup, round, now, build, timed.figures(), workers, timed, null);
  }
}
