package frugal.yarn.queue;

import frugal.jni.Amounts;
import frugal.yarn.conf.QueueResolver;
import frugal.yarn.conf.Settings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.thirdparty.com.google.common.base.Splitter;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.QueueACL;
import org.apache.hadoop.yarn.api.records.QueueConfigurations;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.QueueState;
import org.apache.hadoop.yarn.api.records.QueueStatistics;
import org.apache.hadoop.yarn.api.records.QueueUserACLInfo;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractUsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ActiveUsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Queue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * A queue as Hadoop's tools see it. Its limits are enforced in the engine. Hadoop reads it under
 * other locks than the scheduler's, so its public methods take none.
 */
public final class FrugalQueue implements Queue {
  final FrugalQueue parent;
  private final String path;
  private final Authorizer authorizer;
  private final QueueMetrics metrics;
  private final boolean hasMetricsByUser;
  private final ActiveUsersManager users;

  /** By label. */
  private final Map<String, QueueResolver.Bounds> portions = new ConcurrentHashMap<>();

  private volatile Settings.Config cluster;
  private volatile Settings.QueueConfig config;
  private volatile Resource largestContainer;
  private volatile List<FrugalQueue> children = Collections.emptyList();

  /** The memory in use, as a share of its guarantee among the nodes without a label. */
  private volatile float usedShare;

  /** The use that each label's available room was last worked out from. */
  private final Map<String, Resource> publishedUse = new HashMap<>();

  /** When it was last known to have an application. */
  public long usedAtMs = Time.monotonicNow();

  FrugalQueue(String path, FrugalQueue parent, Authorizer authorizer, Configuration conf) {
    this.path = path;
    this.parent = parent;
    this.authorizer = authorizer;
    this.hasMetricsByUser =
        conf.getBoolean(
            CapacitySchedulerConfiguration.ENABLE_USER_METRICS,
            CapacitySchedulerConfiguration.DEFAULT_ENABLE_USER_METRICS);
    this.metrics = CSQueueMetrics.forQueue(MetricsName.of(path), parent, hasMetricsByUser, conf);
    this.users = new ActiveUsersManager(metrics);
  }

  void configure(Settings.Config cluster, Settings.QueueConfig config) {
    this.cluster = cluster;
    this.config = config;
    largestContainer = Amounts.toResource(config.maximumAllocation);
  }

  public Settings.QueueConfig config() {
    return config;
  }

  /** Whichever is less of its own largest container and the cluster's. */
  public Resource largestContainer(Resource ofCluster) {
    return Resources.componentwiseMin(largestContainer, ofCluster);
  }

  void setChildren(List<FrugalQueue> children) {
    this.children = children;
  }

  public boolean contains(FrugalQueue other) {
    return other != null && (other.path.equals(path) || contains(other.parent));
  }

  synchronized void bound(Partition partition, QueueResolver.Bounds bounds) {
    publishedUse.remove(partition.name);
    portions.put(partition.name, bounds);
    if (parent != null) {
      // Hadoop looks for the parent's by its path, which may not be its name among the metrics.
      metrics
          .getPartitionQueueMetrics(partition.name)
          .setParent(parent.metrics.getPartitionQueueMetrics(partition.name));
    }
  }

  /** Withdraws the metrics of a queue that is gone, since users can make up any number of names. */
  @SuppressWarnings("LockOnNonEnclosingClassLiteral")
  void retire() {
    portions.keySet().forEach(it -> metrics.setAvailableResourcesToQueue(it, Resources.none()));
    // Each user's are registered under a name that cannot be found again, nor be taken twice.
    if (hasMetricsByUser) {
      return;
    }
    StringBuilder levels = new StringBuilder();
    List<String> parts = Splitter.on('.').splitToList(MetricsName.of(path));
    for (int level = 0; level < parts.size(); level++) {
      levels.append(",q").append(level).append('=').append(parts.get(level));
    }
    List<QueueMetrics> gone = new ArrayList<>(Collections.singleton(metrics));
    for (String label : portions.keySet()) {
      gone.add(metrics.getPartitionQueueMetrics(label));
      metrics
          .getMetricsSystem()
          .unregisterSource("PartitionQueueMetrics,partition=" + label + levels);
    }
    metrics.getMetricsSystem().unregisterSource("QueueMetrics" + levels);
    synchronized (QueueMetrics.class) {
      QueueMetrics.getQueueMetrics().values().removeAll(gone);
    }
    portions.clear();
  }

