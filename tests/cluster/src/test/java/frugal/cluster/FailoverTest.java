package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.kit.Child;
import frugal.kit.Web;
import frugal.kit.local.Cluster;
import frugal.kit.local.Hadoop;
import frugal.kit.local.Node;
import frugal.kit.local.Setup;
import java.io.IOException;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two ResourceManagers with Frugal, and ZooKeeper to choose between them. */
@Tag("long")
class FailoverTest {
  @Test
  void aJobKeepsItsContainersThroughAFailoverAndBack() throws IOException {
    Setup setup = Probe.setup("failover", Hadoop.V3_4_2).with("recovery").with("failover");
    setup.nodes = Node.ALL.subList(0, 1);
    Agents.install(setup);
    try (Cluster cluster = Cluster.start(setup);
        var held = new HeldJob(cluster, "words")) {
      var probe = new Probe(cluster);
      String first = cluster.active();
      String second = first.equals("one") ? "two" : "one";
      Child stalled = cluster.resourceManager();
      Set<String> running = held.containers();

      // It outlives its ZooKeeper session, as in a long collection, and wakes to stand by.
      signal("STOP", stalled);
      cluster.await(stalled, "lose its place", () -> cluster.isActive(second));
      signal("CONT", stalled);
      cluster.await(stalled, "stand by", () -> !cluster.isActive(first));
      takesOver(cluster, second, running);
      String standby = cluster.url(first, "/ws/v1/cluster/scheduler");
      var redirect = assertThrows(IOException.class, () -> Web.PLAIN.json(standby));
      assertTrue(redirect.getMessage().contains("answered 307"), redirect::toString);

      // The first process must now build a second scheduler.
      cluster.kill(cluster.resourceManager());
      takesOver(cluster, first, running);

      held.finishWithNothingRunTwice();
      assertEquals(0, probe.awaitIdle().rebuilds());
    }
  }

  private static void takesOver(Cluster cluster, String id, Set<String> running)
      throws IOException {
    cluster.awaitNodes();
    assertEquals(id, cluster.active());
    new Probe(cluster).awaitRecovered(running);
    assertTrue(cluster.ask("scheduler").toString().contains("\"numActiveApplications\":1"));
    Agents.awaitFacts(cluster);
  }

  private static void signal(String name, Child daemon) throws IOException {
    String command = "kill -%s %d".formatted(name, daemon.handle().pid());
    assertEquals(0, new ProcessBuilder("bash", "-c", command).start().onExit().join().exitValue());
  }
}
