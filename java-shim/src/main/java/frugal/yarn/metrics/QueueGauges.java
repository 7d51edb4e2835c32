package frugal.yarn.metrics;

import static org.apache.hadoop.yarn.nodelabels.CommonNodeLabelsManager.NO_LABEL;

import frugal.yarn.conf.QueueResolver;
import frugal.yarn.metrics.QueueReport.Standing;
import frugal.yarn.queue.FrugalQueue;
import frugal.yarn.queue.Queues;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueueMetrics;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * The metrics that Capacity adds to a queue's common ones. As there, they are of the nodes without
 * a label. For one thread.
 */
final class QueueGauges {
  private final Queues queues;

  /** What each user's masters were last said to use. Hadoop takes only changes to that. */
  private Map<CSQueueMetrics, Map<String, Resource>> masters = new HashMap<>();

  QueueGauges(Queues queues) {
    this.queues = queues;
  }

  void publish(QueueReport report) {
    Map<CSQueueMetrics, Map<String, Resource>> present = new HashMap<>();
    for (QueueReport.Queue queue : report.queues) {
      FrugalQueue known = queues.find(queue.path);
      if (known == null) {
        continue; // It was removed after the report.
      }
      CSQueueMetrics metrics = (CSQueueMetrics) known.getMetrics();
      Standing standing = queue.partitions.get(0);
      publishShares(metrics, standing, report);
      if (queue.children.isEmpty()) {
        metrics.setAMResouceLimit(NO_LABEL, report.limit(standing.mastersLimit));
      }
      for (QueueReport.User user : queue.users) {
        metrics.setAMResouceLimitForUser(
            NO_LABEL, user.name, report.limit(user.mastersLimits.get(0)));
      }
      Map<String, Resource> used = present.computeIfAbsent(metrics, absent -> new HashMap<>());
      queue.tallyByUser.forEach((user, tally) -> used.put(user, tally.usage.getAMUsed()));
    }
    publishMasters(present);
  }

  private static void publishShares(CSQueueMetrics metrics, Standing standing, QueueReport report) {
    QueueResolver.Bound least = standing.guarantee;
    QueueResolver.Bound most = standing.ceiling;
    metrics.setUsedCapacity(NO_LABEL, standing.usedOfGuarantee);
    metrics.setAbsoluteUsedCapacity(NO_LABEL, standing.usedOfPartition);
    metrics.setGuaranteedResources(NO_LABEL, report.limit(least.size));
    metrics.setGuaranteedCapacities(NO_LABEL, (float) least.ofParent, (float) least.ofPartition);
    metrics.setMaxCapacityResources(NO_LABEL, report.limit(most.size));
    metrics.setMaxCapacities(NO_LABEL, (float) most.ofParent, (float) most.ofPartition);
  }

  private void publishMasters(Map<CSQueueMetrics, Map<String, Resource>> present) {
    present.forEach(
        (metrics, users) -> {
          Map<String, Resource> before = masters.computeIfAbsent(metrics, it -> new HashMap<>());
          users.forEach(
              (user, used) -> {
                Resource last = before.containsKey(user) ? before.remove(user) : Resources.none();
                metrics.incAMUsed(NO_LABEL, user, Resources.subtract(used, last));
              });
        });
    // What is left is of users and queues that have gone.
    masters.forEach(
        (metrics, users) -> users.forEach((user, used) -> metrics.decAMUsed(NO_LABEL, user, used)));
    masters = present;
  }
}
