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
    assertTrue(report.at("/schedulers/0/median").asLong() > 0);
  }

  @Test
  void unknownSchedulerIsNamedBeforeAnyTrial() {
    assertEquals(2, run("fifo", "no.such.Scheduler"));
    assertTrue(text.toString().startsWith("No class no.such.Scheduler"), text::toString);
  }

  @Test
  void rowHasTheMedianAndRangeOfItsRuns() {
    List<Trial.Result> runs =
        LongStream.of(90, 10, 20).mapToObj(n -> new Trial.Result(n, 0, 0)).toList();
    Throughput.Row row = Throughput.Row.of("fifo", runs);
    assertEquals(List.of(20L, 10L, 90L), List.of(row.median(), row.least(), row.most()));
  }
}
