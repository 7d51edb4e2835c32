package frugal.kit.replay.throughput;

import frugal.kit.replay.MasterLink;
import frugal.kit.replay.WaitingMaps;
import java.io.IOException;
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
final class BusyMaster implements Driver.Master {
  private final MasterLink link;
  private final Map<NodeId, BusyNode> nodes;
  private final Load load;
  private int held;
  private boolean hasChanged = true;
  private long asks;

  BusyMaster(MasterLink link, Map<NodeId, BusyNode> nodes, Load load) {
    this.link = link;
    this.nodes = nodes;
    this.load = load;
  }

  @Override
  public boolean heartbeat(Tally tally) throws IOException, YarnException {
    if (load.question() == Question.LATENCY) {
      askAfresh(tally);
    } else {
      call(hasChanged ? List.of(ask(Math.max(0, load.demand() - held))) : List.of(), tally);
    }
    return true;
  }

  /** Each ask has an id of its own, so that no earlier call's containers count towards it. */
  private void askAfresh(Tally tally) throws IOException, YarnException {
    ResourceRequest ask = ask(load.fittingAsk());
    ask.setAllocationRequestId(++asks);
    long start = System.nanoTime();
    List<Container> granted = call(List.of(ask), tally);
    tally.callNanos.add(System.nanoTime() - start);
    if (granted.stream().filter(it -> it.getAllocationRequestId() == asks).count()
        == load.fittingAsk()) {
      tally.asksMet++;
    }
  }

  private static ResourceRequest ask(int count) {
    Resource size = Resource.newInstance(Load.CONTAINER_MB, 1);
    Priority priority = Priority.newInstance(WaitingMaps.PRIORITY);
    return ResourceRequest.newInstance(priority, ResourceRequest.ANY, size, count);
  }

  /** Starts what it is granted, and returns that. */
  private List<Container> call(List<ResourceRequest> rows, Tally tally)
      throws IOException, YarnException {
    AllocateResponse response =
        link.allocate(AllocateRequest.newInstance(0, 0.05f, rows, List.of(), null));
    List<Container> granted = response.getAllocatedContainers();
    List<ContainerStatus> ended = response.getCompletedContainersStatuses();
    granted.forEach(container -> nodes.get(container.getNodeId()).start(container, 1));
    held += granted.size() - ended.size();
    hasChanged = !granted.isEmpty() || !ended.isEmpty();
    tally.containers +=
        ended.stream().filter(it -> it.getExitStatus() == ContainerExitStatus.SUCCESS).count();
    return granted;
  }
}
