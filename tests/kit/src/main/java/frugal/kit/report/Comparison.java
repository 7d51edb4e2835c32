package frugal.bench.report;

import static frugal.bench.report.Text.format;

import frugal.bench.results.BenchException;
import frugal.bench.results.Run;
import frugal.bench.results.Standings;
import frugal.bench.results.Standings.Series;
import java.util.ArrayList;
import java.util.List;

/** Two results folders side by side, such as one cluster before and after a change of scheduler. */
public final class Comparison {
  private Comparison() {}

  /** A row for each trial and set-up that both have. */
  public static String table(List<Run> before, List<Run> after) {
    var rows = new ArrayList<List<String>>();
    rows.add(List.of("Trial", "Set-up", "Before", "After", "Speed-up", "Ranges"));
    for (Standings earlier : Standings.of(before)) {
      Standings later = Standings.of(earlier.trial(), after);
      for (Series old : earlier.series()) {
        later
            .fastest(setup -> setup.name().equals(old.setup().name()))
            .ifPresent(now -> rows.add(row(old, now)));
      }
    }
    if (rows.size() == 1) {
      throw new BenchException("The two folders share no cluster, job, scale and set-up.");
    }
    return Text.table(rows);
  }

  private static List<String> row(Series before, Series after) {
    return List.of(
        before.typical().trial().id(),
        before.setup().name(),
        cell(before),
        cell(after),
        format("%.2f", before.median() / after.median()),
        ranges(before, after));
  }

  private static String cell(Series series) {
    return format(
        "%.0f s (%.0f-%.0f, n=%d) %s",
        series.median(),
        series.fastest(),
        series.slowest(),
        series.runs().size(),
        Text.simpleName(series.typical().timed().scheduler()));
  }

  private static String ranges(Series one, Series other) {
    if (Math.min(one.runs().size(), other.runs().size()) < 3) {
      return "too few runs";
    }
    return one.slowest() < other.fastest() || other.slowest() < one.fastest() ? "apart" : "overlap";
  }
}
