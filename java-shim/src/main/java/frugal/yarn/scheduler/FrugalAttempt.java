package frugal.yarn.scheduler;

import static org.apache.commons.text.StringEscapeUtils.escapeJava;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.RejectedSchedulingRequest;
import org.apache.hadoop.yarn.api.records.RejectionReason;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.api.records.UpdateContainerError;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.apache.hadoop.yarn.server.resourcemanager.RMAuditLogger;
import org.apache.hadoop.yarn.server.resourcemanager.RMAuditLogger.AuditConstants;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerFinishedEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.NodeType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ContainerRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.AppPlacementAllocator;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.server.utils.BuilderUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hadoop's record of one attempt: its asks, its containers, and what its master is yet to hear. */
public final class FrugalAttempt extends SchedulerApplicationAttempt {
  private static final Logger LOG = LoggerFactory.getLogger(FrugalAttempt.class);

  /** The name under which the stock schedulers write containers to the audit log. */
  private static final String AUDITED_AS = "SchedulerApp";

  public final FrugalApp app;

  /** The places where the master may not go. Hadoop's own copy cannot be listed. */
  final Set<String> masterBlacklist = new HashSet<>();

  /** The blacklist that the engine has, and whether that is the master's. */
  Set<String> sentBlacklist = Collections.emptySet();

  boolean sentBlacklistIsMasters = true;

  /** The containers that wait to grow, by the id of the ask for that. */
  final Map<Long, Resizes.Increase> increases = new HashMap<>();

  private final RMAppAttempt rmAttempt;
  private final RMContext taskContext;
  private final List<Container> increased = new ArrayList<>();
  private final List<Container> decreased = new ArrayList<>();
  private final Set<ContainerId> toBePreempted = new HashSet<>();
  private final List<RejectedSchedulingRequest> rejected = new ArrayList<>();
  private SchedulerRequestKey lastKey;
  private boolean showsReason;
  private boolean masterEnded;
  private boolean complained;

  FrugalAttempt(ApplicationAttemptId id, FrugalApp app, RMContext context) {
    super(id, app.user, app.queue, app.queue.getAbstractUsersManager(), context);
    this.app = app;
    this.taskContext = TaskContext.of(context);
    this.rmAttempt = app.rmApp.getCurrentAppAttempt();
  }

  /** Grants come in runs for one ask, and a key is costly to make. */
  SchedulerRequestKey key(int priority, long request) {
    if (lastKey == null
        || lastKey.getPriority().getPriority() != priority
        || lastKey.getAllocationRequestId() != request) {
      lastKey = new SchedulerRequestKey(Priority.newInstance(priority), request, null);
    }
    return lastKey;
  }

  /** The rows of an ask, by host, rack or {@code *}. */
  Map<String, ResourceRequest> rows(SchedulerRequestKey key) {
    AppPlacementAllocator<FrugalNode> ask = getAppPlacementAllocator(key);
    if (ask == null) {
      return Collections.emptyMap();
    }
    SchedulingRequest constrained = ask.getSchedulingRequest();
    if (constrained == null) {
      return ask.getResourceRequests();
    }
    ResourceRequest any =
        ResourceRequest.newBuilder()
            .priority(key.getPriority())
            .allocationRequestId(key.getAllocationRequestId())
            .capability(constrained.getResourceSizing().getResources())
            .numContainers(constrained.getResourceSizing().getNumAllocations())
            .nodeLabelExpression(ask.getPrimaryRequestedNodePartition())
            .build();
    return Collections.singletonMap(ResourceRequest.ANY, any);
  }

  /** Null for an ask that is made of resource requests. */
  SchedulingRequest schedulingRequest(SchedulerRequestKey key) {
    AppPlacementAllocator<FrugalNode> ask = getAppPlacementAllocator(key);
    return ask == null ? null : ask.getSchedulingRequest();
  }

  /** How many containers were granted for this row's ask that the master has not collected. */
  int undelivered(ResourceRequest row) {
    readLock.lock();
    try {
      int count = 0;
      for (RMContainer granted : newlyAllocatedContainers) {
        Container container = granted.getContainer();
        if (container.getAllocationRequestId() == row.getAllocationRequestId()
            && container.getPriority().equals(row.getPriority())
            && container.getResource().equals(row.getCapability())) {
          count++;
        }
      }
      return count;
    } finally {
      readLock.unlock();
    }
  }

