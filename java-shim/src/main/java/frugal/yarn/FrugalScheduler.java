package frugal.yarn;

import static org.apache.commons.text.StringEscapeUtils.escapeJava;

import java.io.IOException;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.thirdparty.com.google.common.util.concurrent.SettableFuture;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.QueueACL;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.QueueUserACLInfo;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SchedulerResourceTypes;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStore.RMState;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.records.ApplicationStateData;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ClusterNodeTracker;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Frugal as a YARN scheduler: the value for {@code yarn.resourcemanager.scheduler.class}. */
public class FrugalScheduler extends AbstractYarnScheduler<FrugalAttempt, FrugalNode> {
  private static final Logger LOG = LoggerFactory.getLogger(FrugalScheduler.class);

  private volatile Settings settings;
  private Cluster cluster;
  private EngineService engine;
  private Allocations allocations;
  private SchedulerEventHandler dispatch;
  private Dashboards dashboards;
  private QueueKeeper keeper;
  private Submissions submissions;

  public FrugalScheduler() {
    super(FrugalScheduler.class.getName());
  }

  @Override
  public void setRMContext(RMContext context) {
    rmContext = context;
  }

  /** Recovered applications arrive before the start, so the engine must exist from here on. */
  @Override
  public void serviceInit(Configuration conf) throws Exception {
    NativeLibrary.load();
    adopt(new Settings(new ConfigurationSnapshot(rmContext, conf, conf), Collections.emptySet()));
    applications = new ConcurrentHashMap<>();
    cluster = new Cluster(this, rmContext, settings, OperatorSizes.follow(rmContext, conf));
    engine = new EngineService(writeLock, rmContext, cluster, new Learning(conf), settings);
    allocations = new Allocations(this, cluster, engine);
    dispatch = new SchedulerEventHandler(this, rmContext, cluster, engine);
    keeper = new QueueKeeper(this, writeLock, cluster.applications);
    submissions = new Submissions(this);
    rmContext.getQueuePlacementManager().updateRules(Collections.singletonList(submissions));
    dashboards = new Dashboards(this, conf);
    super.serviceInit(conf);
  }

  @Override
  protected void serviceStart() throws Exception {
    engine.start();
    keeper.start();
    Endpoint.install(rmContext.getResourceManager());
    dashboards.start();
    super.serviceStart();
    LOG.info("Frugal {} is the scheduler", Native.RELEASE);
    LOG.info("The queues come from {}", settings.source.origin(settings.config.format));
  }

  @Override
  protected void serviceStop() throws Exception {
    if (dashboards != null) {
      dashboards.stop();
    }
    if (keeper != null) {
      keeper.stop();
    }
    if (engine != null) {
      engine.stop();
    }
    super.serviceStop();
  }

  /** Applies new settings whole or not at all. The base class would start the monitors here. */
  @Override
  public void reinitialize(Configuration conf, RMContext context) throws IOException {
    keeper.refresh(new ConfigurationSnapshot(rmContext, getConfig(), conf));
  }

  void adopt(Settings next) {
    for (String notice : next.notices) {
      if (settings != null && settings.notices.contains(notice)) {
        continue;
      }
      // Even the shipped file has settings that act differently.
      if (notice.contains(") acts differently: ")) {
        LOG.info("{}", notice);
      } else {
        LOG.warn("{}", notice);
      }
    }
    settings = next;
    minimumAllocation = Settings.resource(next.config.minimumAllocation, 0);
    initMaximumResourceCapability(Settings.resource(next.config.maximumAllocation, 0));
  }

  /** Applications come back as events, and containers with their nodes. */
  @Override
  public void recover(RMState state) {}

  @Override
  public void handle(SchedulerEvent event) {
    dispatch.handle(event);
  }

  /** Hadoop's own part of a node's heartbeat: containers that began or ended, and its load. */
  void update(RMNode node) {
    nodeUpdate(node);
  }

  @Override
  public Allocation allocate(
      ApplicationAttemptId id,
      List<ResourceRequest> asks,
      List<SchedulingRequest> schedulingRequests,
      List<ContainerId> releases,
      List<String> blacklistAdditions,
      List<String> blacklistRemovals,
      ContainerUpdates updates) {
    return allocations
        .answer(
            id, asks, schedulingRequests, releases, blacklistAdditions, blacklistRemovals, updates)
        .orElse(EMPTY_ALLOCATION);
  }

