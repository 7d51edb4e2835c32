package frugal.bench;

import frugal.bench.results.Execution;
import frugal.bench.results.Execution.Container;
import frugal.bench.results.Execution.Role;
import frugal.bench.results.Run;
import frugal.bench.results.Setup;
import frugal.bench.results.Trial;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Made-up runs of the shipped set-ups, on two workers with 1.5 cores between them. */
final class Runs {
  static final Trial SORT = new Trial("five", "terasort", 1);
  static final Catalog CATALOG = shipped();

  private Runs() {}

  private static Catalog shipped() {
    try {
      return Catalog.read(Path.of("../setups.yaml"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Setup setup(String name) {
    return CATALOG.select(List.of(name), SORT, List.of()).get(0);
  }

  static Run run(String setup, int round, double seconds, double cpuSeconds) {
    return run(SORT, setup(setup), round, seconds, cpuSeconds, 1.0);
  }

  static Run run(
      Trial trial, Setup setup, int round, double seconds, double cpuSeconds, double fastCores) {
    var containers =
        List.of(
            new Container("fast", Role.AM, 0, 0, seconds, true),
            new Container("fast", Role.MAP, 10, 10, 30, true),
            new Container("fast", Role.REDUCE, 30, 50, 60, true),
            new Container("fast", Role.MAP, 20, 20, 25, false));
    var timed =
        new Execution(
            "application_1_1",
            "2026-01-01T00:00:00Z",
            setup.scheduler(),
            seconds,
            containers,
            Map.of());
    var workers =
        List.of(new Run.Usage("fast", fastCores, cpuSeconds), new Run.Usage("slow", 0.5, 0));
    return new Run(
        trial,
        setup,
        round,
        setup.usesFrugal() ? "build" + round : null,
        workers,
        timed,
        null,
        null,
        null);
  }
}
