package frugal.cluster;

import static java.util.Collections.nCopies;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.cluster.ShortTasks.Batch;
import frugal.kit.Child;
import frugal.kit.local.Cluster;
import frugal.kit.local.Hadoop;
import frugal.kit.local.Node;
import frugal.kit.local.Setup;
import frugal.kit.results.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two-step scheduling and packing, on three equal nodes that hold four containers each. */
@Tag("long")
class ShortTasksTest {
  private Cluster cluster;

  @BeforeEach
  void start() throws IOException {
    Setup setup = Probe.setup("short-tasks", Hadoop.V3_4_2).with("local-files");
    setup.nodes =
        List.of(
            new Node("one", "127.0.0.2", 1024, 4),
            new Node("two", "127.0.0.3", 1024, 4),
            new Node("three", "127.0.0.4", 1024, 4));
    // Speeds that were learned from this machine's load would change where the tasks go.
    setup.yarnSite.put("yarn.scheduler.frugal.disable", "index");
    cluster = Cluster.start(setup);
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  @Test
  void shortTasksRunBesideTheirDataAndABurstSpills() throws IOException {
    String burst = String.join(",", nCopies(10, "one"));
    List<Batch> batches = run("reader", "one,one,two,two,three,three", burst);

    assertEquals(Map.of("one", 2, "two", 2, "three", 2), batches.get(0).hosts());
    assertEquals(3, batches.get(1).hosts().size(), batches::toString);
  }

  @Test
  void aBatchWithADeadlineKeepsToOneNodeAndOneWithoutSpreads() throws IOException {
    String batch = String.join(",", nCopies(12, "*"));
    assertEquals(3, run("untagged", batch).get(0).hosts().size());

    Batch packed = run("frugal.deadline=2m", "*", batch).get(1);
    assertEquals(1, packed.hosts().size(), packed::toString);
    assertTrue(packed.reasons().toString().contains("is packed"), packed::toString);
  }

  private List<Batch> run(String tag, String... batches) throws IOException {
    var arguments = new ArrayList<>(List.of(ShortTasks.class.getName(), tag));
    arguments.addAll(List.of(batches));
    Child master = cluster.submit("master", Probe.JAR, arguments.toArray(String[]::new));
    cluster.finish(master);
    new Probe(cluster).awaitIdle();
    var reports = new ArrayList<Batch>();
    for (String line : master.log()) {
      if (line.startsWith(ShortTasks.REPORT)) {
        reports.add(Json.MAPPER.readValue(line.substring(ShortTasks.REPORT.length()), Batch.class));
      }
    }
    return reports;
  }
}
