package frugal.kit;

import static frugal.kit.Runs.SORT;
import static frugal.kit.Runs.run;
import static org.junit.jupiter.api.Assertions.assertEquals;

import frugal.kit.results.Json;
import frugal.kit.results.Run;
import frugal.kit.results.Series;
import frugal.kit.results.Setup;
import frugal.kit.results.Standings;
import frugal.kit.results.Trial;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class StandingsTest {
  @Test
  void medianIsTheMiddleRunOrTheMeanOfTheMiddleTwo() {
    Run slow = run("fair", 1, 400, 1);
    Run fast = run("fair", 2, 100, 1);
    assertEquals(130, new Series(List.of(slow, fast, run("fair", 3, 130, 1))).score().median());
    assertEquals(250, new Series(List.of(slow, fast)).score().median());
  }

  @Test
  void floorComesFromTheThriftiestRunOfTheSameTrialAndJobSettings() {
    Run frugal = run("frugal", 1, 120, 180);
    Setup tuned =
        Json.MAPPER.convertValue(
            Map.of("name", "tuned", "job-settings", List.of("tuned")), Setup.class);
    var runs =
        List.of(
            frugal,
            run("fair", 1, 200, 150),
            run(SORT, tuned, 1, 50, 30, 1.0),
            run(new Trial("five", "terasort", 0.5, Map.of()), frugal.setup(), 1, 60, 15, 1.0));
    assertEquals(100, Standings.of(SORT, runs).floor(frugal).orElseThrow());
  }

  @Test
  void bestStockIsTheSizedStockSetupWithTheLowestMedian() {
    var standings =
        Standings.of(
            SORT,
            List.of(
                run("fifo", 1, 90, 1),
                run("fifo", 2, 400, 1),
                run("fair", 1, 200, 1),
                run("default-stock", 1, 150, 1),
                run("fair:chosen", 1, 120, 1),
                run("frugal", 1, 100, 1)));
    assertEquals("fair", standings.bestStock().orElseThrow().setup().name());
    assertEquals(
        Optional.of(2.0),
        Standings.speedUp(standings.frugal().orElseThrow(), standings.bestStock()));
    assertEquals("fair:chosen", standings.handTunedStock().orElseThrow().setup().name());
  }

  @Test
  void slowedClusterHasItsOwnFloorAndNoSpeedUp() {
    Run slowed = run(SORT, Runs.setup("frugal-slowed"), 1, 250, 170, 0.25);
    var standings = Standings.of(SORT, List.of(slowed, run("fair", 1, 200, 150)));
    assertEquals(200, standings.floor(slowed).orElseThrow());
    assertEquals(
        Optional.empty(), Standings.speedUp(new Series(List.of(slowed)), standings.bestStock()));
  }
}
