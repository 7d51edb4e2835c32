package frugal.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;

import frugal.kit.local.Cluster;
import frugal.kit.local.Hadoop;
import frugal.kit.local.Node;
import frugal.kit.local.Setup;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * An operator changes the scheduler and restarts the ResourceManager, with jobs running. Each
 * scheduler recovers a job that the other one stored.
 */
@Tag("long")
class SwitchTest {
  private static final String SCHEDULER = "yarn.resourcemanager.scheduler.class";
  private static final Pattern CONTAINER = Pattern.compile("container_e?\\d[\\d_]+");
  private static final String FAIR_QUEUES =
      """
      <allocations>
        <queueMaxAMShareDefault>-1</queueMaxAMShareDefault>
        <queue name="default"/>
        <queue name="reports"><weight>4</weight></queue>
      </allocations>
      """;

  private final List<Peers> jobs = new ArrayList<>();
  private final Set<String> running = new HashSet<>();
  private Setup setup;
  private Cluster cluster;

  @Test
  void noContainerIsLostFromCapacityOrFairToFrugalOrBack() throws IOException {
    setup = Probe.setup("switch", Hadoop.V3_4_2).with("recovery").with("local-files");
    setup.nodes = List.of(new Node("large", "127.0.0.2", 4096, 8));
    setup.withQueues("default=20", "reports=80");
    setup.capacityScheduler.put(Queues.MASTER_SHARE, "1");
    try (Cluster started = Peers.startCluster(setup)) {
      cluster = started;
      submit("under-frugal");

      switchTo(CapacityScheduler.class, "capacityScheduler");
      submit("under-capacity");
      switchToFrugal();

      setup.capacityScheduler.clear();
      setup.yarnSite.put("yarn.scheduler.increment-allocation-mb", "256");
      Files.writeString(cluster.files().path("conf/fair-scheduler.xml"), FAIR_QUEUES);
      switchTo(FairScheduler.class, "fairScheduler");
      submit("under-fair");
      switchToFrugal();

      for (Peers job : jobs) {
        job.release();
      }
      for (Peers job : jobs) {
        job.finish();
      }
      assertEquals(0, new Probe(cluster).awaitIdle().rebuilds());
    }
  }

  private void submit(String name) throws IOException {
    var job = new Peers(cluster, name, 1, true, "-queue", "reports");
    job.awaitAllArrived();
    jobs.add(job);
    running.addAll(job.containers());
  }

  private void switchToFrugal() throws IOException {
    setup.yarnSite.remove(SCHEDULER);
    restart("capacityScheduler");
    assertEquals(running, new Probe(cluster).send("look").containers());
  }

  private void switchTo(Class<?> scheduler, String type) throws IOException {
    setup.yarnSite.put(SCHEDULER, scheduler.getName());
    restart(type);
    cluster.requireScheduler(scheduler.getName());
  }

  private void restart(String type) throws IOException {
    cluster.restartResourceManager();
    cluster.await(cluster.resourceManager(), "recover " + running, () -> live().equals(running));
    assertEquals(type, Queues.root(cluster).get("type").asText());
    for (Peers job : jobs) {
      // Fair shows the name as it was stored, and Capacity may store only its last part.
      assertEquals("reports", job.report().get("queue").asText().replace("root.", ""));
    }
  }

  /** The containers of the jobs' first attempts, as any scheduler reports them. */
  private Set<String> live() throws IOException {
    var live = new HashSet<String>();
    for (Peers job : jobs) {
      var attempt =
          ContainerId.fromString(job.containers().iterator().next()).getApplicationAttemptId();
      String path = "apps/%s/appattempts/%s/containers".formatted(job.application(), attempt);
      CONTAINER.matcher(cluster.ask(path).toString()).results().forEach(id -> live.add(id.group()));
    }
    return live;
  }
}
