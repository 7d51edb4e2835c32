package frugal.kit.replay;

import frugal.kit.replay.Run.Outcome;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;
import org.apache.hadoop.yarn.exceptions.InvalidApplicationMasterRequestException;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;

/**
 * One attempt of a scripted application master. By itself it is a plain one, which asks for every
 * task as it arrives and retries those that do not succeed.
 */
class Master {
  /** A task in its container. */
  record Assignment(Task task, Worker worker) {}

  private static final double HEARTBEAT_SECONDS = 1;
  private static final double UNREGISTER_SECONDS = 0.1;
  private static final Set<Integer> BLAMELESS_EXITS =
      Set.of(
          ContainerExitStatus.ABORTED,
          ContainerExitStatus.PREEMPTED,
          ContainerExitStatus.KILLED_BY_CONTAINER_SCHEDULER);

  final Application application;
  final Job job;
  final Timeline timeline;
  final Asks asks = new Asks();
  final Blacklist blacklist;
  final Map<ContainerId, Assignment> assigned = new LinkedHashMap<>();
  long headroomMb;

  private final MasterLink link;
  private final Set<ContainerId> releases = new LinkedHashSet<>();
  private final Timeline.Alarm nextStep;
  private final Deque<Task> toCome = new ArrayDeque<>();
  private Worker self;
  private boolean isRegistered;
  private boolean hasBegun;
  private FinalApplicationStatus verdict;
  private String verdictReason;

  Master(Application application, MasterLink link, Timeline timeline) {
    this.application = application;
    this.link = link;
    this.timeline = timeline;
    job = application.job;
    blacklist = new Blacklist(job);
    nextStep = timeline.alarm(this::step);
  }

  /** Asks for a task's container. {@code isUrgent} is for one that failed or lost its node. */
  void request(Task task, boolean isUrgent) {
    asks.add(task, 0, task.hosts, timeline.now());
  }

  float progress() {
    long done = application.tasks.stream().filter(Task::isDone).count();
    return (float) done / Math.max(1, application.tasks.size());
  }

  /** Lets the tasks that have something to do use a core. */
  void pace() {
    assigned.values().forEach(it -> it.worker.node.setBusy(it.worker, true));
  }

  final void start(Container container) {
    nextStep.setIn(HEARTBEAT_SECONDS);
    self = application.worker(container, Run.Role.MASTER, Job.FOREVER, ended -> nextStep.cancel());
    self.node.start(self);
  }

  final boolean isServing() {
    return self.isRunning() && isRegistered && verdict == null;
  }

  private void step() throws IOException, YarnException {
    nextStep.setIn(HEARTBEAT_SECONDS);
    try {
      if (!isRegistered) {
        register();
      } else if (verdict != null) {
        unregister();
      } else {
        requestArrivals();
        heartbeat(List.of());
        finishIfDone();
      }
    } catch (ApplicationMasterNotRegisteredException e) {
      isRegistered = false;
      asks.resendAll();
      blacklist.resendAll();
      nextStep.setIn(0);
    } catch (ApplicationAttemptNotFoundException | InvalidApplicationMasterRequestException e) {
      // The ResourceManager has given this attempt up, and its node is about to hear so too.
      self.node.end(self.container.getId(), Outcome.KILLED);
    } catch (InvalidResourceRequestException e) {
      // No node is large enough at present. MapReduce sends the same rows again.
      application.note(e.getMessage());
    }
  }

  private void register() throws IOException, YarnException {
    long largestMb = link.register().getMaximumResourceCapability().getMemorySize();
    isRegistered = true;
    if (hasBegun) {
      return;
    }
    hasBegun = true;
    int neededMb = Math.max(job.tasks.memoryMb(), job.reducers.memoryMb());
    if (neededMb > largestMb) {
      String reason = "A task needs %d MB, and the largest container is %d MB.";
      finish(FinalApplicationStatus.KILLED, reason.formatted(neededMb, largestMb));
    } else {
      application.tasks.stream().filter(t -> !t.isDone()).forEach(toCome::add);
    }
  }

  private void requestArrivals() {
    while (!toCome.isEmpty() && self.run.start() + toCome.peek().arrival <= timeline.now()) {
      request(toCome.remove(), false);
    }
  }

  /** One {@code allocate} call, with these rows after its own. */
  final AllocateResponse heartbeat(List<ResourceRequest> extraRows)
      throws IOException, YarnException {
    List<ResourceRequest> rows = asks.changedRows();
    rows.addAll(extraRows);
    AllocateResponse response =
        link.allocate(
            AllocateRequest.newInstance(
                0, progress(), rows, new ArrayList<>(releases), blacklist.changes()));
    asks.sent();
    blacklist.sent();
    releases.clear();
    application.heartbeats++;
    headroomMb = response.getAvailableResources().getMemorySize();
    blacklist.clusterHas(response.getNumClusterNodes());
    take(response);
    pace();
    return response;
  }

