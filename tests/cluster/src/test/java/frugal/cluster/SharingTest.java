package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import frugal.kit.local.Cluster;
import frugal.kit.local.Hadoop;
import frugal.kit.local.Setup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Gangs, on a cluster of 3,584 MB. */
@Tag("long")
class SharingTest {
  private static final int GANG = 4;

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
    JsonNode pending = cluster.ask("metrics").required("clusterMetrics").get("containersPending");
    return pending.asInt();
  }
}
