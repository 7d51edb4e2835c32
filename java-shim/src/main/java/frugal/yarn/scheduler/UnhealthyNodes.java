package frugal.yarn.scheduler;

import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.server.resourcemanager.ClusterMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;

/**
 * The unhealthy nodes, for the reasons of waits. Hadoop tells a scheduler nothing when such a node
 * registers, changes its report or leaves, so they are looked up while its metrics count any.
 */
final class UnhealthyNodes {
  private final RMContext context;
  private final Events events;
  private final ClusterMetrics metrics = ClusterMetrics.getMetrics();
  private Map<String, String> reports = new TreeMap<>();
  private int counted;
  private long reviewedMs;

  UnhealthyNodes(RMContext context, Events events) {
    this.context = context;
    this.events = events;
  }

  void review(long intervalMs) {
    int count = metrics.getUnhealthyNMs();
    boolean isNoNews = count == counted;
    if (isNoNews && ((count == 0 && reports.isEmpty()) || events.now() < reviewedMs + intervalMs)) {
      return;
    }
    counted = count;
    reviewedMs = events.now();
    Map<String, String> found = new TreeMap<>();
    for (RMNode node : context.getRMNodes().values()) {
      if (node.getState() == NodeState.UNHEALTHY) {
        found.put(node.getNodeID().toString(), Objects.toString(node.getHealthReport(), ""));
      }
    }
    if (!found.equals(reports)) {
      reports = found;
      describe();
    }
  }

  void describe() {
    events.nodesAiling(reports);
  }
}
