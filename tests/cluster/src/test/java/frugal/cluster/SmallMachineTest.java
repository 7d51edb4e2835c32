package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;

import frugal.kit.local.Cluster;
import frugal.kit.local.Hadoop;
import frugal.kit.local.Node;
import frugal.kit.local.Setup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A machine of two threads and 2 GB, whose NodeManager has the agent and no size of its own. */
class SmallMachineTest {
  private static final int USUAL_MB = 1280;

  @Test
  void aJobWithMoreVcoresAndMemoryThanTheAgentFindsSpareRuns() throws IOException {
    Setup setup = Probe.setup("small-machine", Hadoop.V3_4_2).with("local-files");
    setup.nodes = List.of(new Node("board", "127.0.0.2", Node.UNSET, Node.UNSET));
    Agents.installOnSmallMachines(setup, 2048);
    try (Cluster cluster = Cluster.start(setup)) {
      Agents.awaitSmallMachine(cluster, "board", USUAL_MB);
      Path text = Files.writeString(cluster.files().path("data/text"), "to be or not to be");
      Path counts = cluster.files().path("data/counts");
      cluster.finish(
          cluster.submit(
              "wordcount",
              cluster.files().examples(),
              "wordcount",
              "-Dmapreduce.map.cpu.vcores=4",
              "-Dmapreduce.reduce.cpu.vcores=4",
              "-Dyarn.app.mapreduce.am.resource.mb=1536",
              text.toString(),
              counts.toString()));

      assertEquals(
          List.of("be\t2", "not\t1", "or\t1", "to\t2"),
          Files.readAllLines(counts.resolve("part-r-00000")));
      assertEquals(0, new Probe(cluster).awaitIdle().rebuilds());
      Agents.awaitSmallMachine(cluster, "board", USUAL_MB);
    }
  }
}
