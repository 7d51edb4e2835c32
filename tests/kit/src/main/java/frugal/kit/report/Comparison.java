package frugal.kit.report;

import frugal.kit.KitException;
import frugal.kit.results.Run;
import frugal.kit.results.Series;
import frugal.kit.results.Standings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Two results folders side by side, such as one cluster before and after a change of scheduler. */
public final class Comparison {
  private Comparison() {}

  /** A row for each trial and set-up that both have. */
  public static String table(List<Run> before, List<Run> after) {
    var rows = new ArrayList<Map<String, Object>>();
    for (Standings earlier : Standings.of(before)) {
      for (Series old : earlier.series()) {
        Standings.of(earlier.trial(), after)
            .fastest(setup -> setup.name().equals(old.setup().name()))
            .ifPresent(now -> rows.add(row(old, now)));
      }
    }
    if (rows.isEmpty()) {
      throw new KitException("The two folders share no cluster, job, scale and set-up.");
    }
    return Text.table(rows);
  }

  private static Map<String, Object> row(Series before, Series after) {
    var row = new LinkedHashMap<String, Object>();
    row.put("Trial", before.typical().trial().id());
    row.put("Set-up", before.setup().name());
    row.put("Before", Text.cell(before.score()) + " under " + before.typical().scheduler());
    row.put("After", Text.cell(after.score()) + " under " + after.typical().scheduler());
    row.put("Speed-up", before.score().median() / after.score().median());
    boolean areApart =
        before.score().most() < after.score().least()
            || after.score().most() < before.score().least();
    boolean areFew = Math.min(before.runs().size(), after.runs().size()) < 3;
    row.put("Ranges", areFew ? "too few runs" : areApart ? "apart" : "overlap");
    return row;
  }
}
