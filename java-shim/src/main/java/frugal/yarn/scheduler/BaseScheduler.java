package frugal.yarn.scheduler;

import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;

/**
 * The bookkeeping that Hadoop's {@code AbstractYarnScheduler} does for its subclass. Frugal's parts
 * reach the scheduler object through nothing else.
 */
public interface BaseScheduler {
  /** Takes a node's heartbeat: the containers that began or ended there, and its load. */
  void nodeUpdate(RMNode node);

  void updateNodeResource(RMNode node, ResourceOption size);

  void recoverContainer(RMNode node, NMContainerStatus report);

  void releaseContainer(FrugalAttempt attempt, ContainerId id);

  /** Leads to {@link Containers#end} for a guaranteed container. */
  void completeContainer(RMContainer container, ContainerStatus status, RMContainerEventType cause);
}
