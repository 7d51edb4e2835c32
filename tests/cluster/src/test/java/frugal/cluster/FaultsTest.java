package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.kit.local.Cluster;
import frugal.kit.local.Containers;
import frugal.kit.local.Hadoop;
import frugal.kit.local.Node;
import frugal.kit.local.Setup;
import frugal.kit.results.Execution;
import frugal.kit.results.Execution.Role;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A real job is held in mid-flight while something dies. It must end with the right output. */
class FaultsTest {
  private static Cluster cluster;
  private static Probe probe;

  @BeforeAll
  static void startCluster() throws IOException {
    Setup setup = Probe.setup("faults", Hadoop.V3_4_2).with("recovery");
    Agents.install(setup);
    cluster = Cluster.start(setup);
    probe = new Probe(cluster);
  }

  @AfterEach
  void everyContainerIsFreed() throws IOException {
    probe.awaitIdle();
  }

  @AfterAll
  static void stopCluster() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  void aJobKeepsItsContainersWhenTheResourceManagerIsKilledAndRestarted() throws IOException {
    try (var held = new HeldJob(cluster, "restart")) {
      Set<String> running = held.containers();

      cluster.restartResourceManager();

      probe.awaitRecovered(running);
      Execution job = held.finishWithNothingRunTwice();
      // A restarted ResourceManager puts a new epoch in the containers that it grants.
      assertTrue(job.ids(Role.REDUCE).get(0).startsWith("container_e"), job::toString);
      assertEquals(0, probe.send("look").rebuilds());
      Agents.check(cluster);
    }
  }

  @Test
  void aJobKeepsItsContainersWhenTheEnginePanics() throws IOException {
    try (var held = new HeldJob(cluster, "panic")) {
      Set<String> maps = held.maps();
      int rebuilds = probe.send("look").rebuilds();

      for (String command : List.of("panic", "panic " + held.application())) {
        Probe.State state = probe.send(command);
        assertEquals(++rebuilds, state.rebuilds(), command);
        assertTrue(state.containers().containsAll(maps), state::toString);
      }

      held.finishWithNothingRunTwice();
      assertEquals(rebuilds, probe.send("look").rebuilds());
    }
  }

  @Test
  void aKilledApplicationMasterIsRetried() throws IOException {
    try (var held = new HeldJob(cluster, "retry")) {
      Set<String> maps = held.maps();
      String master = held.master();
      int rebuilds = probe.send("look").rebuilds();

      for (Node node : Node.ALL) {
        String file = "data/nodes/%s/nmPrivate/%s/%s/%3$s.pid";
        Containers.kill(
            cluster.files().path(file.formatted(node.host(), held.application(), master)));
      }

      cluster.await(
          cluster.resourceManager(),
          "drop the dead attempt's containers",
          () -> Collections.disjoint(maps, probe.send("look").containers()));
      Execution job = held.finish();
      // A killed master may have flushed no history, so only the last one is sure to be in it.
      List<String> masters = job.ids(Role.AM);
      assertEquals(master.replaceFirst("01_000001$", "02_000001"), masters.get(masters.size() - 1));
      assertEquals(rebuilds, probe.send("look").rebuilds());
    }
  }
}
