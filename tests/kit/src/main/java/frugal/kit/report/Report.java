package frugal.bench.report;

import static frugal.bench.report.Text.format;

import frugal.bench.results.Json;
import frugal.bench.results.Prefetched;
import frugal.bench.results.Results;
import frugal.bench.results.Run;
import frugal.bench.results.Setup;
import frugal.bench.results.Standings;
import frugal.bench.results.Standings.Series;
import frugal.bench.results.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The table, the JSON and the pictures, all derived from a folder's runs. */
public final class Report {
  private static final List<String> HEADING =
      List.of(
          "Set-up",
          "Scheduler",
          "Runs",
          "Median s",
          "Range s",
          "Floor s",
          "x floor",
          "Speed-up",
          "Modelled J",
          "At hand",
          "In vain MB",
          "Build");

  /** A line of the table. A figure that cannot be had is null. */
  record Row(
      Trial trial,
      String setup,
      boolean bestNative,
      List<String> schedulers,
      List<Double> seconds,
      double medianSeconds,
      Double floorSeconds,
      Double timesFloor,
      Double speedUpOverBestNative,
      Double modelledJoules,
      Prefetched prefetched,
      List<String> builds) {}

  private Report() {}

  /** Writes every file of the report, and returns the table. */
  public static String write(Results results) throws IOException {
    List<Standings> all = Standings.of(results.runs());
    try (var stale = Files.newDirectoryStream(results.folder(), "timeline-*.svg")) {
      for (var picture : stale) {
        Files.delete(picture);
      }
    }
    for (Standings standings : all) {
      Files.writeString(
          results.folder().resolve("timeline-" + standings.trial().id() + ".svg"),
          SvgTimeline.draw(pictured(standings), results.runs()));
    }
    List<Row> rows = all.stream().flatMap(standings -> rows(standings).stream()).toList();
    Json.MAPPER
        .writerWithDefaultPrettyPrinter()
        .writeValue(results.folder().resolve("results.json").toFile(), rows);
    String table = table(all);
    Files.writeString(results.folder().resolve("table.md"), table);
    return table;
  }

  /** The median runs of the fastest stock set-up and of Frugal. */
  private static List<Run> pictured(Standings standings) {
    var stock = standings.fastest(setup -> !setup.usesFrugal());
    var frugal =
        standings
            .fastest(setup -> setup.name().equals("frugal"))
            .or(() -> standings.fastest(Setup::usesFrugal));
    return Stream.concat(stock.stream(), frugal.stream()).map(Series::typical).toList();
  }

  private static List<Row> rows(Standings standings) {
    return standings.series().stream().map(series -> row(standings, series)).toList();
  }

  private static Row row(Standings standings, Series series) {
    OptionalDouble floor = standings.floor(series.typical());
    List<Run> runs = series.runs();
    return new Row(
        standings.trial(),
        series.setup().name(),
        standings.bestNative().filter(series::equals).isPresent(),
        runs.stream().map(run -> run.timed().scheduler()).distinct().toList(),
        runs.stream().map(Run::seconds).toList(),
        series.median(),
        floor.isPresent() ? floor.getAsDouble() : null,
        floor.isPresent() ? series.median() / floor.getAsDouble() : null,
        standings.speedUp(series).orElse(null),
        series.typical().joules(),
        series.typical().prefetched(),
        runs.stream().map(Run::build).filter(Objects::nonNull).distinct().toList());
  }

  private static String table(List<Standings> all) {
    var text = new StringBuilder();
    var legend = new TreeMap<String, String>();
    for (Standings standings : all) {
      var lines = new ArrayList<>(List.of(HEADING));
      rows(standings).forEach(row -> lines.add(cells(row)));
      text.append("### ").append(standings.trial().title()).append("\n\n");
      text.append(Text.table(lines)).append('\n');
      standings.series().forEach(one -> legend.put(one.setup().name(), one.setup().about()));
    }
    text.append("Speed-up is best native's median over the set-up's.\n\n");
    legend.forEach((name, about) -> text.append(format("- %s: %s\n", name, about)));
    return text.toString();
  }

  private static List<String> cells(Row row) {
    List<Double> seconds = row.seconds();
    return List.of(
        row.setup() + (row.bestNative() ? " (best native)" : ""),
        String.join(", ", row.schedulers().stream().map(Text::simpleName).toList()),
        String.valueOf(seconds.size()),
        figure(row.medianSeconds(), 0),
        seconds.size() == 1
            ? ""
            : format("%.0f-%.0f", seconds.get(0), seconds.get(seconds.size() - 1)),
        figure(row.floorSeconds(), 0),
        figure(row.timesFloor(), 2),
        figure(row.speedUpOverBestNative(), 2),
        figure(row.modelledJoules(), 0),
        row.prefetched() == null ? "" : format("%.1f%%", 100 * row.prefetched().atHand()),
        row.prefetched() == null ? "" : figure(row.prefetched().inVain() / 0x1p20, 1),
        (row.builds().size() > 1 ? "mixed: " : "") + String.join(", ", row.builds()));
  }

  private static String figure(Double value, int decimals) {
    return value == null ? "" : format("%." + decimals + "f", value);
  }
}
