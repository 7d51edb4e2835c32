package frugal.replay.throughput;

import com.fasterxml.jackson.databind.ObjectMapper;
import frugal.replay.Job;
import frugal.replay.Manager;
import frugal.replay.MasterLink;
import frugal.replay.NodeLink;
import frugal.replay.NodeSpec;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** One run of one scheduler. {@link Throughput} starts a JVM for each. */
public final class Trial implements Callable<Integer>, Manager.Launcher {
  private static final long START_SECONDS = 300;

  @Parameters(index = "0")
  String contender;

  @Parameters(index = "1")
  File resultFile;

  @Mixin Load load;

  private final Map<NodeId, BusyNode> nodes = new LinkedHashMap<>();
  private final List<BusyMaster> masters = new ArrayList<>();
  private final Queue<MasterLink> launched = new ConcurrentLinkedQueue<>();

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Trial()).execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    var setup = Contender.of(contender).setup();
    setup.set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, load.heartbeatMs());
    // The JVM ends with the trial, and an orderly stop of so large a cluster only costs time.
    Manager manager = new Manager(setup, this);
    addNodes(manager);
    startMasters(manager);
    Drivers drivers = new Drivers(manager, List.copyOf(nodes.values()), masters);
    drivers.drive(load.warmUpSeconds, 0);
    Map<String, Long> result = load.question.answer(drivers, load);
    manager.checkAlive();
    new ObjectMapper().writeValue(resultFile, result);
    return 0;
  }

  private void addNodes(Manager manager) throws IOException, YarnException {
    int cores = Load.CONTAINERS_PER_NODE;
    for (int i = 0; i < load.nodes; i++) {
      int rack = i / Load.NODES_PER_RACK % 256;
      NodeSpec spec = new NodeSpec("node-" + i, cores * Load.CONTAINER_MB, cores, 1, rack);
      NodeLink link = new NodeLink(manager, spec, i);
      link.register(List.of());
      nodes.put(link.id(), new BusyNode(link));
    }
  }

  /** No master asks for anything until all run, so that none can crowd the others out. */
  private void startMasters(Manager manager) throws IOException, YarnException {
    for (int i = 0; i < load.apps; i++) {
      Job job = Job.mapReduce("job-" + i, Job.Tasks.NONE, Job.Tasks.NONE);
      manager.submit(manager.newApplicationId(), job.user("user-" + i % Load.USERS));
    }
    Driver nodesOnly = new Driver(manager, List.copyOf(nodes.values()), List.of());
    long start = System.nanoTime();
    while (launched.size() < load.apps) {
      nodesOnly.driveUntil(System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(50), 0);
      manager.checkAlive();
      if (System.nanoTime() - start > TimeUnit.SECONDS.toNanos(START_SECONDS)) {
        throw new IllegalStateException("only " + launched.size() + " masters started");
      }
    }
    for (MasterLink link : launched) {
      link.register();
      masters.add(new BusyMaster(link, nodes, load));
    }
  }

  @Override
  public void launch(Container container, MasterLink link) {
    nodes.get(container.getNodeId()).masters.add(container);
    launched.add(link);
  }

  /** No application ends, so no master is stopped. */
  @Override
  public void stop(Container container) {}
}
