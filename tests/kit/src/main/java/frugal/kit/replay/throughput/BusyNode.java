package frugal.kit.replay.throughput;

import frugal.kit.replay.NodeLink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.records.NodeAction;

/** A node that reports each task as running in one heartbeat, and as a success in the next. */
final class BusyNode {
  final Queue<Container> masters = new ConcurrentLinkedQueue<>();
  final Queue<Container> starting = new ConcurrentLinkedQueue<>();
  private final List<Container> running = new ArrayList<>();
  private final NodeLink link;
  private long lastNanos = System.nanoTime();

  BusyNode(NodeLink link) {
    this.link = link;
  }

  long silentNanos() {
    return System.nanoTime() - lastNanos;
  }

  void heartbeat() throws IOException, YarnException {
    List<ContainerStatus> statuses = new ArrayList<>();
    running.forEach(task -> statuses.add(NodeLink.exited(task, ContainerExitStatus.SUCCESS)));
    running.clear();
    while (!starting.isEmpty()) {
      running.add(starting.remove());
    }
    masters.forEach(master -> statuses.add(NodeLink.running(master)));
    running.forEach(task -> statuses.add(NodeLink.running(task)));
    if (masters.size() + running.size() > Load.CONTAINERS_PER_NODE) {
      throw new IllegalStateException("the scheduler overcommitted " + link.id());
    }
    lastNanos = System.nanoTime();
    if (link.heartbeat(statuses, running.size()).getNodeAction() != NodeAction.NORMAL) {
      throw new IllegalStateException("the ResourceManager dropped " + link.id());
    }
  }
}
