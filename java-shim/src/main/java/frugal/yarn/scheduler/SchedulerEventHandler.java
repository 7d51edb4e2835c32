package frugal.yarn.scheduler;

import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerExpiredSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAttributesUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeLabelsUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeResourceUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ReleaseContainerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes each of Hadoop's scheduler events to the part of the books that it changes. */
public final class SchedulerEventHandler {
  private static final Logger LOG = LoggerFactory.getLogger(SchedulerEventHandler.class);

  private final RMContext context;
  private final Cluster cluster;
  private final QueueKeeper keeper;
  private final EngineService engine;

  public SchedulerEventHandler(
      RMContext context, Cluster cluster, QueueKeeper keeper, EngineService engine) {

    this.context = context;
    this.cluster = cluster;
    this.keeper = keeper;
    this.engine = engine;
  }

  public void handle(SchedulerEvent event) {
    if (event instanceof AppRemovedSchedulerEvent) {
      remove((AppRemovedSchedulerEvent) event);
    } else {
      engine.handle(() -> dispatch(event));
    }
  }

  /** Reading the outcome takes the attempt's lock, which must not be done under the scheduler's. */
  private void remove(AppRemovedSchedulerEvent event) {
    ApplicationId id = event.getApplicationID();
    RMApp app = context.getRMApps().get(id);
    boolean succeeded =
        app != null && app.getFinalApplicationStatus() == FinalApplicationStatus.SUCCEEDED;
    long atMs = succeeded ? app.getFinishTime() : 0;
    engine.change(
        () -> {
          if (succeeded) {
            cluster.events.appSucceeded(cluster.applications.get(id), atMs);
          }
          cluster.applications.remove(id, event.getFinalState());
        });
  }

  private void dispatch(SchedulerEvent event) {
    switch (event.getType()) {
      case NODE_UPDATE:
        cluster.nodes.heartbeat(((NodeUpdateSchedulerEvent) event).getRMNode());
        break;
      case NODE_ADDED:
        NodeAddedSchedulerEvent added = (NodeAddedSchedulerEvent) event;
        cluster.nodes.add(added.getAddedRMNode(), added.getContainerReports());
        break;
      case NODE_REMOVED:
        cluster.nodes.remove(((NodeRemovedSchedulerEvent) event).getRemovedRMNode().getNodeID());
        break;
      case NODE_RESOURCE_UPDATE:
        NodeResourceUpdateSchedulerEvent resized = (NodeResourceUpdateSchedulerEvent) event;
        cluster.nodes.resize(resized.getRMNode(), resized.getResourceOption());
        break;
      case NODE_LABELS_UPDATE:
        NodeLabelsUpdateSchedulerEvent labelled = (NodeLabelsUpdateSchedulerEvent) event;
        labelled.getUpdatedNodeToLabels().forEach(cluster.nodes::relabel);
        break;
      case NODE_ATTRIBUTES_UPDATE:
        NodeAttributesUpdateSchedulerEvent described = (NodeAttributesUpdateSchedulerEvent) event;
        described.getUpdatedNodeToAttributes().forEach(cluster.nodes::setAttributes);
        break;
      case APP_ADDED:
        cluster.applications.add((AppAddedSchedulerEvent) event, keeper::leafFor);
        break;
      case APP_ATTEMPT_ADDED:
        cluster.applications.addAttempt((AppAttemptAddedSchedulerEvent) event);
        break;
      case APP_ATTEMPT_REMOVED:
        cluster.applications.removeAttempt((AppAttemptRemovedSchedulerEvent) event);
        break;
      default:
        dispatchToContainer(event);
    }
  }

  private void expire(ContainerExpiredSchedulerEvent event) {
    RMContainer container = cluster.attempts.container(event.getContainerId());
    if (!event.isIncrease()) {
      cluster.containers.abort(
          container, SchedulerUtils.EXPIRED_CONTAINER, RMContainerEventType.EXPIRE);
    } else if (container != null) {
      cluster.resizes.rollBack(container);
    }
  }

  private void dispatchToContainer(SchedulerEvent event) {
    switch (event.getType()) {
      case CONTAINER_EXPIRED:
        expire((ContainerExpiredSchedulerEvent) event);
        break;
      case RELEASE_CONTAINER:
        RMContainer released = ((ReleaseContainerEvent) event).getContainer();
        cluster.containers.abort(
            released, SchedulerUtils.RELEASED_CONTAINER, RMContainerEventType.RELEASED);
        break;
      case MARK_CONTAINER_FOR_PREEMPTION:
        ContainerId doomed = ((ContainerPreemptEvent) event).getContainer().getContainerId();
        FrugalAttempt owner = cluster.attempts.holderOf(doomed);
        if (owner != null) {
          owner.warnOfPreemption(doomed);
        }
        break;
      case MARK_CONTAINER_FOR_KILLABLE:
        cluster.containers.preempt(((ContainerPreemptEvent) event).getContainer());
        break;
      default:
        LOG.debug("Ignored {}, which only the Capacity Scheduler uses", event.getType());
    }
  }
}
