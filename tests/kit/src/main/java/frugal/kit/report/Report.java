package frugal.kit.report;

import frugal.kit.results.Execution.Job;
import frugal.kit.results.Json;
import frugal.kit.results.Results;
import frugal.kit.results.Run;
import frugal.kit.results.Series;
import frugal.kit.results.Standings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The table, the JSON and the pictures, all derived from a folder's runs. */
public final class Report {
  private Report() {}

  /** Writes every file of the report, and returns the table. */
  public static String write(Results results) throws IOException {
    try (var stale = Files.newDirectoryStream(results.folder(), "timeline-*.svg")) {
      for (Path picture : stale) {
        Files.delete(picture);
      }
    }
    List<Run> runs = results.runs();
    var json = new ArrayList<Object>();
    var text = new StringBuilder();
    for (Standings standings : Standings.of(runs)) {
      if (!pictured(standings).isEmpty()) {
        Path picture = results.folder().resolve("timeline-" + standings.trial().id() + ".svg");
        Files.writeString(picture, SvgTimeline.draw(pictured(standings), runs));
      }
      var rows = standings.series().stream().map(series -> row(standings, series)).toList();
      json.add(Map.of("trial", standings.trial(), "rows", rows));
      text.append("### " + standings.trial().title() + "\n\n" + Text.table(rows) + "\n");
    }
    text.append(overTraces(runs));
    runs.stream()
        .map(run -> "- " + run.setup().name().split(":", 2)[0] + ": " + run.setup().about() + "\n")
        .distinct()
        .sorted()
        .forEach(text::append);
    text.append(headline(runs));
    Json.MAPPER
        .writerWithDefaultPrettyPrinter()
        .writeValue(results.folder().resolve("results.json").toFile(), json);
    Files.writeString(results.folder().resolve("table.md"), text);
    return text.toString();
  }

  /** The README's table: a row for each set-up with Frugal, and a column for each trial. */
  private static String headline(List<Run> runs) {
    var rows = new LinkedHashMap<String, Map<String, Object>>();
    for (Standings standings : Standings.of(runs.stream().filter(Run::hasTimeline).toList())) {
      for (Series series : standings.series()) {
        Optional<Double> gain = Standings.speedUp(series, standings.bestStock());
        if (series.setup().usesFrugal() && gain.isPresent()) {
          rows.computeIfAbsent(
                  series.setup().name(), it -> new LinkedHashMap<>(Map.of("Set-up", it)))
              .put(standings.trial().id(), gain.get());
        }
      }
    }
    String table = Text.table(List.copyOf(rows.values()));
    return rows.isEmpty() ? "" : "\n### Times as fast as best stock\n\n" + table;
  }

  /** A run's figures on one line. */
  public static String summary(Run run) {
    return run.figures().entrySet().stream()
        .map(it -> it.getKey() + ": " + Text.cell(it.getValue()))
        .collect(Collectors.joining("; "));
  }

  /**
   * The median runs of best stock and of the fastest set-up with Frugal, if they have timelines.
   */
  public static List<Run> pictured(Standings standings) {
    var stock = standings.bestStock().or(() -> standings.fastest(setup -> !setup.usesFrugal()));
    return Stream.concat(stock.stream(), standings.fastest(setup -> setup.usesFrugal()).stream())
        .map(Series::typical)
        .filter(Run::hasTimeline)
        .toList();
  }

  /** A figure that cannot be had is left out. */
  private static Map<String, Object> row(Standings standings, Series series) {
    var row = new LinkedHashMap<String, Object>();
    Run typical = series.typical();
    String best = standings.bestStock().filter(series::equals).isPresent() ? " (best stock)" : "";
    boolean isByHand = standings.handTunedStock().filter(series::equals).isPresent();
    row.put("Set-up", series.setup().name() + (isByHand ? " (hand-tuned stock)" : best));
    row.put("Scheduler", distinct(series, Run::scheduler));
    row.put("Runs", series.runs().size());
    for (String name : typical.figures().keySet()) {
      row.put(name, series.spread(run -> run.figures().getOrDefault(name, Double.NaN)));
    }
    standings.floor(typical).ifPresent(floor -> row.put("Floor s", floor));
    standings
        .floor(typical)
        .ifPresent(floor -> row.put("x floor", series.score().median() / floor));
    Standings.speedUp(series, standings.bestStock())
        .ifPresent(it -> row.put("Over best stock", it));
    Standings.speedUp(series, standings.handTunedStock())
        .ifPresent(it -> row.put("Over hand-tuned", it));
    if (typical.timed() != null && typical.timed().jobs().size() > 1) {
      standings
          .frugal()
          .ifPresent(it -> row.putAll(worst(typical.timed().jobs(), it.typical().timed().jobs())));
    }
    row.put("Build", distinct(series, Run::build));
    return row;
  }

  private static String distinct(Series series, Function<Run, String> part) {
    List<String> all =
        series.runs().stream().map(part).filter(Objects::nonNull).distinct().toList();
    return (all.size() > 1 ? "mixed: " : "") + String.join(", ", all);
  }

  /**
   * The most by which one user's mean, and one job's time, was longer under Frugal, as a factor.
   */
  public static Map<String, Double> worst(List<Job> jobs, List<Job> underFrugal) {
    var byUser = Collectors.groupingBy(Job::user, Collectors.summingDouble(Job::seconds));
    Map<String, Double> here = jobs.stream().collect(byUser);
    Map<String, Double> there = underFrugal.stream().collect(byUser);
    var worst = new TreeMap<String, Double>();
    here.forEach(
        (user, sum) -> worst.merge("Worst user", there.getOrDefault(user, 0.0) / sum, Math::max));
    for (int i = 0; i < Math.min(jobs.size(), underFrugal.size()); i++) {
      worst.merge("Worst job", underFrugal.get(i).seconds() / jobs.get(i).seconds(), Math::max);
    }
    return worst;
  }

  /** The geometric mean of each time, for the set-ups that have run all of several traces. */
  private static String overTraces(List<Run> runs) {
    List<Run> replays =
        runs.stream().filter(run -> run.figures().containsKey("Makespan s")).toList();
    List<Standings> traces = Standings.of(replays);
    var rows = new ArrayList<Map<String, Object>>();
    for (String name : replays.stream().map(run -> run.setup().name()).distinct().toList()) {
      List<Series> each =
          traces.stream()
              .flatMap(it -> it.fastest(setup -> setup.name().equals(name)).stream())
              .toList();
      if (each.size() == traces.size() && each.size() > 1) {
        var row = new LinkedHashMap<String, Object>(Map.of("Set-up", name));
        for (String figure : List.of("Mean job s", "Weighted s", "Makespan s", "Task 99% s")) {
          var medians =
              each.stream().mapToDouble(it -> it.spread(run -> run.figures().get(figure)).median());
          row.put(figure, Math.exp(medians.map(Math::log).sum() / each.size()));
        }
        rows.add(row);
      }
    }
    return rows.isEmpty() ? "" : "### Geometric mean\n\n" + Text.table(rows) + "\n";
  }
}
