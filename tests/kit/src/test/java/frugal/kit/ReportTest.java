package frugal.kit;

import static frugal.kit.Runs.run;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.kit.report.Comparison;
import frugal.kit.report.Report;
import frugal.kit.report.SvgTimeline;
import frugal.kit.report.TextTimeline;
import frugal.kit.results.Json;
import frugal.kit.results.Results;
import frugal.kit.results.Run;
import frugal.kit.results.Setup;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.xml.sax.InputSource;

class ReportTest {
  @Test
  void tableJsonAndPictureTellTheSameStory(@TempDir Path folder) throws IOException {
    var results = new Results(folder);
    for (Run run :
        List.of(run("fair", 1, 180, 150), run("frugal", 1, 110, 160), run("frugal", 2, 130, 160))) {
      results.save(run);
    }
    String table = Report.write(results).replaceAll(" +", " ");
    assertTrue(
        table.contains("| fair (best stock) | FairScheduler | 1 | 180 | 100 | 1.8 | 1 | |"), table);
    assertTrue(
        table.contains("| 2 | 120 (110 to 130) | 100 | 1.2 | 1.5 | mixed: build1, build2 |"),
        table);
    assertTrue(table.matches("(?s).*as fast as best stock.*terasort-x1.*frugal . 1.5 .\n"), table);

    var json = Json.MAPPER.readTree(folder.resolve("results.json").toFile());
    assertEquals(1.2, json.at("/0/rows/1/x floor").asDouble());

    String picture = Files.readString(folder.resolve("timeline-five-terasort-x1.svg"));
    assertTrue(
        picture.matches("(?s).*FairScheduler: 180 s.*floor 100 s.*FrugalScheduler: 130 s.*"));
  }

  @Test
  void rowHasTheMedianAndRangeOfItsRuns(@TempDir Path folder) throws IOException {
    var results = new Results(folder);
    for (int figure : List.of(9000, 10, 20)) {
      results.save(run("fifo", figure, figure, 1));
    }
    assertTrue(Report.write(results).contains("| 20 (10 to 9,000) |"));
  }

  @Test
  void textTimelineReusesRowsAndShowsIdleWorkers() {
    List<String> lines =
        TextTimeline.draw(List.of(run("frugal", 1, 100, 80))).lines().skip(2).limit(4).toList();
    assertEquals(
        List.of(
            "fast |[" + "A".repeat(99) + "| 1.00 cores, 80% busy",
            "     |%10s[%s[%s%s%40s|"
                .formatted("", "m".repeat(19), "f".repeat(19), "R".repeat(10), ""),
            "     |%20s[xxxx%75s|".formatted("", ""),
            "slow |%100s| 0.50 cores, 0%% busy".formatted("")),
        lines);
  }

  @Test
  void descriptionStaysTextInThePicture() throws Exception {
    String about = "<b>R&D</b> at 100%";
    Setup setup =
        Json.MAPPER.convertValue(
            Map.of("name", "x", "scheduler", "X", "about", about), Setup.class);
    List<Run> runs = List.of(Runs.run(Runs.SORT, setup, 1, 100, 80, 1.0));
    var source = new InputSource(new StringReader(SvgTimeline.draw(runs, runs)));
    var picture = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(source);
    assertTrue(picture.getDocumentElement().getTextContent().contains(about));
  }

  @Test
  void comparisonSaysWhetherTheRangesOverlap() {
    assertTrue(Comparison.table(three(200), three(100)).matches("(?s).*\\| 1.91 +\\| apart .*"));
    assertTrue(Comparison.table(three(200), three(190)).contains("overlap"));
    assertTrue(Comparison.table(three(200), three(100).subList(0, 1)).contains("too few runs"));
    assertThrows(
        KitException.class, () -> Comparison.table(three(200), List.of(run("fair", 1, 90, 1))));
  }

  private static List<Run> three(double fastest) {
    return List.of(
        run("frugal", 1, fastest, 1),
        run("frugal", 2, fastest + 10, 1),
        run("frugal", 3, fastest + 20, 1));
  }
}
