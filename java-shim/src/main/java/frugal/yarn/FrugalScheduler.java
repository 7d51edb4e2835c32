package frugal.yarn;

import static org.apache.commons.text.StringEscapeUtils.escapeJava;

import frugal.jni.NativeLibrary;
import frugal.jni.Wire;
import frugal.yarn.conf.CurrentSettings;
import frugal.yarn.conf.Settings;
import frugal.yarn.conf.SettingsSource;
import frugal.yarn.metrics.MetricsService;
import frugal.yarn.metrics.QueueReport;
import frugal.yarn.queue.FrugalQueue;
import frugal.yarn.queue.QueueAccess;
import frugal.yarn.queue.Queues;
import frugal.yarn.queue.Submissions;
import frugal.yarn.scheduler.Allocations;
import frugal.yarn.scheduler.Attempts;
import frugal.yarn.scheduler.BaseScheduler;
import frugal.yarn.scheduler.Cluster;
import frugal.yarn.scheduler.EngineService;
import frugal.yarn.scheduler.FrugalAttempt;
import frugal.yarn.scheduler.FrugalNode;
import frugal.yarn.scheduler.Posts;
import frugal.yarn.scheduler.QueueKeeper;
import frugal.yarn.scheduler.Reports;
import frugal.yarn.scheduler.SchedulerEventHandler;
import frugal.yarn.store.Learning;
import frugal.yarn.web.Backend;
import frugal.yarn.web.ChangeValidator;
import frugal.yarn.web.Endpoint;
import frugal.yarn.web.SchedulerInfoBuilder;
import frugal.yarn.web.WebUi;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.service.CompositeService;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.service.ServiceOperations;
import org.apache.hadoop.thirdparty.com.google.common.annotations.VisibleForTesting;
import org.apache.hadoop.thirdparty.com.google.common.util.concurrent.SettableFuture;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.QueueACL;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.QueueUserACLInfo;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SchedulerResourceTypes;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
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
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.MutableConfScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.MutableConfigurationProvider;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Frugal as a YARN scheduler: the value for {@code yarn.resourcemanager.scheduler.class}. */
public class FrugalScheduler extends AbstractYarnScheduler<FrugalAttempt, FrugalNode>
    implements MutableConfScheduler, Backend.Provider {
  private static final Logger LOG = LoggerFactory.getLogger(FrugalScheduler.class);

  /** They stop in the reverse of the order in which they were added. */
  private final Services services = new Services();

  private SettingsSource source;
  private CurrentSettings settings;
  private Cluster cluster;
  private EngineService engine;
  private Reports reports;
  private Allocations allocations;
  private SchedulerEventHandler eventHandler;
  private QueueKeeper keeper;
  private QueueAccess access;
  private Submissions submissions;
  private Backend backend;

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
    source = new SettingsSource(rmContext);
    source.init(conf);
    Settings first = new Settings(source.read(conf), Collections.emptySet());
    settings = new CurrentSettings(first, this::setAllocationLimits);
    applications = new ConcurrentHashMap<>();
    cluster =
        new Cluster(conf, rmContext, settings, new Base(), nodeTracker, new Attempts(applications));
    Learning learning =
        new Learning(
            conf, topic -> reports.get(topic), (topic, body) -> engine.report(topic, body));
    engine = new EngineService(writeLock, rmContext, settings, cluster, learning::teach);
    keeper = new QueueKeeper(writeLock, settings, cluster.queues, cluster.applications, engine);
    allocations = new Allocations(cluster, engine);
    eventHandler = new SchedulerEventHandler(rmContext, cluster, keeper, engine);
    access = new QueueAccess(settings, cluster.queues);
    access.installEarly(rmContext, conf);
    submissions =
        new Submissions(settings, cluster.queues, access, this::getMaxClusterLevelAppPriority);
    rmContext.getQueuePlacementManager().updateRules(Collections.singletonList(submissions));

    reports = new Reports(engine, readLock, cluster, settings);
    Supplier<QueueReport> queueReport =
        () -> QueueReport.of(reports, settings.get(), cluster.attempts, nodeTracker);
    backend =
        new Backend(
            reports,
            new Posts(cluster, engine),
            learning,
            new SchedulerInfoBuilder(queueReport, cluster.queues, cluster.limits, submissions),
            new ChangeValidator(source, keeper));
    WebUi.install(conf);

    services.add(
        engine, learning, keeper, new MetricsService(engine, reports, cluster.queues, queueReport));
    services.init(conf);
    super.serviceInit(conf);
  }

  private void setAllocationLimits(Settings next) {
    minimumAllocation = next.minimumAllocation;
    initMaximumResourceCapability(next.maximumAllocation);
  }

  @Override
  protected void serviceStart() throws Exception {
    access.install(rmContext, getConfig());
    services.start();
    Endpoint.install(rmContext.getResourceManager());
    super.serviceStart();
    LOG.info("Frugal {} is the scheduler", Wire.RELEASE);
    LOG.info("The queues come from {}", settings.get().origin());
  }

  @Override
  protected void serviceStop() throws Exception {
    services.stop();
    ServiceOperations.stop(source);
    super.serviceStop();
  }

  /** Applies new settings whole or not at all. The base class would start the monitors here. */
  @Override
  public void reinitialize(Configuration conf, RMContext context) throws IOException {
    try {
      keeper.refresh(source.read(conf));
    } catch (RuntimeException e) {
      // Hadoop takes a stored change back only after a checked exception.
      throw new IOException("Frugal cannot use these settings: " + e, e);
    }
  }

  @Override
  public boolean isConfigurationMutable() {
    return source.store() != null;
  }

  @Override
  public MutableConfigurationProvider getMutableConfProvider() {
    return source.store();
  }

  @Override
  public Configuration getConfiguration() {
    return isConfigurationMutable() ? source.store().getConfiguration() : getConfig();
  }

  /** Null if no queue, or more than one, has this name. */
  @Override
  public FrugalQueue getQueue(String name) {
    return cluster.queues.find(name);
  }

  /** Applications come back as events, and containers with their nodes. */
  @Override
  public void recover(RMState state) {}

  @Override
  public void handle(SchedulerEvent event) {
    eventHandler.handle(event);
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

  @Override
  public void killContainer(RMContainer container) {
    cluster.containers.preempt(container);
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
    return cluster
        .attempts
        .all()
        .filter(attempt -> queue.contains(attempt.app.queue))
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
    return access.check(user, acl, queueName);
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

  @Override
  public Resource getMaximumResourceCapability() {
    return cluster.limits.maximum();
  }

  @Override
  public Resource getMaximumResourceCapability(String queueName) {
    return cluster.limits.maximum(cluster.queues.find(queueName));
  }

  @Override
  public Resource getNormalizedResource(Resource requested, Resource largest) {
    return cluster.limits.normalize(requested, largest);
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
    return settings.get().calculator;
  }

  @Override
  public EnumSet<SchedulerResourceTypes> getSchedulingResourceTypes() {
    return settings.get().config.countsVcores
        ? EnumSet.of(SchedulerResourceTypes.MEMORY, SchedulerResourceTypes.CPU)
        : EnumSet.of(SchedulerResourceTypes.MEMORY);
  }

  @Override
  public Backend backend() {
    return backend;
  }

  /**
   * Checks the engine's own invariants, and compares its books with Hadoop's objects. Safe at any
   * time and from any thread; scheduling goes on between its slices.
   *
   * @return a line for each fault; empty when all agrees
   */
  public List<String> audit() {
    return reports.audit();
  }

  @VisibleForTesting
  EngineService engine() {
    return engine;
  }

  @VisibleForTesting
  QueueKeeper keeper() {
    return keeper;
  }

  @VisibleForTesting
  Queues queues() {
    return cluster.queues;
  }

  private static final class Services extends CompositeService {
    Services() {
      super("Frugal");
    }

    void add(Service... services) {
      Arrays.stream(services).forEach(this::addService);
    }
  }

  private final class Base implements BaseScheduler {
    @Override
    public void nodeUpdate(RMNode node) {
      FrugalScheduler.this.nodeUpdate(node);
    }

    @Override
    public void updateNodeResource(RMNode node, ResourceOption size) {
      FrugalScheduler.this.updateNodeResource(node, size);
    }

    @Override
    public void recoverContainer(RMNode node, NMContainerStatus report) {
      recoverContainersOnNode(Collections.singletonList(report), node);
    }

    @Override
    public void releaseContainer(FrugalAttempt attempt, ContainerId id) {
      releaseContainers(Collections.singletonList(id), attempt);
    }

    @Override
    public void completeContainer(
        RMContainer container, ContainerStatus status, RMContainerEventType cause) {
      completedContainer(container, status, cause);
    }
  }
}
