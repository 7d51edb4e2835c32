package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import frugal.kit.Child;
import frugal.kit.KitException;
import frugal.kit.local.Cluster;
import frugal.kit.local.Hadoop;
import frugal.kit.local.Node;
import frugal.kit.local.Setup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Operators' commands, by the classes that {@code yarn} and {@code mapred} start. */
class CommandsIT {
  private static final String CLI = "org.apache.hadoop.yarn.client.cli.";
  private static final Map<String, String> MAIN_CLASSES =
      Map.of(
          "yarn top", CLI + "TopCLI",
          "yarn queue", CLI + "QueueCLI",
          "yarn application", CLI + "ApplicationCLI",
          "yarn rmadmin", CLI + "RMAdminCLI",
          "mapred queue", "org.apache.hadoop.mapred.JobQueueClient");

  private static Setup setup;
  private static Cluster cluster;
  private static Path excluded;

  /** It runs in {@code reports} throughout, in two containers. */
  private static Peers job;

  @BeforeAll
  static void startCluster(@TempDir Path folder) throws IOException {
    excluded = Files.createFile(folder.resolve("excluded"));
    setup = Probe.setup("commands", Hadoop.V3_4_2).with("local-files");
    setup.nodes =
        List.of(new Node("large", "127.0.0.2", 4096, 8), new Node("small", "127.0.0.4", 256, 1));
    setup.environment.put("TERM", "dumb");
    setup.yarnSite.put("yarn.resourcemanager.nodes.exclude-path", excluded.toString());
    setup.yarnSite.put("yarn.cluster.max-application-priority", "10");
    setup.yarnSite.put("yarn.acl.enable", "true");
    setup.yarnSite.put("yarn.admin.acl", Probe.USER);
    setup.withQueues("default=25", "reports=50", "adhoc=25", "closed=0");
    setup.capacityScheduler.put(Queues.MASTER_SHARE, "1");
    for (String right : List.of("acl_submit_applications", "acl_administer_queue")) {
      setup.capacityScheduler.put(Queues.ROOT + right, "nobody");
      for (String queue : List.of("default.", "reports.", "adhoc.")) {
        setup.capacityScheduler.put(Queues.ROOT + queue + right, Probe.USER);
      }
    }
    cluster = Peers.startCluster(setup);
    job = running("resident", "reports");
  }

  @AfterAll
  static void stopCluster() throws IOException {
    if (cluster != null) {
      try (Cluster started = cluster) {
        job.release();
        job.finish();
        new Probe(started).awaitIdle();
      }
    }
  }

  @Test
  void topShowsTheQueuesAndTheJob() throws IOException {
    Child top = start("yarn top -cols 200 -rows 40 -queues reports");
    cluster.await(
        top, "list the job", () -> String.join("\n", top.log()).contains(job.application()));
    top.kill();
    assertShows(
        String.join("\n", top.log()),
        "Applications: 1 running",
        "Mem\\(GB\\): 1 available, 1 allocated",
        "Containers: 2 allocated");
  }

  @Test
  void theQueuesAreListed() throws IOException {
    assertShows(run("yarn queue -list all"), "root.reports\\W+RUNNING\\W+50.00%", "root.closed");
    assertShows(
        run("yarn queue -status reports"),
        "State : RUNNING",
        "Capacity : 50.00%",
        "Maximum Capacity : 100.00%");
    assertShows(run("mapred queue -list"), "Queue Name : reports", "Capacity: 50.0");
    assertShows(
        run("mapred queue -showacls"), "(?m)reports +\\S*SUBMIT_APPLICATIONS", "(?m)closed *$");
    assertShows(cluster.ask("apps?queue=reports").toString(), job.application());
    assertEquals("{\"apps\":{}}", cluster.ask("apps?queue=closed").toString());
  }

  @Test
  void aJobIsPrioritisedMovedAndKilled() throws IOException {
    Peers victim = running("victim", "default");
    String id = victim.application();

    run("yarn application -appId " + id + " -updatePriority 7");
    assertEquals(7, victim.report().get("priority").asInt());

    run("yarn application -movetoqueue " + id + " -queue adhoc");
    assertEquals("root.adhoc", victim.report().get("queue").asText());
    assertEquals(2, Queues.named(cluster, "adhoc").get("numContainers").asInt());
    assertEquals(0, Queues.named(cluster, "default").get("numContainers").asInt());

    run("yarn application -kill " + id);
    assertEquals("KILLED", victim.report().get("state").asText());
    assertEquals(job.containers(), new Probe(cluster).send("look").containers());
  }

  @Test
  void aRefreshTakesAGoodFileAndRejectsABadOneWhole() throws IOException {
    setup.capacityScheduler.put(Queues.ROOT + "default.maximum-capacity", "60");
    cluster.files().writeSettings();
    run("yarn rmadmin -refreshQueues");
    assertEquals(60, Queues.named(cluster, "default").get("maxCapacity").asDouble(), 0.01);

    setup.capacityScheduler.put(Queues.ROOT + "default.maximum-capacity", "70");
    setup.capacityScheduler.put(Queues.ROOT + "adhoc.capacity", "lots");
    cluster.files().writeSettings();
    var refusal = assertThrows(KitException.class, () -> run("yarn rmadmin -refreshQueues"));
    assertShows(refusal.getMessage(), "root.adhoc.capacity", "lots");
    assertEquals(60, Queues.named(cluster, "default").get("maxCapacity").asDouble(), 0.01);
  }

  @Test
  void aNodeIsDecommissionedGracefully() throws IOException {
    Files.writeString(excluded, "small");
    cluster.dismiss(cluster.nodeManager("small"));
    run("yarn rmadmin -refreshNodes -g 600 -client");
    assertShows(cluster.ask("metrics").toString(), "\"decommissionedNodes\":1", "\"totalMB\":4096");
  }

  private static Peers running(String name, String queue) throws IOException {
    var peers = new Peers(cluster, name, 1, true, "-queue", queue);
    peers.awaitAllArrived();
    return peers;
  }

  private static Child start(String command) throws IOException {
    List<String> words = List.of(command.split(" "));
    // Only this class is given its own command's name.
    int skipped = words.get(1).equals("application") ? 1 : 2;
    String main = MAIN_CLASSES.get(words.get(0) + " " + words.get(1));
    return cluster.java(
        words.get(1), List.of(), main, words.subList(skipped, words.size()).toArray(String[]::new));
  }

  private static String run(String command) throws IOException {
    Child child = start(command);
    cluster.finish(child);
    return String.join("\n", child.log());
  }

  private static void assertShows(String output, String... patterns) {
    for (String pattern : patterns) {
      assertTrue(
          Pattern.compile(pattern).matcher(output).find(), () -> "no " + pattern + " in " + output);
    }
  }
}
