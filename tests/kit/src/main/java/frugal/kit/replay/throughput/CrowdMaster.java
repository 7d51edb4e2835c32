package frugal.kit.replay.throughput;

import frugal.kit.replay.MasterLink;
import frugal.kit.replay.WaitingMaps;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** A master that runs one job's maps, asking as MapReduce does, and has the job submitted again. */
final class CrowdMaster implements Driver.Master {
  private static final int REPLICAS = 3;

  private final Crowd crowd;
  private final Crowd.Kind kind;
  private final MasterLink link;
  private final BusyNode.Run self;
  private final Random random;
  private final WaitingMaps waiting = new WaitingMaps();
  private final Set<ContainerId> running = new HashSet<>();
  private List<ContainerId> surplus = new ArrayList<>();
  private int unasked;
  private int unfinished;
  private boolean isRegistered;

  CrowdMaster(Crowd crowd, Crowd.Kind kind, Container container, MasterLink link) {
    this.crowd = crowd;
    this.kind = kind;
    this.link = link;
    self = crowd.node(container).start(container, BusyNode.LASTING);
    random = new Random(container.getId().getApplicationAttemptId().getApplicationId().getId());
    unasked = kind.maps();
    unfinished = kind.maps();
  }

  @Override
  public boolean heartbeat(Tally tally) throws IOException, YarnException {
    if (unfinished == 0) {
      return !finish();
    }
    if (!isRegistered) {
      link.register();
      isRegistered = true;
    }
    for (; unasked > 0; unasked--) {
      waiting.add(kind.mapMb(), kind.isGang() ? List.of() : crowd.someHosts(random, REPLICAS));
    }
    var request = AllocateRequest.newInstance(0, 0.05f, waiting.takeRows(), surplus, null);
    surplus = new ArrayList<>();
    long start = System.nanoTime();
    AllocateResponse response = link.allocate(request);
    tally.callNanos.add(System.nanoTime() - start);
    response.getAllocatedContainers().forEach(this::start);
    response.getCompletedContainersStatuses().forEach(status -> ended(status, tally));
    return true;
  }

  private void start(Container container) {
    if (waiting.assign(container.getNodeId().getHost())) {
      running.add(container.getId());
      crowd.node(container).start(container, crowd.someLength(random));
    } else {
      surplus.add(container.getId());
    }
  }

  private void ended(ContainerStatus status, Tally tally) {
    if (!running.remove(status.getContainerId())) {
      return;
    }
    if (status.getExitStatus() == ContainerExitStatus.SUCCESS) {
      unfinished--;
      tally.containers++;
      tally.large += kind.mapMb() > Load.CONTAINER_MB ? 1 : 0;
    } else {
      unasked++;
    }
  }

  private boolean finish() throws IOException, YarnException {
    boolean isStored = link.unregister(FinalApplicationStatus.SUCCEEDED, "");
    if (isStored) {
      self.exit();
      crowd.submit(kind);
    }
    return isStored;
  }

  /** Registers with a new ResourceManager and asks again, unless it has nothing left to run. */
  void resync() throws IOException, YarnException {
    if (unfinished > 0) {
      isRegistered = false;
      waiting.resendAll();
      heartbeat(new Tally());
    }
  }
}
