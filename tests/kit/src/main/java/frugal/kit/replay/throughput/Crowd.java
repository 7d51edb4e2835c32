package frugal.kit.replay.throughput;

import frugal.kit.Web;
import frugal.kit.replay.Job;
import frugal.kit.replay.Manager;
import frugal.kit.replay.MasterLink;
import frugal.kit.replay.Setup;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.exceptions.YarnException;

/**
 * A cluster where everything waits at once. Many queues run jobs whose maps name hosts and racks,
 * and more jobs are pending. A job of large maps and a gang wait for room that the others borrow.
 */
final class Crowd implements Manager.Launcher {
  /** A job, which is submitted again whenever it ends. */
  record Kind(String user, String queue, int maps, int mapMb, boolean isGang) {}

  private final Load load;
  private final boolean usesFrugal;
  private final CrowdQueues queues;
  private final String statusUrl;
  private final Manager manager;
  private final Map<NodeId, BusyNode> nodes;
  private final List<String> hosts;
  private final Drivers drivers;
  private final Map<ApplicationId, Kind> pending = new ConcurrentHashMap<>();
  private final double joinMs;

  Crowd(Load load, frugal.kit.results.Setup named, Setup setup) throws Exception {
    this.load = load;
    usesFrugal = named.usesFrugal();
    queues = new CrowdQueues(load);
    if (named.scheduler().equals(Setup.FAIR)) {
      queues.writeFair(setup);
    } else {
      // Capacity's share shrinks in a full cluster, so under it fewer masters would run.
      queues.writeCapacity(setup, usesFrugal);
    }
    statusUrl =
        setup.addWebServer() + (usesFrugal ? "/frugal/v1/status" : "/ws/v1/cluster/scheduler");
    manager = new Manager(setup, this);
    long start = System.nanoTime();
    nodes = BusyNode.join(manager, load);
    joinMs = (System.nanoTime() - start) / 1e6 / load.nodes();
    hosts = nodes.keySet().stream().map(NodeId::getHost).toList();
    drivers = new Drivers(manager, List.copyOf(nodes.values()));
  }

  Map<String, Double> figures() throws Exception {
    Random random = new Random(1);
    for (int nth = 0; nth < load.apps() + load.pending(); nth++) {
      String queue = queues.name(nth);
      submit(new Kind("user-" + queue, queue, random.nextInt(50, 151), Load.CONTAINER_MB, false));
    }
    manager.awaitIdle();
    Readers readers = new Readers(statusUrl, load.readers());
    warmUp();
    submit(new Kind("large", CrowdQueues.LARGE, (load.nodes() + 3) / 4, 6144, false));
    submit(new Kind("gang", CrowdQueues.LARGE, (2 * load.nodes() + 4) / 5, 4096, true));
    long silences = silences();
    warmUp();

    var figures = new LinkedHashMap<String, Double>();
    load.question().answer(drivers, load, figures);
    figures.put("Taken for silent", (double) (silences() - silences));
    figures.put("Status ms", readers.stop());
    figures.put("Join ms", joinMs);
    if (load.restarts()) {
      figures.put("Restart s", restartSeconds());
    }
    return figures;
  }

  /** Half of the warm-up, which lasts at least as many rounds as the average task. */
  private void warmUp() throws Exception {
    long heartbeats = drivers.drive((load.warmUpSeconds() + 1) / 2, 0).nodeHeartbeats;
    while (heartbeats < (long) load.length() * load.nodes()) {
      heartbeats += drivers.drive(1, 0).nodeHeartbeats;
    }
  }

  /** Only Frugal counts the nodes that it has passed over for their silence. */
  private long silences() throws IOException {
    return usesFrugal ? Web.PLAIN.json(statusUrl).at("/figures/silences").asLong() : 0;
  }

  /** From the new one's start until it has every container, and every master's asks. */
  private double restartSeconds() throws Exception {
    manager.awaitIdle();
    manager.close();
    long start = System.nanoTime();
    manager.restart();
    manager.awaitIdle();
    for (BusyNode node : nodes.values()) {
      node.register();
    }
    manager.awaitIdle();
    for (Driver.Master master : drivers.masters()) {
      ((CrowdMaster) master).resync();
    }
    manager.awaitIdle();
    return (System.nanoTime() - start) / 1e9;
  }

  void submit(Kind kind) throws IOException, YarnException {
    ApplicationId id = manager.newApplicationId();
    Job job = Job.mapReduce("job-" + id.getId(), Job.Tasks.NONE, Job.Tasks.NONE);
    job.tags(kind.isGang ? "frugal.gang=" + kind.maps : "frugal.borrow=yes");
    pending.put(id, kind);
    manager.submit(id, job.user(kind.user).queue(kind.queue));
  }

  BusyNode node(Container container) {
    return nodes.get(container.getNodeId());
  }

  /** A map's, in its node's heartbeats: from a half of the mean to one and a half times it. */
  int someLength(Random random) {
    return load.length() + random.nextInt(-load.length() / 2, load.length() / 2 + 1);
  }

  List<String> someHosts(Random random, int count) {
    return random.ints(count, 0, hosts.size()).mapToObj(hosts::get).toList();
  }

  @Override
  public void launch(Container container, MasterLink link) {
    Kind kind = pending.remove(container.getId().getApplicationAttemptId().getApplicationId());
    drivers.add(new CrowdMaster(this, kind, container, link));
  }

  /** A master exits by itself. */
  @Override
  public void stop(Container container) {}
}