  void take(AllocateResponse response) {
    List<Container> granted = new ArrayList<>(response.getAllocatedContainers());
    granted.removeIf(container -> assign(container, container.getNodeId().getHost()));
    granted.removeIf(
        container -> assign(container, Topology.rackOf(container.getNodeId().getHost())));
    granted.removeIf(container -> assign(container, ResourceRequest.ANY));
    granted.forEach(this::giveBack);
    response.getCompletedContainersStatuses().forEach(this::completed);
    for (Assignment it : List.copyOf(assigned.values())) {
      if (timeline.now() - it.worker.run.end() > job.taskTimeout) {
        stop(it);
        failed(it);
      }
    }
  }

  /** Starts the oldest task that asked for such a container at this place, if there is one. */
  private boolean assign(Container container, String place) {
    if (blacklist.shuns(container.getNodeId().getHost())) {
      return false;
    }
    Task task =
        asksLike(container).stream()
            .filter(ask -> ask.places().contains(place))
            .map(Asks.Ask::task)
            .findFirst()
            .orElse(null);
    if (task == null) {
      return false;
    }
    asks.remove(task);
    boolean isRemote = task.isRemoteOn(container.getNodeId().getHost());
    double seconds = task.seconds * (isRemote ? 1 + job.remotePart : 1);
    Worker worker = application.worker(container, task.role, seconds, this::exited);
    assigned.put(container.getId(), new Assignment(task, worker));
    worker.node.start(worker);
    return true;
  }

  private List<Asks.Ask> asksLike(Container container) {
    return asks.stream()
        .filter(ask -> ask.priority() == container.getPriority().getPriority())
        .filter(ask -> ask.task().memoryMb <= container.getResource().getMemorySize())
        .toList();
  }

  /** The scheduler counted this container against a row, so a task that still waits asks anew. */
  private void giveBack(Container container) {
    releases.add(container.getId());
    for (Asks.Ask ask : asksLike(container).stream().limit(1).toList()) {
      asks.resend(ask);
    }
  }

  /** A task tells its master when it exits by itself. Other ends come from the ResourceManager. */
  private void exited(Worker worker) {
    Outcome outcome = worker.run.outcome();
    boolean byItself = outcome == Outcome.SUCCEEDED || outcome == Outcome.FAILED;
    Assignment it = byItself && self.isRunning() ? assigned.remove(worker.container.getId()) : null;
    if (it == null) {
      return;
    }
    if (outcome == Outcome.FAILED) {
      failed(it);
    } else {
      it.task.doneOn = worker.node;
      it.task.response = timeline.now() - it.task.asked;
      finishIfDone();
    }
    pace();
  }

  private void completed(ContainerStatus status) {
    Assignment it = assigned.remove(status.getContainerId());
    if (it == null) {
      return;
    }
    if (BLAMELESS_EXITS.contains(status.getExitStatus())) {
      request(it.task, false);
    } else {
      failed(it);
    }
  }

  private void failed(Assignment it) {
    String host = it.worker.node.id().getHost();
    if (job.isMapReduce && blacklist.failedOn(host)) {
      asks.dropHost(host);
    }
    if (++it.task.failures < job.taskAttempts) {
      request(it.task, true);
    } else {
      finish(FinalApplicationStatus.FAILED, "A task failed " + it.task.failures + " times.");
    }
  }

  /** Has a task's node stop it. Where the node has lost it, the container is released instead. */
  final void stop(Assignment it) {
    ContainerId id = it.worker.container.getId();
    assigned.remove(id);
    if (it.worker.isRunning()) {
      it.worker.node.end(id, Outcome.STOPPED);
    } else {
      releases.add(id);
    }
  }

  private void finishIfDone() {
    boolean hasStayed = timeline.now() - self.run.start() >= job.masterSeconds;
    if (hasStayed && application.tasks.stream().allMatch(Task::isDone)) {
      finish(FinalApplicationStatus.SUCCEEDED, "");
    }
  }

  private void finish(FinalApplicationStatus status, String reason) {
    if (verdict == null) {
      verdict = status;
      verdictReason = reason;
      nextStep.setIn(0);
    }
  }

  private void unregister() throws IOException, YarnException {
    if (link.unregister(verdict, verdictReason)) {
      self.node.end(self.container.getId(), Outcome.SUCCEEDED);
      application.poll();
    } else {
      nextStep.setIn(UNREGISTER_SECONDS);
    }
  }
}
