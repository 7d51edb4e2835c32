package frugal.yarn.scheduler;

import frugal.jni.Wire;
import frugal.yarn.queue.Partition;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;

/** Hadoop's record of one registration of a node, and of the containers that take its room. */
public final class FrugalNode extends SchedulerNode {
  final int number;

  final Map<ContainerId, Booking> bookings = new LinkedHashMap<>();

  Partition partition;

  /** What its agent last posted, for the next engine too; null without a post. */
  String hardware;

  /** Its host's attributes, each named as prefix/name. */
  Map<String, String> attributes = Collections.emptyMap();

  /** Its class, and the one that its host's attribute was last given. */
  String nodeClass;

  String publishedClass;

  private final Events events;

  FrugalNode(int number, RMNode node, boolean portInName, Events events) {
    super(node, portInName, node.getNodeLabels());
    this.number = number;
    this.events = events;
  }

  /** Hadoop keeps a launched container's room until the node confirms its end. So does Frugal. */
  @Override
  public synchronized void releaseContainer(ContainerId id, boolean releasedByNode) {
    super.releaseContainer(id, releasedByNode);
    Booking vacated = isValidContainer(id) ? null : bookings.remove(id);
    if (vacated != null) {
      events.containerVacated(vacated.number);
    }
  }

  boolean isDraining() {
    return getRMNode().getState() == NodeState.DECOMMISSIONING;
  }

  /** The CPU that its containers use, or {@link Wire#NONE} if it does not measure that. */
  int busyMilliVcores() {
    ResourceUtilization use = getAggregatedContainersUtilization();
    // A node whose container monitor is off reports zero for everything.
    boolean measured =
        use != null && (use.getCPU() > 0 || (use.getCPU() == 0 && use.getPhysicalMemory() > 0));
    return measured ? Math.round(use.getCPU() * 1000) : Wire.NONE;
  }

  @Override
  public void reserveResource(
      SchedulerApplicationAttempt attempt, SchedulerRequestKey key, RMContainer container) {
    throw new UnsupportedOperationException("Frugal keeps its reservations in the engine");
  }

  @Override
  public void unreserveResource(SchedulerApplicationAttempt attempt) {
    throw new UnsupportedOperationException("Frugal keeps its reservations in the engine");
  }
}