  void release(FrugalAttempt attempt, ContainerId id) {
    releaseContainers(Collections.singletonList(id), attempt);
  }

  @Override
  public void completedContainer(
      RMContainer container, ContainerStatus status, RMContainerEventType cause) {
    engine.change(() -> super.completedContainer(container, status, cause));
  }

  @Override
  protected void completedContainerInternal(
      RMContainer container, ContainerStatus status, RMContainerEventType cause) {
    cluster.containers.end(container, status, cause);
  }

  /** Ends a container as preempted, which MapReduce does not count against the task. */
  @Override
  public void killContainer(RMContainer container) {
    ContainerStatus status =
        SchedulerUtils.createPreemptedContainerStatus(
            container.getContainerId(), SchedulerUtils.PREEMPTED_CONTAINER);
    completedContainer(container, status, RMContainerEventType.KILL);
  }

  /** Ends a container, if there is one, through no fault of its own. */
  void abort(RMContainer container, String why, RMContainerEventType cause) {
    if (container != null) {
      ContainerId id = container.getContainerId();
      completedContainer(container, SchedulerUtils.createAbnormalContainerStatus(id, why), cause);
    }
  }

  /** The ResourceManager checks no queue ACL for another scheduler, so that is done here. */
  @Override
  public Priority checkAndGetApplicationPriority(
      Priority requested, UserGroupInformation user, String queueName, ApplicationId id)
      throws YarnException {
    return submissions.admit(requested, user, queueName, id);
  }

  @Override
  public long checkAndGetApplicationLifetime(String queueName, long requested) {
    return submissions.lifetime(queueName, requested);
  }

  /** The same, as Hadoop 3.5 calls it. */
  public long checkAndGetApplicationLifetime(String queueName, long requested, RMAppImpl app) {
    return submissions.lifetime(queueName, requested);
  }

  @Override
  public long getMaximumApplicationLifetime(String queueName) {
    return submissions.longestLifetime(queueName);
  }

  @Override
  public Priority updateApplicationPriority(
      Priority requested,
      ApplicationId id,
      SettableFuture<Object> stored,
      UserGroupInformation user)
      throws YarnException {
    RMApp app = rmContext.getRMApps().get(id);
    if (app == null || !applications.containsKey(id)) {
      throw new YarnException(id + " is not in the scheduler, so its priority cannot change");
    }
    Priority priority = submissions.reprioritise(requested, user, app.getQueue(), id);
    app.getApplicationSubmissionContext().setPriority(priority);
    ApplicationStateData state =
        ApplicationStateData.newInstance(
            app.getSubmitTime(),
            app.getStartTime(),
            app.getApplicationSubmissionContext(),
            app.getUser(),
            app.getRealUser(),
            app.getCallerContext());
    state.setApplicationTimeouts(app.getApplicationTimeouts());
    state.setLaunchTime(app.getLaunchTime());
    rmContext.getStateStore().updateApplicationStateSynchronously(state, false, stored);
    engine.changeOrThrow(() -> cluster.applications.prioritise(id, priority));
    return priority;
  }

  @Override
  public QueueInfo getQueueInfo(String name, boolean includeChildQueues, boolean recursive)
      throws IOException {
    FrugalQueue queue = cluster.queues.find(name);
    if (queue == null) {
      throw new IOException("No queue, or more than one, is named " + escapeJava(name));
    }
    return queue.getQueueInfo(includeChildQueues, recursive);
  }

  @Override
  public List<ApplicationAttemptId> getAppsInQueue(String name) {
    FrugalQueue queue = cluster.queues.find(name);
    if (queue == null) {
      return null;
    }
    return applications.values().stream()
        .map(SchedulerApplication::getCurrentAppAttempt)
        .filter(attempt -> attempt != null && queue.contains(attempt.app.queue))
        .map(FrugalAttempt::getApplicationAttemptId)
        .sorted()
        .collect(Collectors.toList());
  }

  @Override
  public List<QueueUserACLInfo> getQueueUserAclInfo() {
    try {
      return root().getQueueUserAclInfo(UserGroupInformation.getCurrentUser());
    } catch (IOException nobody) {
      return Collections.emptyList();
    }
  }

  @Override
  public boolean checkAccess(UserGroupInformation user, QueueACL acl, String queueName) {
    return submissions.checkAccess(user, acl, queueName);
  }

