package frugal.yarn;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;

/**
 * The queues at one moment. Limits and shares are the engine's. What is used and asked for is
 * summed from Hadoop's objects, which know a container's vcores even where those are no limit.
 */
final class QueueReport {
  static final class Queue {
    String path;
    Integer parent;
    int priority;
    int defaultPriority;
    double maxApplications;
    double maxRunning = Integer.MAX_VALUE;
    Double userLimitFactor;
    double minimumUserShare;
    double masterShare;

    /** The nodes without a label come first. */
    List<Standing> partitions;

    List<User> users;
    final transient List<Queue> children = new ArrayList<>();
    final transient Tally tally = new Tally();
    final transient Map<String, Tally> tallyByUser = new HashMap<>();
  }

  /** A queue in one partition. */
  static final class Standing {
    String label;
    Bound guarantee;
    Bound ceiling;
    float usedOfGuarantee;
    float usedOfPartition;
    long[] mastersLimit;
  }

  static final class Bound {
    long[] size;
    double ofParent;
    double ofPartition;
  }

  static final class User {
    String name;
    float weight;
    boolean isAsking;
    long[] limit;

    /** In the order of its queue's partitions. */
    List<long[]> mastersLimits;
  }

  /** The sum of some applications. */
  static final class Tally {
    final ResourceUsage usage = new ResourceUsage();
    int active;
    int pending;
  }

  /** The root is first. */
  List<Queue> queues;

  private transient boolean countsVcores;

  /** Null while the engine is being rebuilt. It holds the scheduler's lock only for the engine. */
  static QueueReport of(FrugalScheduler scheduler) {
    QueueReport report =
        Settings.JSON.fromJson(scheduler.engine().report("queues", ""), QueueReport.class);
    if (report != null) {
      report.countsVcores = scheduler.settings().config.countsVcores;
      report.sumApplications(scheduler);
    }
    return report;
  }

  private void sumApplications(FrugalScheduler scheduler) {
    Map<String, Queue> byPath = new HashMap<>();
    for (Queue queue : queues) {
      byPath.put(queue.path, queue);
      if (queue.parent != null) {
        queues.get(queue.parent).children.add(queue);
      }
    }
    for (SchedulerApplication<FrugalAttempt> app : scheduler.getSchedulerApplications().values()) {
      FrugalAttempt attempt = app.getCurrentAppAttempt();
      Queue leaf = byPath.get(app.getQueue().getQueueName());
      if (attempt == null || leaf == null) {
        continue;
      }
      List<Tally> tallies = new ArrayList<>();
      tallies.add(leaf.tallyByUser.computeIfAbsent(app.getUser(), user -> new Tally()));
      for (Queue it = leaf; it != null; it = it.parent == null ? null : queues.get(it.parent)) {
        tallies.add(it.tally);
      }
      tallies.forEach(tally -> add(tally, attempt, leaf, scheduler));
    }
  }

  private static void add(
      Tally tally, FrugalAttempt attempt, Queue leaf, FrugalScheduler scheduler) {
    ResourceUsage own = attempt.getAppAttemptResourceUsage();
    for (Standing partition : leaf.partitions) {
      tally.usage.incUsed(partition.label, own.getUsed(partition.label));
      if (!attempt.isStopped()) {
        tally.usage.incPending(partition.label, own.getPending(partition.label));
      }
    }
    RMAppAttempt current = attempt.app.rmApp.getCurrentAppAttempt();
    Container master = current == null || attempt.isStopped() ? null : current.getMasterContainer();
    FrugalNode home = master == null ? null : scheduler.tracker().getNode(master.getNodeId());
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
  Resource limit(long[] amounts) {
    Resource limit = Settings.resource(amounts, 0);
    if (!countsVcores) {
      limit.setVirtualCores(limit.getMemorySize() > 0 ? 1 : 0);
    }
    return limit;
  }
}
