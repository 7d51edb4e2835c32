package frugal.kit.replay.throughput;

import frugal.kit.replay.Manager;
import frugal.kit.replay.NodeLink;
import frugal.kit.replay.NodeSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.records.NodeAction;

/** A node that reports each container as running for some heartbeats, and then as a success. */
final class BusyNode {
  /** The length of a master, until it is told to exit. */
  static final int LASTING = Integer.MAX_VALUE;

  static final class Run {
    private final Container container;
    private final ContainerStatus whileRunning;
    private volatile boolean exits;
    private int heartbeatsLeft;

    private Run(Container container, int heartbeats) {
      this.container = container;
      whileRunning = NodeLink.running(container);
      heartbeatsLeft = heartbeats;
    }

    void exit() {
      exits = true;
    }
  }

  private final Queue<Run> starting = new ConcurrentLinkedQueue<>();
  private final List<Run> running = new ArrayList<>();
  private final Manager manager;
  private final NodeLink link;
  private long lastNanos = System.nanoTime();

  private BusyNode(Manager manager, NodeLink link) {
    this.manager = manager;
    this.link = link;
  }

  /** Registers a load's nodes, and waits until the scheduler has them. */
  static Map<NodeId, BusyNode> join(Manager manager, Load load) throws Exception {
    var nodes = new LinkedHashMap<NodeId, BusyNode>();
    int cores = Load.CONTAINERS_PER_NODE;
    for (int i = 0; i < load.nodes(); i++) {
      int rack = i / Load.NODES_PER_RACK % 256;
      NodeSpec spec = new NodeSpec("node-" + i, Load.NODE_MB, cores, 1, rack);
      BusyNode node = new BusyNode(manager, new NodeLink(manager, spec, i));
      node.register();
      nodes.put(node.link.id(), node);
    }
    manager.awaitIdle();
    return nodes;
  }

  /** Registers, with the containers that it has. */
  void register() throws IOException, YarnException {
    var reports =
        Stream.concat(running.stream(), starting.stream())
            .map(it -> NodeLink.recovered(it.container, it.whileRunning, 0))
            .toList();
    link.register(reports);
  }

  /** Any thread may call this. */
  Run start(Container container, int heartbeats) {
    Run run = new Run(container, heartbeats);
    starting.add(run);
    return run;
  }

  long silentNanos() {
    return System.nanoTime() - lastNanos;
  }

  void heartbeat() throws IOException, YarnException {
    while (!starting.isEmpty()) {
      running.add(starting.remove());
    }
    List<ContainerStatus> statuses = new ArrayList<>();
    int tasks = 0;
    long usedMb = 0;
    for (Iterator<Run> all = running.iterator(); all.hasNext(); ) {
      Run it = all.next();
      if (it.exits || it.heartbeatsLeft == 0) {
        statuses.add(NodeLink.exited(it.container, ContainerExitStatus.SUCCESS));
        all.remove();
      } else {
        statuses.add(it.whileRunning);
        usedMb += it.container.getResource().getMemorySize();
        if (it.heartbeatsLeft != LASTING) {
          it.heartbeatsLeft--;
          tasks++;
        }
      }
    }
    if (usedMb > Load.NODE_MB && unrecalledMb() > Load.NODE_MB) {
      throw new IllegalStateException("the scheduler overcommitted " + link.id());
    }
    lastNanos = System.nanoTime();
    var response = link.heartbeat(statuses, tasks);
    if (response.getNodeAction() != NodeAction.NORMAL) {
      throw new IllegalStateException("the ResourceManager dropped " + link.id());
    }
    for (var id : response.getContainersToCleanup()) {
      running.stream().filter(it -> it.container.getId().equals(id)).forEach(Run::exit);
    }
  }

  /** Hadoop frees the room of a container that is killed before its node has reported it. */
  private long unrecalledMb() {
    return running.stream()
        .map(it -> it.container)
        .filter(it -> manager.context().getScheduler().getRMContainer(it.getId()) != null)
        .mapToLong(it -> it.getResource().getMemorySize())
        .sum();
  }
}
