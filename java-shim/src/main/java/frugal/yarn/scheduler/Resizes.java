package frugal.yarn.scheduler;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.AllocationExpirationInfo;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerNMDoneChangeResourceEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerUpdatesAcquiredEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeUpdateContainerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ClusterNodeTracker;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Masters' requests to resize their containers. A decrease applies at once. An increase becomes an
 * ask for the difference on that host, so it takes its turn, keeps to limits and has a reason to
 * wait like any other. The engine then hears that the container ended, and that a larger one runs.
 */
final class Resizes {
  private static final Logger LOG = LoggerFactory.getLogger(Resizes.class);

  /** An increase that waits, and the rows that ask for it. */
  static final class Increase {
    final UpdateContainerRequest request;
    final List<ResourceRequest> rows;

    Increase(UpdateContainerRequest request, List<ResourceRequest> rows) {
      this.request = request;
      this.rows = rows;
    }
  }

  private final RMContext context;
  private final ClusterNodeTracker<FrugalNode> tracker;
  private final Bookings bookings;
  private final Asks asks;
  private final NodeSizes sizes;
  private final Events events;

  /** Whether Hadoop takes an increase to the node, where a master otherwise would. */
  private final boolean updatesNodes;

  /** The asks' ids count up from the lowest there is, where no master's are. */
  private long lastId = Long.MIN_VALUE;

  Resizes(
      Configuration conf,
      RMContext context,
      ClusterNodeTracker<FrugalNode> tracker,
      Bookings bookings,
      Asks asks,
      NodeSizes sizes,
      Events events) {
    this.context = context;
    this.tracker = tracker;
    this.bookings = bookings;
    this.asks = asks;
    this.sizes = sizes;
    this.events = events;
    updatesNodes = conf.getBoolean(YarnConfiguration.RM_AUTO_UPDATE_CONTAINERS, false);
  }

  /** Hadoop has checked and rounded each request. */
  void take(FrugalAttempt attempt, ContainerUpdates updates) {
    updates.getDecreaseRequests().forEach(it -> take(attempt, it));
    updates.getIncreaseRequests().forEach(it -> take(attempt, it));
    updates.getPromotionRequests().forEach(it -> attempt.refuse(it, "promotes no container"));
    updates.getDemotionRequests().forEach(it -> attempt.refuse(it, "demotes no container"));
  }

  private void take(FrugalAttempt attempt, UpdateContainerRequest request) {
    ContainerId id = request.getContainerId();
    FrugalNode node =
        Optional.ofNullable(attempt.getRMContainer(id))
            .map(container -> tracker.getNode(container.getNodeId()))
            .orElse(null);
    if (node == null || !node.bookings.containsKey(id)) {
      attempt.refuse(request, "resizes only an application's own guaranteed containers");
      return;
    }
    withdraw(attempt, id);
    Container container = node.bookings.get(id).container.getContainer();
    if (Resources.fitsIn(request.getCapability(), container.getResource())) {
      apply(attempt, node, request);
      return;
    }
    sizes.asked(attempt.app, node.partition, request.getCapability());
    Resource more = Resources.subtract(request.getCapability(), container.getResource());
    List<ResourceRequest> rows = new ArrayList<>();
    lastId++;
    for (String place :
        Arrays.asList(node.getNodeName(), node.getRackName(), ResourceRequest.ANY)) {
      rows.add(
          ResourceRequest.newBuilder()
              .priority(container.getPriority())
              .allocationRequestId(lastId)
              .resourceName(place)
              .capability(more)
              .numContainers(1)
              .relaxLocality(rows.isEmpty())
              .nodeLabelExpression(node.getPartition())
              .build());
    }
    attempt.increases.put(lastId, new Increase(request, rows));
    asks.update(attempt, copies(rows, 1));
  }

