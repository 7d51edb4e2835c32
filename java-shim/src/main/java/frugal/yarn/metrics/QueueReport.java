package frugal.yarn.metrics;

import frugal.jni.Amounts;
import frugal.jni.Json;
import frugal.yarn.conf.QueueResolver;
import frugal.yarn.conf.Settings;
import frugal.yarn.scheduler.Attempts;
import frugal.yarn.scheduler.FrugalAttempt;
import frugal.yarn.scheduler.FrugalNode;
import frugal.yarn.scheduler.Reports;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ClusterNodeTracker;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;

/**
 * The queues at one moment. Limits and shares are the engine's. What is used and asked for is
 * summed from Hadoop's objects, which know a container's vcores even where those are no limit.
 */
public final class QueueReport {
  public static final class Queue {
    public String path;
    Integer parent;
    public int priority;
    public int defaultPriority;
    public double maxApplications;
    public double maxRunning = Integer.MAX_VALUE;
    public Double userLimitFactor;
    public double minimumUserShare;
    public double masterShare;

    /** The nodes without a label come first. */
    public List<Standing> partitions;

    public List<User> users;
    public final transient List<Queue> children = new ArrayList<>();
    public final transient Tally tally = new Tally();
    public final transient Map<String, Tally> tallyByUser = new HashMap<>();
  }

  /** A queue in one partition. */
  public static final class Standing {
    public String label;
    public QueueResolver.Bound guarantee;
    public QueueResolver.Bound ceiling;
    public float usedOfGuarantee;
    public float usedOfPartition;
    public long[] mastersLimit;
  }

  public static final class User {
    public String name;
    public float weight;
    public boolean isAsking;
    public long[] limit;

    /** In the order of its queue's partitions. */
    public List<long[]> mastersLimits;
  }

  /** The sum of some applications. */
  public static final class Tally {
    public final ResourceUsage usage = new ResourceUsage();
    public int active;
    public int pending;
  }

  /** The root is first. */
  public List<Queue> queues;

  private transient boolean countsVcores;

  /** Null while the engine is being rebuilt. It holds the scheduler's lock only for the engine. */
  public static QueueReport of(
      Reports reports, Settings settings, Attempts attempts, ClusterNodeTracker<FrugalNode> nodes) {
    QueueReport report = Json.GSON.fromJson(reports.get("queues"), QueueReport.class);
    if (report != null) {
      report.countsVcores = settings.config.countsVcores;
      report.sumApplications(attempts, nodes);
    }
    return report;
  }

  private void sumApplications(Attempts attempts, ClusterNodeTracker<FrugalNode> nodes) {
    Map<String, Queue> byPath = new HashMap<>();
    for (Queue queue : queues) {
      byPath.put(queue.path, queue);
      if (queue.parent != null) {
        queues.get(queue.parent).children.add(queue);
      }
    }
    for (FrugalAttempt attempt : attempts.all().collect(Collectors.toList())) {
      Queue leaf = byPath.get(attempt.getQueueName());
      if (leaf == null) {
        continue;
      }
      List<Tally> tallies = new ArrayList<>();
      tallies.add(leaf.tallyByUser.computeIfAbsent(attempt.getUser(), user -> new Tally()));
      for (Queue it = leaf; it != null; it = it.parent == null ? null : queues.get(it.parent)) {
        tallies.add(it.tally);
      }
      tallies.forEach(tally -> add(tally, attempt, leaf, nodes));
    }
  }

  private static void add(
      Tally tally, FrugalAttempt attempt, Queue leaf, ClusterNodeTracker<FrugalNode> nodes) {
    ResourceUsage own = attempt.getAppAttemptResourceUsage();
    for (Standing partition : leaf.partitions) {
      tally.usage.incUsed(partition.label, own.getUsed(partition.label));
      if (!attempt.isStopped()) {
        tally.usage.incPending(partition.label, own.getPending(partition.label));
      }
    }
    RMAppAttempt current = attempt.app.rmApp.getCurrentAppAttempt();
    Container master = current == null || attempt.isStopped() ? null : current.getMasterContainer();
    FrugalNode home = master == null ? null : nodes.getNode(master.getNodeId());
    if (home != null) {
      tally.usage.incAMUsed(home.getPartition(), master.getResource());
    }
    if (master != null || attempt.app.isUnmanaged()) {
      tally.active++;
    } else {
      tally.pending++;
    }
  }

  /** A limit as Capacity shows it: with one vcore, if only memory counts. */
  public Resource limit(long[] amounts) {
    Resource limit = Amounts.toResource(amounts);
    if (!countsVcores) {
      limit.setVirtualCores(limit.getMemorySize() > 0 ? 1 : 0);
    }
    return limit;
  }
}
