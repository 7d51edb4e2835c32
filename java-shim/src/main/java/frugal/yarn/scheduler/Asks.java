package frugal.yarn.scheduler;

import frugal.yarn.queue.Partition;
import frugal.yarn.queue.Queues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.thirdparty.com.google.common.base.Strings;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.ResourceSizing;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ContainerRequest;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Asks and blacklists. A change goes into Hadoop's objects first; the rows that it touched are then
 * read back and forwarded, so the engine has what Hadoop holds whatever the master sent.
 */
final class Asks {
  /**
   * Hadoop's pending metrics are 32-bit sums. A master that wants more asks again as it is served.
   */
  private static final int MOST_CONTAINERS = 1_000_000;

  /** Keeps the operator's choice for the scheduler that follows a failover. */
  private static final String OPERATORS_HANDLER = "frugal.placement-constraints.handler";

  private final RMContext context;
  private final AllocationLimits limits;
  private final Queues queues;
  private final NodeSizes sizes;
  private final Events events;
  private final List<Runnable> disputed = new ArrayList<>();

  /** Whether a scheduling request adds to its ask, as under Hadoop's placement processor. */
  private final boolean requestsAddUp;

  Asks(
      Configuration conf,
      RMContext context,
      AllocationLimits limits,
      Queues queues,
      NodeSizes sizes,
      Events events) {
    // That processor would choose nodes itself, so the requests are sent on to the scheduler.

    String handler = YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER;
    requestsAddUp =
        YarnConfiguration.PROCESSOR_RM_PLACEMENT_CONSTRAINTS_HANDLER.equals(
            conf.get(OPERATORS_HANDLER, conf.get(handler)));
    if (requestsAddUp) {
      conf.set(OPERATORS_HANDLER, YarnConfiguration.PROCESSOR_RM_PLACEMENT_CONSTRAINTS_HANDLER);
      conf.set(handler, YarnConfiguration.SCHEDULER_RM_PLACEMENT_CONSTRAINTS_HANDLER);
    }
    this.context = context;
    this.limits = limits;
    this.queues = queues;
    this.sizes = sizes;
    this.events = events;
  }

  void update(FrugalAttempt attempt, List<ResourceRequest> sent) {
    if (sent.isEmpty()) {
      return;
    }
    Resource largest = limits.largestRequest(attempt.app.queue);
    List<ResourceRequest> rows = new ArrayList<>(sent.size());
    List<ResourceRequest> dropped = new ArrayList<>();
    for (ResourceRequest row : sent) {
      if (isWhole(row)) {
        correct(attempt, row, largest);
        queues.partition(row.getNodeLabelExpression()); // Before Hadoop touches its metrics.
        rows.add(row);
        if (isAny(row) && row.getNumContainers() == 0) {
          // Hadoop forgets every row of an ask that is withdrawn.
          dropped.addAll(attempt.rows(SchedulerRequestKey.create(row)).values());
        }
      } else {
        attempt.complain("a request without a priority, a place or a size, which was ignored");
      }
    }
    try {
      attempt.updateResourceRequests(rows);
    } catch (RuntimeException e) {
      attempt.complain("requests that Hadoop cannot record: " + e);
    }
    forward(attempt, dropped);
    forward(attempt, rows);
  }

  /** Records a scheduling request, or has it sent back. */
  void update(FrugalAttempt attempt, SchedulingRequest request) {
    try {
      String label =
          Constraints.label(request.getPlacementConstraint())
              .orElse(attempt.getAppSchedulingInfo().getDefaultNodeLabelExpression());
      // Hadoop checks the label of a resource request, but not this one.
      if (!Strings.isNullOrEmpty(label)
          && !(context.getNodeLabelManager().containsNodeLabel(label)
              && SchedulerUtils.checkQueueLabelExpression(
                  attempt.app.queue.getAccessibleNodeLabels(), label, context))) {
        throw new IllegalArgumentException("its queue has no label " + label);
      }
      queues.partition(label);
      terms(attempt, request);
      ResourceSizing sizing = request.getResourceSizing();
      Resource largest = limits.largestRequest(attempt.app.queue);
      Resource allowed = attempt.app.queue.largestContainer(largest);
      if (sizing.getNumAllocations() < 0 || !Resources.fitsIn(sizing.getResources(), allowed)) {
        throw new IllegalArgumentException("the count is negative, or the size over " + allowed);
      }
      sizing.setResources(limits.normalize(sizing.getResources(), largest));
      record(attempt, request, requestsAddUp);
    } catch (RuntimeException e) {
      attempt.reject(request, e.getMessage());
    }
  }

  private void record(FrugalAttempt attempt, SchedulingRequest request, boolean addsUp) {
    SchedulerRequestKey key = SchedulerRequestKey.create(request);
    ResourceSizing sizing = request.getResourceSizing();
    int before = addsUp ? attempt.getOutstandingAsksCount(key) : 0;
    sizing.setNumAllocations(
        before + Math.min(sizing.getNumAllocations(), MOST_CONTAINERS - before));
    attempt.updateSchedulingRequests(Collections.singletonList(request));
    forward(attempt, key, ResourceRequest.ANY, sizing.getResources());
  }