  /** Makes a container for an ask, or returns null if Hadoop does not have the rows for it. */
  RMContainer grant(SchedulerRequestKey key, FrugalNode node, NodeType locality, boolean loan) {
    writeLock.lock();
    try {
      if (isStopped || !appSchedulingInfo.checkAllocation(locality, node, key)) {
        return null;
      }
      Map<String, ResourceRequest> rows = rows(key);
      // Beside `*`, an ask that names a host has a row for that and one for its rack.
      NodeType wanted = rows.size() > 1 ? NodeType.NODE_LOCAL : NodeType.OFF_SWITCH;
      RMContainerImpl container = newContainer(key, node, rows.get(ResourceRequest.ANY));
      tag(container, schedulingRequest(key), loan);
      ContainerId id = container.getContainerId();
      container.setContainerRequest(appSchedulingInfo.allocate(locality, node, key, container));
      newlyAllocatedContainers.add(container);
      liveContainers.put(id, container);
      attemptResourceUsage.incUsed(node.getPartition(), container.getAllocatedResource());
      if (isWaitingForAMContainer()) {
        showReason(AMState.ASSIGNED.getDiagnosticMessage());
        showsReason = false; // From here Hadoop writes and clears the master's progress itself.
      }
      container.handle(new RMContainerEvent(id, RMContainerEventType.START));
      incNumAllocatedContainers(locality, wanted);
      audit(AuditConstants.ALLOC_CONTAINER, container, node);
      return container;
    } finally {
      writeLock.unlock();
    }
  }

  private static void tag(RMContainerImpl container, SchedulingRequest request, boolean loan) {
    if (request != null || loan) {
      Set<String> tags =
          request == null ? new HashSet<>() : new HashSet<>(request.getAllocationTags());
      if (loan) {
        tags.add(Booking.LOAN_TAG);
      }
      container.setAllocationTags(tags);
      container.getContainer().setAllocationTags(tags);
    }
  }

  private RMContainerImpl newContainer(
      SchedulerRequestKey key, FrugalNode node, ResourceRequest ask) {
    Container container =
        BuilderUtils.newContainer(
            ContainerId.newContainerId(attemptId, getNewContainerId()),
            node.getNodeID(),
            node.getHttpAddress(),
            ask.getCapability(),
            key.getPriority(),
            null,
            key.getAllocationRequestId());
    // Hadoop lowers the pending metrics of the container's label, so that must be the ask's.
    RMContainerImpl granted =
        new RMContainerImpl(
            container,
            key,
            attemptId,
            node.getNodeID(),
            getUser(),
            isWaitingForAMContainer() ? rmContext : taskContext,
            ask.getNodeLabelExpression());
    granted.setQueueName(getQueueName());
    return granted;
  }

  /**
   * Ends a live container.
   *
   * @return the rows that it was granted for if the master never collected it, or else null
   */
  ContainerRequest end(
      RMContainer container, FrugalNode node, ContainerStatus status, RMContainerEventType cause) {
    // The master collects under this lock alone.
    writeLock.lock();
    try {
      ContainerId id = container.getContainerId();
      ContainerRequest unserved = container.getContainerRequest();
      if (unserved != null) {
        newlyAllocatedContainers.remove(container);
        ((RMContainerImpl) container).setContainerRequest(null);
      }
      liveContainers.remove(id);
      toBePreempted.remove(id);
      release(container, node.getPartition());
      lastMemoryAggregateAllocationUpdateTime = -1;
      if (container.isAMContainer() && attemptId.equals(id.getApplicationAttemptId())) {
        // Hadoop is about to copy the attempt's diagnostics into the application's, for good.
        showReason("");
        masterEnded = true;
      }
      // A container that was never collected can be killed, but not released or finished.
      RMContainerEventType event = unserved == null ? cause : RMContainerEventType.KILL;
      container.handle(new RMContainerFinishedEvent(id, status, event));
      audit(AuditConstants.RELEASE_CONTAINER, container, node);
      return unserved;
    } finally {
      writeLock.unlock();
    }
  }

  /** Follows a container whose node was given another label. */
  void moveUsage(RMContainer container, String from, String to) {
    release(container, from);
    charge(container, to);
  }

  private void charge(RMContainer container, String partition) {
    Resource size = container.getAllocatedResource();
    attemptResourceUsage.incUsed(partition, size);
    queue.getMetrics().allocateResources(partition, getUser(), 1, size, false);
  }

  private void release(RMContainer container, String partition) {
    attemptResourceUsage.decUsed(partition, container.getAllocatedResource());
    queue.getMetrics().releaseResources(partition, getUser(), 1, container.getAllocatedResource());
  }

  private void audit(String operation, RMContainer container, FrugalNode node) {
    RMAuditLogger.logSuccess(
        getUser(),
        operation,
        AUDITED_AS,
        getApplicationId(),
        container.getContainerId(),
        container.getAllocatedResource(),
        getQueueName(),
        node.getPartition().isEmpty() ? null : node.getPartition());
  }

