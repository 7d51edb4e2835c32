package frugal.kit.replay;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.UnRegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.records.MasterKey;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/** One NodeManager's calls to the ResourceManager. */
public final class NodeLink {
  private final Manager manager;
  private final NodeId id;
  private final NodeSpec spec;
  private MasterKey containerKey;
  private MasterKey nodeKey;
  private int responseId;

  /** Empty while the node is healthy. */
  String healthReport = "";

  /** The link of a cluster's {@code index}th node. */
  public NodeLink(Manager manager, NodeSpec spec, int index) {
    this.manager = manager;
    this.spec = spec;
    id = NodeId.newInstance(Topology.host(spec.rack(), index), 8041);
  }

  public NodeId id() {
    return id;
  }

  /** Registers, with the containers that the node still has. */
  public void register(List<NMContainerStatus> containers) throws IOException, YarnException {
    List<ApplicationId> applications =
        containers.stream()
            .map(container -> container.getContainerId().getApplicationAttemptId())
            .map(attempt -> attempt.getApplicationId())
            .distinct()
            .toList();
    Resource size = Resource.newInstance(spec.memoryMb(), spec.vcores());
    var request =
        RegisterNodeManagerRequest.newInstance(
            id, 8042, size, YarnVersionInfo.getVersion(), containers, applications);
    responseId = 0;
    request.setNodeStatus(status(List.of(), 0));
    var response = tracker().registerNodeManager(request);
    if (response.getNodeAction() != NodeAction.NORMAL) {
      throw new YarnException(response.getDiagnosticsMessage());
    }
    containerKey = response.getContainerTokenMasterKey();
    nodeKey = response.getNMTokenMasterKey();
  }

  /** Reports every running container, those that ended since the last call, and the CPU in use. */
  public NodeHeartbeatResponse heartbeat(List<ContainerStatus> containers, int busyCores)
      throws IOException, YarnException {
    var request =
        NodeHeartbeatRequest.newInstance(
            status(containers, busyCores), containerKey, nodeKey, null);
    NodeHeartbeatResponse response = tracker().nodeHeartbeat(request);
    responseId = response.getResponseId();
    return response;
  }

  void unregister() throws IOException, YarnException {
    tracker().unRegisterNodeManager(UnRegisterNodeManagerRequest.newInstance(id));
  }

  public static ContainerStatus running(Container container) {
    return report(container, ContainerState.RUNNING, ContainerExitStatus.INVALID);
  }

  public static ContainerStatus exited(Container container, int exitStatus) {
    return report(container, ContainerState.COMPLETE, exitStatus);
  }

  /** A container as a node reports it when it registers again. */
  public static NMContainerStatus recovered(
      Container container, ContainerStatus status, long createdMs) {
    NMContainerStatus recovery =
        NMContainerStatus.newInstance(
            container.getId(),
            container.getVersion(),
            status.getState(),
            container.getResource(),
            "",
            status.getExitStatus(),
            container.getPriority(),
            createdMs,
            "",
            container.getExecutionType(),
            container.getAllocationRequestId());
    recovery.setAllocationTags(container.getAllocationTags());
    return recovery;
  }

  private static ContainerStatus report(Container container, ContainerState state, int exit) {
    ContainerStatus status = ContainerStatus.newInstance(container.getId(), state, "", exit);
    status.setCapability(container.getResource());
    return status;
  }

  private NodeStatus status(List<ContainerStatus> containers, int busyCores) {
    var health =
        NodeHealthStatus.newInstance(
            healthReport.isEmpty(), healthReport, System.currentTimeMillis());
    var use = ResourceUtilization.newInstance(0, 0, busyCores);
    return NodeStatus.newInstance(id, responseId, containers, List.of(), health, use, use, null);
  }

  private ResourceTracker tracker() {
    return manager.context().getResourceTrackerService();
  }
}
