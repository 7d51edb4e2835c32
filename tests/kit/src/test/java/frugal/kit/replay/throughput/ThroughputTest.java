package frugal.replay.throughput;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import frugal.replay.Setup;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ThroughputTest {
  private final StringWriter text = new StringWriter();

  private int run(String... arguments) {
    PrintWriter writer = new PrintWriter(text, true);
    return Throughput.command().setOut(writer).setErr(writer).execute(arguments);
  }

  @Test
  void smallRunWritesATableAndJson(@TempDir Path out) throws IOException {
    int exit =
        run(
            "--nodes=10",
            "--apps=2",
            "--runs=1",
            "--warm-up=0",
            "--measure=3",
            "--out=" + out,
            "fifo");

    assertEquals(0, exit, text::toString);
    assertTrue(text.toString().contains("| fifo "), text::toString);
    JsonNode report = new ObjectMapper().readTree(out.resolve("throughput.json").toFile());
    assertEquals(10, report.at("/load/nodes").asInt());
    assertEquals(Setup.FIFO, report.at("/schedulers/0/setup/scheduler").asText());
    assertTrue(report.at("/schedulers/0/runs/0/Containers a second").asLong() > 0);
  }

  @Test
  void schedulerThatWaitsForHeartbeatsMeetsNoAskInItsCall(@TempDir Path out) throws IOException {
    String small = "--of=latency --nodes=10 --apps=2 --runs=1 --warm-up=0 --measure=3 fifo --out=";
    assertEquals(0, run((small + out).split(" ", 8)), text::toString);
    JsonNode report = new ObjectMapper().readTree(out.resolve("throughput.json").toFile());
    assertTrue(report.at("/schedulers/0/runs/0/Asks").asLong() >= 4);
    assertEquals(0, report.at("/schedulers/0/runs/0/Met in the call").asLong(-1));
  }

  @Test
  void unknownSchedulerIsNamedBeforeAnyTrial() {
    assertEquals(2, run("fifo", "no.such.Scheduler"));
    assertTrue(text.toString().startsWith("No class no.such.Scheduler"), text::toString);
  }

  @Test
  void rowHasTheMedianAndRangeOfItsRuns() {
    List<Map<String, Long>> runs =
        LongStream.of(9000, 10, 20).mapToObj(n -> Map.of("rate", n)).toList();
    Throughput.Row row = new Throughput.Row("fifo", Contender.of("fifo"), runs);
    assertEquals("20 (10 to 9,000)", row.summary("rate"));
  }
}