  /** Applies the increase that this grant is for. False if it is for none. */
  boolean grant(FrugalAttempt attempt, SchedulerRequestKey key, FrugalNode node, long number) {
    Increase increase = attempt.increases.get(key.getAllocationRequestId());
    if (increase == null) {
      return false;
    }
    events.containerVacated(number);
    withdraw(attempt, increase.request.getContainerId());
    if (node.bookings.containsKey(increase.request.getContainerId())) {
      apply(attempt, node, increase.request);
    } else {
      attempt.refuse(increase.request, "found the room on another NodeManager of that host");
    }
    return true;
  }

  /** Drops and returns the increase that a container waits for, or else null. */
  Increase withdraw(FrugalAttempt attempt, ContainerId id) {
    for (Map.Entry<Long, Increase> entry : attempt.increases.entrySet()) {
      if (entry.getValue().request.getContainerId().equals(id)) {
        Increase increase = attempt.increases.remove(entry.getKey());
        asks.update(attempt, copies(increase.rows, 0));
        return increase;
      }
    }
    return null;
  }

  /** Hadoop keeps and changes the rows that it is given. */
  private static List<ResourceRequest> copies(List<ResourceRequest> rows, int count) {
    List<ResourceRequest> copies =
        rows.stream().map(ResourceRequest::clone).collect(Collectors.toList());
    copies.forEach(row -> row.setNumContainers(count));
    return copies;
  }

  /** Takes back an increase that its node has not reported in time. */
  void rollBack(RMContainer container) {
    ContainerId id = container.getContainerId();
    FrugalNode node = tracker.getNode(container.getNodeId());
    Booking booking = node == null ? null : node.bookings.get(id);
    Resource granted = container.getAllocatedResource();
    Resource confirmed = Resources.componentwiseMin(container.getLastConfirmedResource(), granted);
    if (booking == null || booking.ended || confirmed.equals(granted)) {
      return;
    }
    FrugalAttempt attempt = booking.app.attempt();
    // One that waits has asked for the difference from the size that now goes.
    Increase waiting = withdraw(attempt, id);
    int version = container.getContainer().getVersion();
    ContainerUpdateType type = ContainerUpdateType.DECREASE_RESOURCE;
    if (apply(
        attempt, node, UpdateContainerRequest.newInstance(version, id, type, confirmed, null))) {
      LOG.info("Rolled {} back to {}, as its increase never reached its node", id, confirmed);
    } else {
      context.getContainerAllocationExpirer().register(new AllocationExpirationInfo(id, true));
    }
    if (waiting != null) {
      take(attempt, waiting.request);
    }
  }

  /** False if the container stays as it is, which its master is then told. */
  private boolean apply(FrugalAttempt attempt, FrugalNode node, UpdateContainerRequest request) {
    ContainerId id = request.getContainerId();
    Booking booking = node.bookings.get(id);
    Container resized;
    try {
      resized = attempt.nextVersion(booking.container, request.getCapability());
    } catch (IllegalArgumentException unresolved) {
      LOG.warn("Cannot sign a token to resize {}: {}", id, unresolved.getMessage());
      attempt.refuse(request, "cannot sign the container's token: " + unresolved.getMessage());
      return false;
    }
    ContainerUpdateType type = request.getContainerUpdateType();
    boolean grows = type == ContainerUpdateType.INCREASE_RESOURCE;
    boolean runs = booking.container.getState() == RMContainerState.RUNNING;
    node.releaseContainer(id, true);
    attempt.resize(booking.container, node, resized, grows);
    node.allocateContainer(booking.container);
    if (runs) {
      node.containerStarted(id);
    }
    bookings.add(node, booking);

    if (!grows || updatesNodes) {
      context
          .getDispatcher()
          .getEventHandler()
          .handle(
              new RMNodeUpdateContainerEvent(
                  node.getNodeID(), Collections.singletonMap(resized, type)));
      if (runs) {
        // A node does not report a decrease, and a later increase must roll back to this size.
        booking.container.handle(
            new RMContainerNMDoneChangeResourceEvent(id, resized.getResource()));
      }
    } else if (runs) {
      // The master takes the token to the node itself, and this starts the time that it has.
      booking.container.handle(new RMContainerUpdatesAcquiredEvent(id, true));
    }
    return true;
  }
}
