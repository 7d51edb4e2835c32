package frugal.kit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.kit.results.Results;
import frugal.kit.results.Run;
import frugal.kit.results.Setup;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BenchmarkTest {
  @TempDir Path folder;

  private final List<String> taken = new ArrayList<>();
  private String failing = "";
  private String interrupted = "";

  private final class FakeCluster implements Testbed {
    @Override
    public Run measure(Pending run) throws IOException {
      String name = run.setup().name() + " " + run.round();
      if (name.equals(interrupted)) {
        throw new IOException("The client ended.");
      }
      if (name.equals(failing)) {
        throw new KitException("The output is wrong.");
      }
      taken.add(name);
      double seconds = name.startsWith("fifo:") ? 100 : 200;
      seconds *= name.contains("slow-start=0.7") || name.contains("sort-mb=32") ? 0.9 : 1;
      return Runs.run(run.trial(), run.setup(), run.round(), seconds, 90, 1.0);
    }
  }

  private Benchmark benchmark() throws IOException {
    taken.clear();
    var silent = new PrintWriter(new StringWriter());
    return new Benchmark(Catalog.shipped(), new Results(folder), name -> new FakeCluster(), silent);
  }

  private int take(int rounds, String... setups) throws IOException {
    var step = new Step();
    step.setups = List.of(setups);
    step.jobs = List.of("terasort");
    step.rounds = rounds;
    return benchmark().take(step.over(step));
  }

  private String search(String name) throws IOException {
    return new Search(benchmark(), new FakeCluster(), Runs.SORT).run(name);
  }

  @Test
  void setupsTakeTurnsAndAnInterruptedBenchmarkResumes() throws IOException {
    interrupted = "frugal 2";
    assertThrows(IOException.class, () -> take(3, "fair", "frugal"));
    assertEquals(List.of("fair 1", "frugal 1", "fair 2"), taken);
    interrupted = "";
    take(3, "fair", "frugal");
    assertEquals(List.of("frugal 2", "fair 3", "frugal 3"), taken);
  }

  @Test
  void failedRunIsCountedAndTriedAgainNextTime() throws IOException {
    failing = "fair 1";
    assertEquals(1, take(1, "fair", "frugal"));
    assertEquals(List.of("frugal 1"), taken);
    failing = "";
    assertEquals(0, take(1, "fair", "frugal"));
    assertEquals(List.of("fair 1"), taken);
  }

  @Test
  void discardedRunIsTakenAgain() throws IOException {
    take(1, "fair", "frugal");
    new Results(folder).discard(Runs.run("frugal", 1, 200, 90));
    take(1, "fair", "frugal");
    assertEquals(List.of("frugal 1"), taken);
  }

  @Test
  void bestStockMeansTheWinnerOfTheSearch() throws IOException {
    take(1, "best-stock");
    assertEquals(List.of("fair-tuned:without-slowest 1"), taken);
    search("best-stock");
    take(2, "best-stock");
    assertEquals(List.of("fifo:slow-start=0.7 2"), taken);
  }

  @Test
  void aSearchResumesAndPassesOverARunThatFails() throws IOException {
    failing = "capacity-tuned 1";
    interrupted = "fifo:slow-start=0.7 1";
    assertThrows(IOException.class, () -> search("best-stock"));
    interrupted = "";
    assertEquals("fifo:slow-start=0.7", search("best-stock"));
    assertEquals(List.of("fifo:slow-start=0.7 1"), taken);
  }

  @Test
  void handTunedStockStartsFromWhatTheHookChose() throws IOException {
    assertEquals(1, take(1, "hand-tuned-stock"), "the hook has not run");
    search("best-stock");
    assertEquals("fifo:slow-start=0.7:chosen", search("hand-tuned-stock"));
    assertEquals("tuned 1", taken.get(0));
    Run run =
        new Results(folder).run(Run.id(Runs.SORT, "fifo:slow-start=0.7:chosen:sort-mb=32", 1));
    assertEquals("yes", run.setup().job().get("chosen"));
    assertEquals("32", run.setup().job().get("mapreduce.task.io.sort.mb"));
  }

  @Test
  void everyShippedPlanNamesKnownSetups() throws IOException {
    for (var plan : Catalog.shipped().plans().entrySet()) {
      for (Step step : plan.getValue()) {
        assertTrue(benchmark().pending(new Step().over(step)).size() > 1, plan.getKey());
      }
    }
  }

  @Test
  void aKnobIsTurnedOnlyWithAValueThatSuitsIt() {
    assertEquals(
        "msjo,gate",
        Runs.setup("frugal:disable=msjo+gate").yarn().get("yarn.scheduler.frugal.disable"));
    assertEquals(
        "0.5",
        Runs.setup("fair:delay=2").yarnSite(4).get("yarn.scheduler.fair.locality.threshold.rack"));
    for (String wrong :
        List.of("fair:", "fair:dleay=1", "fair:delay", "fair:delay=soon", "fair:async=no")) {
      assertThrows(KitException.Usage.class, () -> Runs.setup(wrong), wrong);
    }
  }

  @Test
  void unknownSetupIsRefusedBeforeAnyRun() {
    var refusal = assertThrows(KitException.class, () -> take(1, "fair", "frugl"));
    assertTrue(refusal.getMessage().startsWith("There is no set-up 'frugl'. Choose from: "));
    assertEquals(List.of(), taken);
  }

  @Test
  void damagedRunIsNamed() throws IOException {
    Files.writeString(Files.createDirectory(folder.resolve("runs")).resolve("cut.json"), "{");
    assertTrue(
        assertThrows(KitException.class, () -> take(1, "fair")).getMessage().contains("cut.json"));
  }

  @Test
  void setupAddsToTheOneThatItIsLikeEvenInAFileSavedOnWindows() throws IOException {
    String yaml =
        """
        \uFEFFsetups:
          a: { scheduler: A, yarn: { x: 1.0, y: true } }
          b: { like: a, yarn: { y: false } }
        """;
    Catalog catalog = Catalog.parse(yaml.replace("\n", "\r\n"));
    List<Setup> setups = List.of(catalog.setup("a"), catalog.setup("b"));
    assertEquals(Map.of("x", "1.0", "y", "true"), setups.get(0).yarn());
    assertEquals(Map.of("x", "1.0", "y", "false"), setups.get(1).yarn());
    assertEquals("A", setups.get(1).scheduler());
  }
}