  @Override
  public QueueMetrics getRootQueueMetrics() {
    return root().getMetrics();
  }

  private FrugalQueue root() {
    return cluster.queues.get(0);
  }

  @Override
  public void preValidateMoveApplication(ApplicationId id, String queue) throws YarnException {
    keeper.checkMove(id, queue);
  }

  @Override
  public String moveApplication(ApplicationId id, String queue) throws YarnException {
    return keeper.move(id, queue);
  }

  /** Hadoop goes by the largest node's present size, but a node with an agent can offer more. */
  @Override
  public Resource getMaximumResourceCapability() {
    Resource largest = super.getMaximumResourceCapability();
    long mb = Math.min(cluster.sizes.largestMb(), settings.config.maximumAllocation[0]);
    if (mb > largest.getMemorySize()) {
      largest = Resource.newInstance(largest);
      largest.setMemorySize(mb);
    }
    return largest;
  }

  @Override
  public Resource getMaximumResourceCapability(String queueName) {
    FrugalQueue queue = cluster.queues.find(queueName);
    Resource ofCluster = getMaximumResourceCapability();
    return queue == null ? ofCluster : queue.largestContainer(ofCluster);
  }

  @Override
  public Resource getNormalizedResource(Resource requested, Resource largest) {
    Settings current = settings;
    return SchedulerUtils.getNormalizedResource(
        requested, current.calculator, minimumAllocation, largest, current.increment);
  }

  @Override
  public boolean placementConstraintEnabled() {
    return true;
  }

  @Override
  public int getNumClusterNodes() {
    return nodeTracker.nodeCount();
  }

  @Override
  public ResourceCalculator getResourceCalculator() {
    return settings.calculator;
  }

  @Override
  public EnumSet<SchedulerResourceTypes> getSchedulingResourceTypes() {
    return settings.config.countsVcores
        ? EnumSet.of(SchedulerResourceTypes.MEMORY, SchedulerResourceTypes.CPU)
        : EnumSet.of(SchedulerResourceTypes.MEMORY);
  }

  /** What requests are cut down to. Draining nodes shrink to nothing; requests must not follow. */
  Resource largestContainer() {
    Resource largest = getMaximumResourceCapability();
    return largest.getMemorySize() > 0
        ? largest
        : Settings.resource(settings.config.maximumAllocation, 0);
  }

  /** Capacity refuses a request over its queue's limit, but may round one up beyond it. */
  Resource largestContainer(FrugalQueue queue) {
    return settings.config.format == Settings.Format.FAIR
        ? queue.largestContainer(largestContainer())
        : largestContainer();
  }

  /** Null unless this very attempt is the latest. Hadoop's lookup ignores the attempt's number. */
  FrugalAttempt currentAttempt(ApplicationAttemptId id) {
    FrugalAttempt attempt = getApplicationAttempt(id);
    return attempt != null && attempt.getApplicationAttemptId().equals(id) ? attempt : null;
  }

  /** Takes a node's checked facts, from any thread. False if the node is not known here. */
  boolean probed(NodeId id, String hardware) throws YarnException {
    NodeSizes.Offers offers = QueueResolver.offers(settings, hardware);
    boolean known = nodeTracker.exists(id);
    engine.changeOrThrow(() -> cluster.nodes.probed(id, hardware, offers));
    return known;
  }

  EngineService engine() {
    return engine;
  }

  Settings settings() {
    return settings;
  }

  Dashboards dashboards() {
    return dashboards;
  }

  QueueKeeper keeper() {
    return keeper;
  }

  Queues queues() {
    return cluster.queues;
  }

  ClusterNodeTracker<FrugalNode> tracker() {
    return nodeTracker;
  }

  /**
   * Checks the engine's own invariants, and compares its books with Hadoop's objects. Safe at any
   * time and from any thread, but scheduling pauses while it runs.
   *
   * @return a line for each fault; empty when all agrees
   */
  public List<String> audit() {
    return engine.audit();
  }

  /**
   * For tests: makes the engine panic, as if it were serving this application or, if null, none.
   */
  void forcePanic(ApplicationId blamed) {
    engine.change(() -> cluster.events.panic(cluster.applications.get(blamed)));
  }

  /**
   * How many times the engine has been rebuilt, after a failure or for new cluster-wide settings.
   */
  int rebuilds() {
    return engine.rebuilds();
  }
}
