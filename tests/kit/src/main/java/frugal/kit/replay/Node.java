package frugal.kit.replay;

import frugal.kit.replay.Run.Outcome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;

/** A scripted NodeManager and its machine. */
public final class Node {
  private static final double SECONDS_TO_FAIL = 1;

  private final NodeSpec spec;
  private final Manager manager;
  private final Timeline timeline;
  private final NodeLink link;
  private final Timeline.Alarm nextHeartbeat;
  private final Timeline.Alarm nextExit;

  /** The share of an interval before its first heartbeat, which keeps nodes out of step. */
  private final double phase;

  /** Its containers. One that ended stays until the ResourceManager says that it may go. */
  private final Map<ContainerId, Worker> workers = new LinkedHashMap<>();

  private final List<Worker> unreported = new ArrayList<>();
  private double workedUntil;
  private boolean isUp;
  private boolean failsTasks;
  private long heartbeats;
  private long peakMb;

  Node(NodeSpec spec, int index, Manager manager, Timeline timeline) {
    this.spec = spec;
    this.manager = manager;
    this.timeline = timeline;
    link = new NodeLink(manager, spec, index);
    phase = index * 0.618 % 1;
    nextHeartbeat = timeline.alarm(this::heartbeat);
    nextExit = timeline.alarm(this::exitFinished);
  }

  public NodeSpec spec() {
    return spec;
  }

  public NodeId id() {
    return link.id();
  }

  public long heartbeats() {
    return timeline.call(() -> heartbeats);
  }

  /** The most memory that its containers have held at once, by its own count. */
  public long peakMb() {
    return timeline.call(() -> peakMb);
  }

  /** Registers, empty, unless it is up. */
  public void join() {
    timeline.run(
        () -> {
          if (!isUp) {
            link.register(List.of());
            isUp = true;
            nextHeartbeat.setIn(phase * timeline.seconds(manager.heartbeatMs()));
          }
        });
  }

  /** Shuts down, and tells the ResourceManager. */
  public void leave() {
    timeline.run(
        () -> {
          if (isUp) {
            crash();
            link.unregister();
          }
        });
  }

  /** Goes down with all its containers, and tells nobody. */
  public void crash() {
    timeline.run(
        () -> {
          isUp = false;
          nextHeartbeat.cancel();
          nextExit.cancel();
          List<Worker> lost = running();
          workers.clear();
          unreported.clear();
          lost.forEach(worker -> worker.end(timeline.now(), Outcome.LOST));
        });
  }

  /** Makes every task that starts here from now on fail at once, as a broken disk would. */
  public void failTasks(boolean fails) {
    timeline.run(() -> failsTasks = fails);
  }

  /** Reports itself unhealthy in these words, or healthy if there are none. */
  public void reportHealth(String report) {
    timeline.run(() -> link.healthReport = report);
  }

  void start(Worker worker) {
    if (!isUp) {
      worker.end(timeline.now(), Outcome.NEVER_STARTED);
      return;
    }
    workers.put(worker.container.getId(), worker);
    long heldMb = running().stream().filter(this::counts).mapToLong(w -> w.run.memoryMb()).sum();
    peakMb = Math.max(peakMb, heldMb);
    if (failsTasks && worker.run.role() != Run.Role.MASTER) {
      worker.work = Job.FOREVER;
      timeline.after(SECONDS_TO_FAIL, () -> end(worker, Outcome.FAILED));
    }
  }

  /**
   * Under any scheduler, Hadoop frees a killed container's room at once unless it has heard that
   * the container started. That overlap is not the scheduler's doing, so it is not counted.
   */
  private boolean counts(Worker worker) {
    return worker.isAcknowledged || onRecord(worker) != null;
  }

  private RMContainer onRecord(Worker worker) {
    return manager.context().getScheduler().getRMContainer(worker.container.getId());
  }

  void setBusy(Worker worker, boolean isBusy) {
    if (worker.isRunning() && worker.isBusy != isBusy) {
      work();
      worker.isBusy = isBusy;
      planNextExit();
    }
  }

  /** Ends a container if it is running here, and reports that without waiting for the interval. */
  void end(ContainerId id, Outcome outcome) {
    if (workers.containsKey(id)) {
      end(workers.get(id), outcome);
    }
  }

  private void end(Worker worker, Outcome outcome) {
    if (worker.isRunning()) {
      work();
      unreported.add(worker);
      worker.end(timeline.now(), outcome);
      planNextExit();
      nextHeartbeat.setIn(0);
    }
  }

  private List<Worker> running() {
    return workers.values().stream().filter(Worker::isRunning).toList();
  }

  private List<Worker> busy() {
    return running().stream().filter(worker -> worker.isBusy).toList();
  }

  private double rate(List<Worker> busy) {
    return spec.speed() * Math.min(1, (double) spec.cores() / busy.size());
  }

  /** Credits the busy tasks with what they did since their number last changed. */
  private void work() {
    double now = timeline.now();
    List<Worker> busy = busy();
    double done = (now - workedUntil) * rate(busy);
    busy.forEach(worker -> worker.work -= done);
    workedUntil = now;
  }

  private void planNextExit() {
    List<Worker> busy = busy();
    double least = busy.stream().mapToDouble(worker -> worker.work).min().orElse(Job.FOREVER);
    nextExit.setIn(least / rate(busy));
  }

  private void exitFinished() {
    work();
    busy().stream().filter(w -> w.work <= 0).forEach(w -> end(w, Outcome.SUCCEEDED));
    planNextExit();
  }

  private void heartbeat() throws IOException, YarnException {
    heartbeats++;
    nextHeartbeat.setIn(timeline.seconds(manager.heartbeatMs()));
    List<Worker> reported = new ArrayList<>(running());
    for (Worker worker : reported) {
      RMContainer record = worker.isAcknowledged ? null : onRecord(worker);
      worker.isAcknowledged |= record != null && record.getState() == RMContainerState.RUNNING;
    }
    reported.addAll(unreported);
    unreported.clear();
    int busyCores = Math.min(spec.cores(), busy().size());
    obey(link.heartbeat(reported.stream().map(Worker::status).toList(), busyCores));
  }

  private void obey(NodeHeartbeatResponse response) throws IOException, YarnException {
    if (response.getNodeAction() == NodeAction.SHUTDOWN) {
      crash();
    } else if (response.getNodeAction() == NodeAction.RESYNC) {
      registerAgain();
    } else {
      response.getContainersToCleanup().forEach(id -> end(id, Outcome.KILLED));
      response.getApplicationsToCleanup().forEach(this::cleanUp);
      for (ContainerId id : response.getContainersToBeRemovedFromNM()) {
        workers.computeIfPresent(id, (key, worker) -> worker.isRunning() ? worker : null);
      }
    }
  }

  void registerAgain() throws IOException, YarnException {
    workers.values().forEach(worker -> worker.isAcknowledged = false);
    link.register(workers.values().stream().map(Worker::recoveryStatus).toList());
    nextHeartbeat.setIn(0);
  }

  private void cleanUp(ApplicationId application) {
    for (ContainerId id : List.copyOf(workers.keySet())) {
      if (id.getApplicationAttemptId().getApplicationId().equals(application)) {
        end(id, Outcome.KILLED);
        workers.remove(id);
      }
    }
  }
}
