package frugal.cluster;

import static frugal.cluster.Comparison.TERASORT;
import static frugal.cluster.Comparison.WORDCOUNT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.cluster.Comparison.Round;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each job on real daemons: with the hook, with it again after that run, and without it. */
class SameOutputsTest {
  private static final String HOOK = "mapreduce.framework.name=frugal";

  private static Comparison comparison;
  private static Round untuned;
  private static Round cold;
  private static Round warm;

  @BeforeAll
  static void runEveryJob() throws IOException {
    comparison = Comparison.start();
    // First, while the nodes are rated by their facts alone and not by this machine's load.
    cold = comparison.run("/cold", HOOK);
    warm = comparison.run("/warm", HOOK);
    untuned = comparison.run("/untuned");
  }

  @AfterAll
  static void stopCluster() {
    if (comparison != null) {
      comparison.close();
    }
  }

  static Stream<String> jobs() {
    return Stream.concat(Stream.of(Trap.values()).map(Trap::name), Stream.of(TERASORT, WORDCOUNT));
  }

  @ParameterizedTest
  @MethodSource("jobs")
  void aJobWritesTheSameBytes(String job) throws IOException {
    Map<String, String> expected = comparison.output(untuned, job);
    assertTrue(expected.containsKey("_SUCCESS"), job + " failed untuned");
    assertFalse(expected.values().stream().allMatch(String::isEmpty), job + " wrote nothing");
    assertEquals("", untuned.changes(job));
    for (Round round : List.of(cold, warm)) {
      assertFalse(round.changes(job).isEmpty(), job + " was not tuned in " + round.folder());
      assertTrue(
          expected.equals(comparison.output(round, job)),
          "%s differs in %s after:%n%s".formatted(job, round.folder(), round.changes(job)));
    }
  }

  /** Or else their outputs would be the same for no merit of the hook's. */
  @Test
  void otherSplitsWereWantedAndRefused() {
    assertSays(cold, Trap.HEADER, "1 splits stay");
    assertSays(cold, Trap.TASK_NUMBERS, "4 splits stay");
    assertSays(cold, Trap.TOLERATED_FAILURE, "failures.maxpercent is set");
    assertSays(cold, Trap.WRITE_LIMIT, "write-limit.bytes is set");
  }

  @Test
  void theExamplesAndAJobThatOptsInGetTheirTunings() {
    assertSays(cold, Trap.OPTED_IN, "1 splits became");
    assertSays(cold, TERASORT, "4 splits became", "UseSerialGC", "input.buffer.percent is 0.5");
    assertSays(cold, WORDCOUNT, "am.resource.mb is", "UseSerialGC", "Tier4", "prefetch.mb is");
  }

  @Test
  void theWarmRoundKnowsWhatTheColdOneMeasured() {
    String shortSorts = "the combiner leaves little";
    assertFalse(cold.changes(WORDCOUNT).contains(shortSorts));
    assertSays(warm, WORDCOUNT, shortSorts);
  }

  @Test
  void onlyTheTunedJobThatSpeculatesIsTaggedToBorrow() throws IOException {
    List<String> borrowers =
        comparison
            .cluster()
            .ask("apps")
            .required("apps")
            .required("app")
            .valueStream()
            .filter(app -> app.get("applicationTags").asText().contains("frugal.borrow=yes"))
            .map(app -> app.get("name").asText())
            .toList();
    assertEquals(List.of("word count", "word count"), borrowers);
  }

  private static void assertSays(Round round, Object job, String... phrases) {
    String changes = round.changes(job);
    for (String phrase : phrases) {
      assertTrue(changes.contains(phrase), "%s lacks '%s':%n%s".formatted(job, phrase, changes));
    }
  }
}
