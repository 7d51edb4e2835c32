package frugal.yarn;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeUpdateContainerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Masters' requests to resize their containers. A decrease applies at once. An increase becomes an
 * ask for the difference on that host, so it takes its turn, keeps to limits and has a reason to
 * wait like any other. The engine then hears that the container ended, and that a larger one runs.
 */
final class Resizes {
  /** An increase that waits, and the rows that ask for it. */
  static final class Increase {
    final UpdateContainerRequest request;
    final List<ResourceRequest> rows;

    Increase(UpdateContainerRequest request, List<ResourceRequest> rows) {
      this.request = request;
      this.rows = rows;
    }
  }

  private final FrugalScheduler scheduler;
  private final RMContext context;
  private final Cluster cluster;

  /** The asks' ids count up from the lowest there is, where no master's are. */
  private long lastId = Long.MIN_VALUE;

  Resizes(FrugalScheduler scheduler, RMContext context, Cluster cluster) {
    this.scheduler = scheduler;
    this.context = context;
    this.cluster = cluster;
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
            .map(container -> scheduler.tracker().getNode(container.getNodeId()))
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
    cluster.asks.update(attempt, copies(rows, 1));
  }

  /** Applies the increase that this grant is for. False if it is for none. */
  boolean grant(FrugalAttempt attempt, SchedulerRequestKey key, FrugalNode node, long number) {
    Increase increase = attempt.increases.get(key.getAllocationRequestId());
    if (increase == null) {
      return false;
    }
    cluster.events.containerVacated(number);
    withdraw(attempt, increase.request.getContainerId());
    if (node.bookings.containsKey(increase.request.getContainerId())) {
      apply(attempt, node, increase.request);
    } else {
      attempt.refuse(increase.request, "found the room on another NodeManager of that host");
    }
    return true;
  }

  /** Drops the increase that a container waits for, if it does. */
  void withdraw(FrugalAttempt attempt, ContainerId id) {
    for (Map.Entry<Long, Increase> entry : attempt.increases.entrySet()) {
      if (entry.getValue().request.getContainerId().equals(id)) {
        cluster.asks.update(attempt, copies(attempt.increases.remove(entry.getKey()).rows, 0));
        return;
      }
    }
  }

  /** Hadoop keeps and changes the rows that it is given. */
  private static List<ResourceRequest> copies(List<ResourceRequest> rows, int count) {
    List<ResourceRequest> copies =
        rows.stream().map(ResourceRequest::clone).collect(Collectors.toList());
    copies.forEach(row -> row.setNumContainers(count));
    return copies;
  }

  private void apply(FrugalAttempt attempt, FrugalNode node, UpdateContainerRequest request) {
    ContainerId id = request.getContainerId();
    Booking booking = node.bookings.get(id);
    node.releaseContainer(id, true);
    Container resized = attempt.resize(booking.container, node, request);
    node.allocateContainer(booking.container);
    if (booking.container.getState() == RMContainerState.RUNNING) {
      node.containerStarted(id);
    }
    cluster.containers.book(node, booking);

    ContainerUpdateType type = request.getContainerUpdateType();
    // Otherwise the master takes the new token to the node itself.
    if (type == ContainerUpdateType.DECREASE_RESOURCE
        || scheduler.getConfig().getBoolean(YarnConfiguration.RM_AUTO_UPDATE_CONTAINERS, false)) {
      context
          .getDispatcher()
          .getEventHandler()
          .handle(
              new RMNodeUpdateContainerEvent(
                  node.getNodeID(), Collections.singletonMap(resized, type)));
    }
  }
}
