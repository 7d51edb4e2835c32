package frugal.replay.throughput;

import frugal.replay.MasterLink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** A master that never runs out of maps. */
final class BusyMaster {
  private static final int MAP_PRIORITY = 20;

  private final MasterLink link;
  private final Map<NodeId, BusyNode> nodes;
  private final int demand;
  private int held;
  private boolean hasChanged = true;

  BusyMaster(MasterLink link, Map<NodeId, BusyNode> nodes, int demand) {
    this.link = link;
    this.nodes = nodes;
    this.demand = demand;
  }

  /** Starts what it is granted, and returns how many of its containers have newly succeeded. */
  int heartbeat() throws IOException, YarnException {
    List<ResourceRequest> rows = new ArrayList<>();
    if (hasChanged) {
      Resource size = Resource.newInstance(Load.CONTAINER_MB, 1);
      int count = Math.max(0, demand - held);
      Priority priority = Priority.newInstance(MAP_PRIORITY);
      rows.add(ResourceRequest.newInstance(priority, ResourceRequest.ANY, size, count));
    }
    AllocateResponse response =
        link.allocate(AllocateRequest.newInstance(0, 0.05f, rows, List.of(), null));
    List<Container> granted = response.getAllocatedContainers();
    List<ContainerStatus> ended = response.getCompletedContainersStatuses();
    granted.forEach(container -> nodes.get(container.getNodeId()).starting.add(container));
    held += granted.size() - ended.size();
    hasChanged = !granted.isEmpty() || !ended.isEmpty();
    return (int)
        ended.stream().filter(it -> it.getExitStatus() == ContainerExitStatus.SUCCESS).count();
  }
}