  /** Publishes what is left of its guarantee, which for the root is all the free room. */
  synchronized void publishAvailable(Partition partition) {
    QueueResolver.Bounds portion = portions.get(partition.name);
    if (portion == null) {
      return;
    }
    Resource used = metrics.getPartitionQueueMetrics(partition.name).getAllocatedResources();
    // In a full cluster, a container's end and the next grant cancel out.
    if (used.equals(publishedUse.put(partition.name, used))) {
      return;
    }
    long[] guarantee = portion.guarantee.size;
    Resource unused = Resources.subtractFrom(Amounts.toResource(guarantee), used);
    Resource left = Resources.componentwiseMax(unused, Resources.none());
    metrics.setAvailableResourcesToQueue(partition.name, left);
    if (partition.name.isEmpty()) {
      usedShare = ratio((double) used.getMemorySize(), (double) guarantee[0]);
    }
  }

  private static float ratio(double part, double whole) {
    return whole > 0 ? (float) (part / whole) : 0;
  }

  /** The full path. */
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
    boolean byPath = cluster.format == Settings.Format.FAIR;
    info.setQueueName(byPath ? path : path.substring(path.lastIndexOf('.') + 1));
    HadoopVersions.describeFurther(info, own);
    Map<String, QueueConfigurations> byLabel = new HashMap<>();
    portions.forEach((label, portion) -> byLabel.put(label, describe(portion)));
    info.setQueueConfigurations(byLabel);
    QueueConfigurations unlabelled = byLabel.get(RMNodeLabelsManager.NO_LABEL);
    info.setCapacity(unlabelled == null ? 0 : unlabelled.getCapacity());
    info.setMaximumCapacity(unlabelled == null ? 0 : unlabelled.getMaxCapacity());
    info.setCurrentCapacity(usedShare);
    boolean isEmpty = metrics.getAppsPending() + metrics.getAppsRunning() == 0;
    QueueState ifStopped = isEmpty ? QueueState.STOPPED : QueueState.DRAINING;
    info.setQueueState(own.stopped ? ifStopped : QueueState.RUNNING);
    info.setAccessibleNodeLabels(getAccessibleNodeLabels());
    info.setDefaultNodeLabelExpression(own.defaultLabel);
    info.setPreemptionDisabled(!(cluster.preempts() && own.preemptable));
    info.setIntraQueuePreemptionDisabled(!own.preemptsWithin());
    info.setQueueStatistics(statistics());
    List<QueueInfo> below = new ArrayList<>();
    if (includeChildQueues) {
      children.forEach(child -> below.add(child.getQueueInfo(recursive, recursive)));
    }
    info.setChildQueues(below);
    return info;
  }

  private QueueConfigurations describe(QueueResolver.Bounds own) {
    QueueConfigurations terms = Records.newRecord(QueueConfigurations.class);
    terms.setCapacity((float) own.guarantee.ofParent);
    terms.setMaxCapacity((float) own.ceiling.ofParent);
    terms.setAbsoluteCapacity((float) own.guarantee.ofPartition);
    terms.setAbsoluteMaxCapacity((float) own.ceiling.ofPartition);
    terms.setMaxAMPercentage(config.masterShare.share);
    terms.setEffectiveMinCapacity(Amounts.toResource(own.guarantee.size));
    terms.setEffectiveMaxCapacity(Amounts.toResource(own.ceiling.size));
    return terms;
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
    List<QueueACL> own = new ArrayList<>(Arrays.asList(QueueACL.values()));
    own.removeIf(acl -> !hasAccess(acl, user));
    rights.add(QueueUserACLInfo.newInstance(path, own));
    children.forEach(child -> rights.addAll(child.getQueueUserAclInfo(user)));
    return rights;
  }

  /** What the authorization provider says, whether or not ACLs are enforced. */
  @Override
  public boolean hasAccess(QueueACL acl, UserGroupInformation user) {
    return authorizer.allows(new Authorizer.Caller(user), acl, path);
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
