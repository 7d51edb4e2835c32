package frugal.kit.replay.throughput;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import frugal.kit.Command;
import frugal.kit.Main;
import frugal.kit.replay.Setup;
import frugal.kit.results.Json;
import frugal.kit.results.Results;
import frugal.kit.results.Run;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ThroughputTest {
  @TempDir Path out;

  private final StringWriter text = new StringWriter();

  private int run(String job, String setups, String... more) {
    String small =
        "run --cluster=replay --with=nodes=10 --with=apps=2 --with=warm-up=0 --with=measure=3";
    var words =
        Command.of(small.split(" "))
            .with("--jobs=" + job, "--setups=" + setups, "--results=" + out)
            .with(more);
    PrintWriter writer = new PrintWriter(text, true);
    return Main.command()
        .setOut(writer)
        .setErr(writer)
        .execute(words.words().toArray(String[]::new));
  }

  @Test
  void smallRunWritesATableAndJson() throws IOException {
    assertEquals(0, run("rate", "fifo"), text::toString);
    assertTrue(text.toString().contains("| fifo "), text::toString);
    JsonNode report = Json.MAPPER.readTree(out.resolve("results.json").toFile());
    assertEquals(10, report.at("/0/trial/with/nodes").asInt());
    assertEquals(Setup.FIFO, new Results(out).runs().get(0).setup().scheduler());
    assertTrue(report.at("/0/rows/0/Containers a second/median").asLong() > 0);
  }

  @Test
  void schedulerThatWaitsForHeartbeatsMeetsNoAskInItsCall() throws IOException {
    assertEquals(0, run("latency", "fifo"), text::toString);
    Run run = new Results(out).runs().get(0);
    assertTrue(run.figures().get("Asks") >= 4);
    assertEquals(0, run.figures().get("Met in the call"));
  }

  @Test
  void crowdKeepsApplicationsPendingAndSurvivesARestart() throws IOException {
    assertEquals(
        0, run("crowded", "capacity,fair", "--with=queues=2", "--with=pending=6"), text::toString);
    assertEquals(2, new Results(out).runs().size());
    for (Run run : new Results(out).runs()) {
      assertTrue(run.figures().get("Containers a second") > 0, text::toString);
      // One for each queue, the job of large maps and the gang.
      assertTrue(run.figures().get("Masters") <= 4, text::toString);
      assertTrue(run.figures().containsKey("Restart s"), text::toString);
    }
  }

  @Test
  void unknownSchedulerIsNamedBeforeAnyTrial() {
    assertEquals(2, run("rate", "fifo,fifo:class=no.such.Scheduler"));
    assertTrue(text.toString().contains("No class no.such.Scheduler"), text::toString);
    assertFalse(Files.exists(out.resolve("runs")));
  }
}
