package frugal.yarn;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.QueueACL;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.QueueState;
import org.apache.hadoop.yarn.api.records.QueueStatistics;
import org.apache.hadoop.yarn.api.records.QueueUserACLInfo;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractUsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ActiveUsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Queue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * A queue as Hadoop's tools see it. Its limits are enforced in the engine. Hadoop reads it under
 * other locks than the scheduler's, so its public methods take none.
 */
final class FrugalQueue implements Queue {
  final FrugalQueue parent;
  private final String path;
  private final QueueMetrics metrics;
  private final ActiveUsersManager users;

  private volatile Settings.QueueConfig config;
  private volatile List<FrugalQueue> children = Collections.emptyList();

  /** The memory in use, as a share of its guarantee among the nodes without a label. */
  private volatile float usedShare;

  FrugalQueue(String path, FrugalQueue parent, Configuration conf) {
    this.path = path;
    this.parent = parent;
    boolean perUser =
        conf.getBoolean(
            CapacitySchedulerConfiguration.ENABLE_USER_METRICS,
            CapacitySchedulerConfiguration.DEFAULT_ENABLE_USER_METRICS);
    this.metrics = QueueMetrics.forQueue(path, parent, perUser, conf);
    this.users = new ActiveUsersManager(metrics);
  }

  void configure(Settings.QueueConfig config) {
    this.config = config;
  }

  void setChildren(List<FrugalQueue> children) {
    this.children = children;
  }

  String shortName() {
    return path.substring(path.lastIndexOf('.') + 1);
  }

  boolean contains(FrugalQueue other) {
    return other != null && (other.path.equals(path) || contains(other.parent));
  }

  /** Publishes what is left of its guarantee, which for the root is all the free room. */
  void publishAvailable(Partition partition) {
    Resource guarantee = Resources.multiplyAndRoundDown(partition.capacity, config.guarantee);
    Resource used = metrics.getPartitionQueueMetrics(partition.name).getAllocatedResources();
    Resource left =
        Resources.componentwiseMax(Resources.subtract(guarantee, used), Resources.none());
    metrics.setAvailableResourcesToQueue(partition.name, left);
    if (partition.name.isEmpty()) {
      usedShare = ratio((double) used.getMemorySize(), (double) guarantee.getMemorySize());
    }
  }

  private static float ratio(double part, double whole) {
    return whole > 0 ? (float) (part / whole) : 0;
  }

  /** The full path. Hadoop finds a queue's parent among the metrics by this name. */
  @Override
  public String getQueueName() {
    return path;
  }

  @Override
  public QueueMetrics getMetrics() {
    return metrics;
  }

  @Override
  public QueueInfo getQueueInfo(boolean includeChildQueues, boolean recursive) {
    Settings.QueueConfig own = config;
    QueueInfo info = Records.newRecord(QueueInfo.class);
    info.setQueueName(shortName());
    HadoopVersions.setQueuePath(info, path);
    // Hadoop's tools show shares of the parent queue; the engine has shares of the cluster.
    info.setCapacity(parent == null ? 1 : ratio(own.guarantee, parent.config.guarantee));
    info.setMaximumCapacity(parent == null ? 1 : ratio(own.ceiling, parent.config.ceiling));
    info.setCurrentCapacity(usedShare);
    info.setQueueState(own.stopped ? QueueState.STOPPED : QueueState.RUNNING);
    info.setAccessibleNodeLabels(getAccessibleNodeLabels());
    info.setDefaultNodeLabelExpression(own.defaultLabel);
    info.setPreemptionDisabled(true);
    info.setIntraQueuePreemptionDisabled(true);
    info.setQueueStatistics(statistics());
    List<QueueInfo> below = new ArrayList<>();
    if (includeChildQueues) {
      children.forEach(child -> below.add(child.getQueueInfo(recursive, recursive)));
    }
    info.setChildQueues(below);
    return info;
  }

  private QueueStatistics statistics() {
    QueueStatistics statistics = Records.newRecord(QueueStatistics.class);
    statistics.setNumAppsSubmitted(metrics.getAppsSubmitted());
    statistics.setNumAppsPending(metrics.getAppsPending());
    statistics.setNumAppsRunning(metrics.getAppsRunning());
    statistics.setNumAppsCompleted(metrics.getAppsCompleted());
    statistics.setNumAppsFailed(metrics.getAppsFailed());
    statistics.setNumAppsKilled(metrics.getAppsKilled());
    statistics.setNumActiveUsers(metrics.getActiveUsers());
    statistics.setAvailableMemoryMB(metrics.getAvailableMB());
    statistics.setAvailableVCores(metrics.getAvailableVirtualCores());
    statistics.setAllocatedMemoryMB(metrics.getAllocatedMB());
    statistics.setAllocatedVCores(metrics.getAllocatedVirtualCores());
    statistics.setAllocatedContainers(metrics.getAllocatedContainers());
    statistics.setPendingMemoryMB(metrics.getPendingMB());
    statistics.setPendingVCores(metrics.getPendingVirtualCores());
    statistics.setPendingContainers(metrics.getPendingContainers());
    // Left unset, these would read as -1.
    statistics.setReservedMemoryMB(0);
    statistics.setReservedVCores(0);
    statistics.setReservedContainers(0);
    return statistics;
  }

  @Override
  public List<QueueUserACLInfo> getQueueUserAclInfo(UserGroupInformation user) {
    List<QueueUserACLInfo> rights = new ArrayList<>();
    rights.add(QueueUserACLInfo.newInstance(path, Arrays.asList(QueueACL.values())));
    children.forEach(child -> rights.addAll(child.getQueueUserAclInfo(user)));
    return rights;
  }

  /** Frugal does not start under an ACL that restricts anyone. */
  @Override
  public boolean hasAccess(QueueACL acl, UserGroupInformation user) {
    return true;
  }

  @Override
  public AbstractUsersManager getAbstractUsersManager() {
    return users;
  }

  @Override
  public Set<String> getAccessibleNodeLabels() {
    return new HashSet<>(config.accessibleLabels);
  }

  @Override
  public String getDefaultNodeLabelExpression() {
    return config.defaultLabel;
  }

  @Override
  public Priority getDefaultApplicationPriority() {
    return Priority.newInstance(config.defaultPriority);
  }

  // The remaining methods feed a queue's own accounts, which Frugal keeps in the engine.

  @Override
  public void recoverContainer(
      Resource cluster, SchedulerApplicationAttempt attempt, RMContainer container) {}

  @Override
  public void incPendingResource(String label, Resource amount) {}

  @Override
  public void decPendingResource(String label, Resource amount) {}

  @Override
  public void incReservedResource(String label, Resource amount) {}

  @Override
  public void decReservedResource(String label, Resource amount) {}
}
