package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import frugal.kit.Child;
import frugal.kit.local.Cluster;
import frugal.kit.local.Hadoop;
import frugal.kit.local.Node;
import frugal.kit.local.Setup;
import frugal.kit.local.Words;
import frugal.kit.results.Execution;
import frugal.kit.results.Execution.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** What is lent and what is recalled, on one node with room for seven containers. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LoansTest {
  private static Cluster cluster;

  @BeforeAll
  static void startCluster() throws IOException {
    Setup setup = Probe.setup("loans", Hadoop.V3_4_2);
    setup.nodes = List.of(new Node("localhost", "127.0.0.1", 3584, 8));
    setup.withQueues("default=50", "other=50");
    // One queue keeps the shipped limit for a user, and the other the shipped share for masters.
    setup.capacityScheduler.put(Queues.ROOT + "default.maximum-am-resource-percent", "1");
    setup.capacityScheduler.put(Queues.ROOT + "other.user-limit-factor", "2");
    cluster = Peers.startCluster(setup);
  }

  @AfterEach
  void frugalFreesEveryContainer() throws IOException {
    assertEquals(0, new Probe(cluster).awaitIdle().rebuilds());
  }

  @AfterAll
  static void stopCluster() {
    if (cluster != null) {
      cluster.close();
    }
  }

  /** It is first since its maps pass the user's limit only if no other queue was lately in use. */
  @Test
  @Order(1)
  void untaggedMapsHaveEachEffectOnceWhileASecondQueueWakes() throws IOException {
    int maps = SideEffects.QUICK_MAPS + 6;
    Path effects = Files.createDirectory(cluster.files().path("data/effects"));
    Latch latch = Latch.closed(cluster, "export");
    Child export =
        cluster.submit(
            "export",
            Probe.JAR,
            SideEffects.class.getName(),
            effects.toString(),
            latch.toString(),
            Words.write(cluster.hdfs(), "export", maps, 1).input());
    Peers other;
    try {
      // Its user's limit covers its master and three maps.
      cluster.await(export, "fill the cluster", () -> latch.waiting().size() == 6);
      other = new Peers(cluster, "patient", 2, false, "-queue", "other");
      cluster.await(other.client, "wait for room", LoansTest::hasLongWaitedForRoom);
    } finally {
      latch.open();
    }
    other.finish();
    Execution job = cluster.finishJob(export);

    try (Stream<Path> files = Files.list(effects)) {
      assertEquals(
          IntStream.range(0, maps).mapToObj(Integer::toString).toList(),
          files.map(it -> it.getFileName().toString().replaceFirst("-.*", "")).sorted().toList(),
          job::toString);
    }
    assertEquals(0, recalls());
  }

  /** For longer than the ten heartbeats after which any loan in its way would be recalled. */
  private static boolean hasLongWaitedForRoom() throws IOException {
    JsonNode apps = cluster.ask("apps?queue=other&states=ACCEPTED").required("apps");
    return apps.has("app")
        && apps.required("app")
            .valueStream()
            .filter(app -> app.get("diagnostics").asText().contains("room"))
            .anyMatch(app -> app.get("elapsedTime").asLong() > 12_000);
  }

  @Test
  void onlyBorrowedMapsAreRecalledWhenASecondQueueWakes() throws IOException {
    long before = recalls();
    Peers shell = new Peers(cluster, "shell", 1, true);
    shell.awaitAllArrived();
    try (var words = new HeldJob(cluster, "words", HeldJob.MAPS, HeldJob.BORROWS)) {
      // Its user's limit covers the shell, this job's master and one map. Three more are lent.
      cluster.await(shell.client, "see the cluster fill", () -> words.maps().size() == 4);

      new Peers(cluster, "other", 2, false, "-queue", "other").finish();

      shell.release();
      shell.finish();
      Execution job = words.finish();
      assertTrue(recalls() >= before + 3 && job.ids(Role.MAP).size() > HeldJob.MAPS, job::toString);
    }
  }

  @Test
  void extraMasterThatBlocksAnOlderJobIsRecalledAndComesBack() throws IOException {
    long before = recalls();
    // Each reducer needs all the room but its own master's.
    String[] options = {"-Dmapreduce.job.queuename=other", "-Dmapreduce.reduce.memory.mb=3072"};
    try (var first = new HeldJob(cluster, "first", 1, options);
        var second = new HeldJob(cluster, "second", 1, options)) {
      String master = second.master();
      List<String> map = List.copyOf(second.maps());
      second.release();
      first.finishWithNothingRunTwice();
      Execution job = second.finish();

      assertEquals(List.of(master, master.replace("_01_", "_02_")), job.ids(Role.AM));
      assertEquals(map, job.ids(Role.MAP));
      assertEquals(1, job.ids(Role.REDUCE).size(), job::toString);
      assertEquals(before + 1, recalls());
    }
  }

  private static long recalls() throws IOException {
    List<String> log = cluster.resourceManager().log();
    return log.stream().filter(line -> line.contains("Recalled the loan")).count();
  }
}
