package frugal.yarn.scheduler;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.server.resourcemanager.ClusterMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;

/** The unhealthy and the lost nodes, from Hadoop's own lists. It needs no lock of the scheduler. */
public final class AbsentNodes {
  /** As {@code absent.rs} reads it. */
  public static final class Row {
    public final String name;
    public final String status;
    public final String report;
    public final Long reportAgeMs;

    private Row(RMNode node) {
      long reportedMs = node.getLastHealthReportTime();
      name = node.getNodeID().toString();
      status = word(node.getState());
      report = Objects.toString(node.getHealthReport(), "");
      reportAgeMs = reportedMs > 0 ? Long.valueOf(Math.max(0, Time.now() - reportedMs)) : null;
    }
  }

  private AbsentNodes() {}

  /** By name. */
  public static List<Row> list(RMContext context) {
    return Stream.of(context.getRMNodes(), context.getInactiveRMNodes())
        .flatMap(nodes -> nodes.values().stream())
        .filter(node -> node.getState() == NodeState.UNHEALTHY || node.getState() == NodeState.LOST)
        .map(Row::new)
        .sorted(Comparator.comparing(row -> row.name))
        .collect(Collectors.toList());
  }

  /** By state. */
  public static Map<String, Integer> counts() {
    ClusterMetrics metrics = ClusterMetrics.getMetrics();
    Map<String, Integer> counts = new LinkedHashMap<>();
    counts.put(word(NodeState.UNHEALTHY), Math.max(0, metrics.getUnhealthyNMs()));
    counts.put(word(NodeState.LOST), Math.max(0, metrics.getNumLostNMs()));
    return counts;
  }

  private static String word(NodeState state) {
    return state.name().toLowerCase(Locale.ROOT);
  }
}