  void warnOfPreemption(ContainerId id) {
    writeLock.lock();
    try {
      if (liveContainers.containsKey(id)) {
        toBePreempted.add(id);
      }
    } finally {
      writeLock.unlock();
    }
  }

  /** Hadoop's answer has no room for the cause, so that goes to the log. */
  void reject(SchedulingRequest request, String why) {
    complain("a scheduling request that was rejected: " + why);
    writeLock.lock();
    try {
      rejected.add(
          RejectedSchedulingRequest.newInstance(RejectionReason.COULD_NOT_PLACE_ON_NODE, request));
    } finally {
      writeLock.unlock();
    }
  }

  void refuse(UpdateContainerRequest request, String why) {
    addToUpdateContainerErrors(UpdateContainerError.newInstance("Frugal " + why, request));
  }

  /** Changes nothing. Signing throws if the node's name does not resolve. */
  Container nextVersion(RMContainer container, Resource size) {
    Container old = container.getContainer();
    Container resized =
        BuilderUtils.newContainer(
            old.getId(),
            old.getNodeId(),
            old.getNodeHttpAddress(),
            size,
            old.getPriority(),
            null,
            old.getAllocationRequestId());
    resized.setVersion(old.getVersion() + 1);
    resized.setAllocationTags(old.getAllocationTags());
    resized.setContainerToken(token(container, resized));
    return resized;
  }

  /** Gives a container its next version, for the master to collect. */
  void resize(RMContainer container, FrugalNode node, Container resized, boolean grows) {
    writeLock.lock();
    try {
      release(container, node.getPartition());
      ((RMContainerImpl) container).setContainer(resized);
      charge(container, node.getPartition());
      // Only the latest version holds.
      increased.removeIf(it -> it.getId().equals(resized.getId()));
      decreased.removeIf(it -> it.getId().equals(resized.getId()));
      (grows ? increased : decreased).add(resized);
    } finally {
      writeLock.unlock();
    }
  }

  private Token token(RMContainer record, Container container) {
    return rmContext
        .getContainerTokenSecretManager()
        .createContainerToken(
            container.getId(),
            container.getVersion(),
            container.getNodeId(),
            getUser(),
            container.getResource(),
            container.getPriority(),
            record.getCreationTime(),
            app.rmApp.getApplicationSubmissionContext().getLogAggregationContext(),
            record.getNodeLabelExpression(),
            record.isAMContainer() ? ContainerType.APPLICATION_MASTER : ContainerType.TASK,
            container.getExecutionType(),
            container.getAllocationRequestId(),
            record.getAllocationTags());
  }

  private static <T> List<T> drain(List<T> items) {
    List<T> all = new ArrayList<>(items);
    items.clear();
    return all;
  }

  /**
   * Hands the master what it has not yet heard. Signing tokens is slow, so this runs outside the
   * scheduler's lock.
   */
  Allocation collect() {
    writeLock.lock();
    try {
      Set<ContainerId> doomed = toBePreempted.isEmpty() ? null : new HashSet<>(toBePreempted);
      toBePreempted.clear();
      List<Container> inherited = pullPreviousAttemptContainers();
      List<Container> granted = pullNewlyAllocatedContainers();
      rmAttempt.getRMAppAttemptMetrics().setApplicationAttemptHeadRoom(getHeadroom());
      return new Allocation(
          granted,
          getHeadroom(),
          doomed,
          null,
          null,
          pullUpdatedNMTokens(),
          drain(increased),
          drain(decreased),
          null,
          null,
          inherited,
          drain(rejected));
    } finally {
      writeLock.unlock();
    }
  }

  /** Puts a reason in the application's diagnostics. An empty one takes the last away. */
  void showReason(String reason) {
    if (!masterEnded && (showsReason || !reason.isEmpty())) {
      showsReason = !reason.isEmpty();
      rmAttempt.updateAMLaunchDiagnostics(showsReason ? reason : null);
    }
  }

  /** Logs a fault in what the master sent. Only the first, since it may come at every heartbeat. */
  void complain(String fault) {
    if (!complained) {
      complained = true;
      LOG.warn("{} sent {}. Its later faults are not logged.", attemptId, escapeJava(fault));
    }
  }

  @Override
  public void stop(RMAppAttemptState finalState) {
    writeLock.lock();
    try {
      super.stop(finalState);
      newlyAllocatedContainers.clear();
      increases.clear();
    } finally {
      writeLock.unlock();
    }
    appSchedulingInfo.checkForDeactivation();
    showReason("");
  }
}
