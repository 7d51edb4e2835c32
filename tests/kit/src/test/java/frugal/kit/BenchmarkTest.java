package frugal.bench;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.bench.Step.Pending;
import frugal.bench.results.BenchException;
import frugal.bench.results.Json;
import frugal.bench.results.Results;
import frugal.bench.results.Run;
import frugal.bench.results.Setup;
import frugal.bench.results.Trial;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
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

  private final class FakeCluster implements Cluster {
    @Override
    public void prepare(Trial trial) {}

    @Override
    public Run measure(Pending run) throws IOException {
      String name = run.setup().name() + " " + run.round();
      if (name.equals(interrupted)) {
        throw new IOException("The client ended.");
      }
      if (name.equals(failing)) {
        throw new BenchException("The output is wrong.");
      }
      taken.add(name);
      return Runs.run(
          run.trial(), run.setup(), run.round(), name.startsWith("fifo ") ? 100 : 200, 90, 1.0);
    }

    @Override
    public void close() {}
  }

  private int take(int rounds, String... setups) throws IOException {
    taken.clear();
    var silent = new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8);
    return new Benchmark(Runs.CATALOG, new Results(folder), name -> new FakeCluster(), silent)
        .take(new Step(null, List.of(setups), List.of("terasort"), null, rounds));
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
  void bestNativeMeansTheWinnerOfTheSearch() throws IOException {
    take(1, "candidates");
    take(2, "best-native");
    assertEquals(List.of("fifo 2"), taken);
  }

  @Test
  void everyShippedPlanNamesKnownSetups() throws IOException {
    for (String plan : List.of("quick", "search", "full", "tuning", "tuning-shares", "unsized")) {
      for (Step step : Runs.CATALOG.plan(plan)) {
        assertTrue(step.pending(Runs.CATALOG, new Results(folder)).size() > 1, plan);
      }
    }
  }

  @Test
  void unknownSetupIsRefusedBeforeAnyRun() {
    var refusal = assertThrows(BenchException.class, () -> take(1, "fair", "frugl"));
    assertTrue(refusal.getMessage().startsWith("There is no set-up 'frugl'. Choose from: "));
    assertEquals(List.of(), taken);
  }

  @Test
  void damagedRunIsNamed() throws IOException {
    Files.writeString(Files.createDirectory(folder.resolve("runs")).resolve("cut.json"), "{");
    assertTrue(
        assertThrows(BenchException.class, () -> take(1, "fair"))
            .getMessage()
            .contains("cut.json"));
  }

  @Test
  void setupAddsToTheOneThatItIsLikeEvenInAFileSavedOnWindows() throws IOException {
    String yaml =
        """
        \uFEFFsetups:
          a: { scheduler: A, yarn: { x: 1.0, y: true } }
          b: { like: a, yarn: { y: false } }
        """;
    Path file = Files.writeString(folder.resolve("setups.yaml"), yaml.replace("\n", "\r\n"));
    List<Setup> setups = Catalog.read(file).select(List.of("a", "b"), Runs.SORT, List.of());
    assertEquals(Map.of("x", "1.0", "y", "true"), setups.get(0).yarn());
    assertEquals(Map.of("x", "1.0", "y", "false"), setups.get(1).yarn());
    assertEquals("A", setups.get(1).scheduler());
  }

  @Test
  void slowestWorkersAreLeftOutOnlyWhereSomeAreFaster() {
    var fast = new Machine("fast", "", 0.6, 0);
    var slow = new Machine("slow", "", 0.15, 0);
    assertEquals(List.of(fast), ComposeCluster.withoutSlowest(List.of(slow, fast, slow)));
    assertEquals(List.of(slow, slow), ComposeCluster.withoutSlowest(List.of(slow, slow)));
  }

  @Test
  void agentIsAwaitedUntilItReportsTheQuotaInForce() throws IOException {
    var workers = List.of(new Machine("worker1", "", 0.6, 0));
    String nodes = "[{\"name\": \"worker1:4321\", \"hardware\": %s}]";
    assertEquals(
        List.of(false, false, true),
        List.of(
            ComposeCluster.showsQuotas(Json.MAPPER.readTree(nodes.formatted("null")), workers),
            ComposeCluster.showsQuotas(
                Json.MAPPER.readTree(nodes.formatted("{\"cpu_quota\": 2}")), workers),
            ComposeCluster.showsQuotas(
                Json.MAPPER.readTree(nodes.formatted("{\"cpu_quota\": 0.6}")), workers)));
  }
}