  /** Its own constraint counts together with those that were registered for its tags. */
  private String terms(FrugalAttempt attempt, SchedulingRequest request) {
    Set<String> tags = request.getAllocationTags();
    return Constraints.terms(
        tags,
        context
            .getPlacementConstraintManager()
            .getMultilevelConstraint(attempt.app.id, tags, request.getPlacementConstraint()));
  }

  private static boolean isWhole(ResourceRequest row) {
    return row != null
        && row.getPriority() != null
        && row.getResourceName() != null
        && row.getCapability() != null;
  }

  private static boolean isAny(ResourceRequest row) {
    return ResourceRequest.isAnyLocation(row.getResourceName());
  }

  private void correct(FrugalAttempt attempt, ResourceRequest row, Resource largest) {
    Resource size = Resources.componentwiseMin(row.getCapability(), largest);
    row.setCapability(limits.normalize(size, largest));
    int count = row.getNumContainers();
    if (count < 0) {
      attempt.complain("a request for " + count + " containers, which was taken as none");
    } else if (count > 0 && isAny(row)) {
      // The count is absolute, and the master does not know of the grants that await it.
      count -= attempt.undelivered(row);
    }
    row.setNumContainers(Math.max(0, Math.min(count, MOST_CONTAINERS)));
  }

  /** Asks again for a container that ended before its master collected it. */
  void restore(FrugalAttempt attempt, RMContainer container, ContainerRequest unserved) {
    ResourceRequest ask =
        attempt.rows(container.getAllocatedSchedulerKey()).get(ResourceRequest.ANY);
    // Restoring would put the old size back on an ask that has since been given another.
    boolean resized = ask != null && !ask.getCapability().equals(container.getAllocatedResource());
    if (attempt.isStopped() || resized) {
      return;
    }
    if (unserved.getSchedulingRequest() != null) {
      record(attempt, unserved.getSchedulingRequest(), true);
    } else {
      attempt.recoverResourceRequestsForContainer(unserved);
      forward(attempt, unserved.getResourceRequests());
    }
  }

  /** Notes that the engine lowered the rows of an ask for a grant that Hadoop did not take. */
  void dispute(FrugalAttempt attempt, SchedulerRequestKey key, FrugalNode node) {
    for (String place :
        Arrays.asList(node.getNodeName(), node.getRackName(), ResourceRequest.ANY)) {
      disputed.add(() -> forward(attempt, key, place, limits.minimum()));
    }
  }

  /** Comes after a whole answer, whose later grants may lower the same rows. */
  void resendDisputed() {
    disputed.forEach(Runnable::run);
    disputed.clear();
  }

  private void forward(FrugalAttempt attempt, List<ResourceRequest> touched) {
    for (ResourceRequest row : touched) {
      forward(attempt, SchedulerRequestKey.create(row), row.getResourceName(), row.getCapability());
    }
  }

  /** Forwards a row as Hadoop holds it, or an empty one of this size if Hadoop has none. */
  private void forward(
      FrugalAttempt attempt, SchedulerRequestKey key, String place, Resource size) {
    ResourceRequest row = attempt.rows(key).get(place);
    if (row == null) {
      row = ResourceRequest.newInstance(key.getPriority(), place, size, 0);
      row.setAllocationRequestId(key.getAllocationRequestId());
    }
    if (isAny(row)) {
      Partition partition = queues.partition(row.getNodeLabelExpression());
      events.asked(attempt, row, partition);
      if (row.getNumContainers() > 0) {
        sizes.asked(attempt.app, partition, row.getCapability());
      }
      SchedulingRequest constrained = attempt.schedulingRequest(key);
      if (constrained != null) {
        events.constrained(attempt.app, key, terms(attempt, constrained));
      }
    } else {
      events.askedAt(attempt.app, row);
    }
  }

  void updateBlacklist(FrugalAttempt attempt, List<String> additions, List<String> removals) {
    boolean forMaster = attempt.isWaitingForAMContainer();
    if (additions.isEmpty() && removals.isEmpty() && forMaster == attempt.sentBlacklistIsMasters) {
      return;
    }
    attempt.updateBlacklist(additions, removals);
    if (forMaster) {
      attempt.masterBlacklist.addAll(additions);
      removals.forEach(attempt.masterBlacklist::remove);
    }
    forwardBlacklist(attempt);
  }

  /** The ResourceManager's list is in force for the master's container, and the master's after. */
  private void forwardBlacklist(FrugalAttempt attempt) {
    boolean forMaster = attempt.isWaitingForAMContainer();
    Set<String> places =
        forMaster ? new HashSet<>(attempt.masterBlacklist) : attempt.getBlacklistedNodes();
    places.remove(null);
    if (!places.equals(attempt.sentBlacklist)) {
      events.blacklisted(attempt.app, places);
    }
    attempt.sentBlacklist = places;
    attempt.sentBlacklistIsMasters = forMaster;
  }

  void describe(FrugalAttempt attempt) {
    if (!attempt.isStopped()) {
      forward(attempt, attempt.getAppSchedulingInfo().getAllResourceRequests());
      for (SchedulingRequest request : attempt.getAppSchedulingInfo().getAllSchedulingRequests()) {
        Resource size = request.getResourceSizing().getResources();
        forward(attempt, SchedulerRequestKey.create(request), ResourceRequest.ANY, size);
      }
      attempt.sentBlacklist = Collections.emptySet();
      forwardBlacklist(attempt);
    }
  }
}
