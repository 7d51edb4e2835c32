package frugal.kit.replay.throughput;

import frugal.kit.Pending;
import frugal.kit.replay.Job;
import frugal.kit.replay.Manager;
import frugal.kit.replay.MasterLink;
import frugal.kit.replay.Setup;
import frugal.kit.results.Run;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** A ResourceManager under as much load as it can take. */
public final class Throughput implements Manager.Launcher {
  private static final long START_SECONDS = 300;

  private final Load load;
  private final Map<NodeId, BusyNode> nodes = new LinkedHashMap<>();
  private final Queue<MasterLink> launched = new ConcurrentLinkedQueue<>();

  private Throughput(Load load) {
    this.load = load;
  }

  public static Run measure(Pending run, Load load) throws Exception {
    var setup = new Setup(run.setup().scheduler());
    run.setup().yarnSite(load.nodes()).forEach(setup::set);
    setup.set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, load.heartbeatMs());
    if (load.question() == Question.CROWDED) {
      return run.taken(new Crowd(load, run.setup(), setup).figures(), List.of(), null, null);
    }
    // As shipped, Fair has a queue for each user.
    setup.set("yarn.scheduler.fair.user-as-default-queue", true);
    return run.taken(new Throughput(load).figures(setup), List.of(), null, null);
  }

  private Map<String, Double> figures(Setup setup) throws Exception {
    // The JVM ends with the trial, and an orderly stop of so large a cluster only costs time.
    Manager manager = new Manager(setup, this);
    nodes.putAll(BusyNode.join(manager, load));
    Drivers drivers = new Drivers(manager, List.copyOf(nodes.values()));
    startMasters(manager, drivers);
    drivers.drive(load.warmUpSeconds(), 0);
    var figures = new LinkedHashMap<String, Double>();
    load.question().answer(drivers, load, figures);
    manager.checkAlive();
    return figures;
  }

  /** No master asks for anything until all run, so that none can crowd the others out. */
  private void startMasters(Manager manager, Drivers drivers) throws IOException, YarnException {
    for (int i = 0; i < load.apps(); i++) {
      Job job = Job.mapReduce("job-" + i, Job.Tasks.NONE, Job.Tasks.NONE);
      manager.submit(manager.newApplicationId(), job.user("user-" + i % Load.USERS));
    }
    Driver nodesOnly = new Driver(manager, List.copyOf(nodes.values()));
    long start = System.nanoTime();
    while (launched.size() < load.apps()) {
      nodesOnly.driveUntil(System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(50), 0);
      manager.checkAlive();
      if (System.nanoTime() - start > TimeUnit.SECONDS.toNanos(START_SECONDS)) {
        throw new IllegalStateException("only " + launched.size() + " masters started");
      }
    }
    for (MasterLink link : launched) {
      link.register();
      drivers.add(new BusyMaster(link, nodes, load));
    }
  }

  @Override
  public void launch(Container container, MasterLink link) {
    nodes.get(container.getNodeId()).start(container, BusyNode.LASTING);
    launched.add(link);
  }

  /** No application ends, so no master is stopped. */
  @Override
  public void stop(Container container) {}
}
