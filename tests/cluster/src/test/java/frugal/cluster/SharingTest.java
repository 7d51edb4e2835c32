package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonElement;
import frugal.cluster.Job.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loans and gangs, on a cluster of 3,584 MB. */
class SharingTest {
  private static final int GANG = 4;

  @Test
  void onlyBorrowedMapsAreRecalledWhenASecondQueueWakes() throws IOException {
    Setup setup = Probe.setup("loans", Hadoop.V3_4_2);
    setup.capacityScheduler.putAll(Queues.shares("default=50", "other=50"));
    setup.capacityScheduler.put(Queues.MASTER_SHARE, "1");
    try (Cluster cluster = Peers.startCluster(setup)) {
      Peers shell = new Peers(cluster, "shell", 1, true);
      shell.awaitAllArrived();
      try (var words = new HeldJob(cluster, "words")) {
        // Its user's limit covers the shell, this job's master and one map. Three more are lent.
        cluster.await(shell.client, "see the cluster fill", () -> words.maps().size() == 4);

        new Peers(cluster, "other", 2, false, "-queue", "other").finish();

        shell.release();
        shell.finish();
        Job job = words.finish();
        long recalls =
            cluster.resourceManager().log().stream()
                .filter(it -> it.contains("Recalled the loan"))
                .count();
        assertTrue(recalls >= 3 && job.runs(Role.MAP).size() > HeldJob.MAPS, job::toString);
      }
      new Probe(cluster).awaitIdle();
    }
  }

  @Test
  void twoGangsThatDeadlockUnderFairBothFinish(@TempDir Path folder) throws IOException {
    Path queues = folder.resolve("fair-scheduler.xml");
    String queue = "<queue name='default'><maxAMShare>-1</maxAMShare></queue>";
    Files.writeString(queues, "<allocations>" + queue + "</allocations>");
    Setup fair = new Setup("fair-gangs", Hadoop.V3_4_2).with("local-files");
    fair.yarnSite.putAll(
        Map.of(
            "yarn.resourcemanager.scheduler.class",
            "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler",
            "yarn.scheduler.increment-allocation-mb",
            "256",
            "yarn.scheduler.fair.allocation.file",
            queues.toString(),
            "yarn.scheduler.fair.user-as-default-queue",
            "false"));
    try (Cluster cluster = Peers.startCluster(fair)) {
      List<Peers> gangs = twoGangsMeetFreeRoom(cluster, 2 * GANG);
      // The five places are all taken, by peers that wait for others.
      cluster.await(
          gangs.get(0).client,
          "share the room",
          () -> gangs.get(0).arrived() + gangs.get(1).arrived() >= 5);
      assertTrue(gangs.get(0).arrived() < GANG && gangs.get(1).arrived() < GANG);
    }

    Setup frugal = Probe.setup("gangs", Hadoop.V3_4_2).with("local-files");
    frugal.capacityScheduler.put(Queues.MASTER_SHARE, "0.5");
    try (Cluster cluster = Peers.startCluster(frugal)) {
      // The second master waits, since it would take the last room.
      for (Peers gang : twoGangsMeetFreeRoom(cluster, GANG + 1)) {
        gang.finish();
      }
      new Probe(cluster).awaitIdle();
    }
  }

  /** Both are asking when a job that left room only for their masters ends. */
  private static List<Peers> twoGangsMeetFreeRoom(Cluster cluster, int asked) throws IOException {
    Peers blocker = new Peers(cluster, "blocker", 4, true);
    blocker.awaitAllArrived();
    List<Peers> gangs = new ArrayList<>();
    for (String name : List.of("left", "right")) {
      gangs.add(new Peers(cluster, name, GANG, false, "-application_tags", "frugal.gang=" + GANG));
    }
    cluster.await(blocker.client, "see both gangs ask", () -> pendingContainers(cluster) >= asked);
    blocker.release();
    blocker.finish();
    return gangs;
  }

  private static int pendingContainers(Cluster cluster) throws IOException {
    JsonElement pending =
        cluster.ask("metrics").getAsJsonObject("clusterMetrics").get("containersPending");
    return pending.getAsInt();
  }
}
