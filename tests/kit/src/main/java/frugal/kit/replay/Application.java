package frugal.kit.replay;

import frugal.kit.replay.Run.Outcome;
import frugal.kit.replay.Run.Role;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.Apps;

/** A submitted job: the client that watches it, its record, and the faults that it can be dealt. */
public final class Application {
  private static final double POLL_SECONDS = 1;

  final Job job;
  final List<Task> tasks = new ArrayList<>();
  long heartbeats;

  private final ApplicationId id;
  private final Cluster cluster;
  private final Timeline timeline;
  private final Timeline.Alarm nextPoll;
  private final List<Worker> workers = new ArrayList<>();
  private final Set<String> diagnostics = new LinkedHashSet<>();
  private final double submitted;
  private double ended = Job.FOREVER;
  private FinalApplicationStatus status = FinalApplicationStatus.UNDEFINED;
  private boolean isToBeKilled;
  private Master master;

  Application(ApplicationId id, Job job, Cluster cluster) {
    this.id = id;
    this.job = job;
    this.cluster = cluster;
    timeline = cluster.timeline;
    nextPoll = timeline.alarm(this::poll);
    submitted = timeline.now();
    for (int i = 0; i < job.tasks.count(); i++) {
      List<String> hosts = job.inputs.apply(i).stream().map(node -> node.id().getHost()).toList();
      addTask(
          job.isMapReduce ? Role.MAP : Role.TASK,
          job.tasks,
          i,
          hosts,
          job.arrivals.applyAsDouble(i));
    }
    for (int i = 0; i < job.reducers.count(); i++) {
      addTask(Role.REDUCER, job.reducers, i, List.of(), 0);
    }
  }

  private void addTask(Role role, Job.Tasks kind, int index, List<String> hosts, double arrival) {
    tasks.add(new Task(role, kind.memoryMb(), kind.seconds().applyAsDouble(index), hosts, arrival));
  }

  public ApplicationId id() {
    return id;
  }

  /** How it ended; {@code UNDEFINED} until then. */
  public FinalApplicationStatus status() {
    return timeline.call(() -> status);
  }

  public boolean hasEnded() {
    return status() != FinalApplicationStatus.UNDEFINED;
  }

  /** When it was submitted. */
  public double submitted() {
    return submitted;
  }

  /** The time from its submission to its end; infinite until then. */
  public double seconds() {
    return timeline.call(() -> ended - submitted);
  }

  /** For each task that is done, the time from its master's first ask for it to its end. */
  public List<Double> responses() {
    return timeline.call(() -> tasks.stream().filter(Task::isDone).map(it -> it.response).toList());
  }

  /** Every different message that its client or master has been shown, oldest first. */
  public List<String> diagnostics() {
    return timeline.call(() -> List.copyOf(diagnostics));
  }

  /** Its containers, in the order in which they started. */
  public List<Run> runs() {
    return timeline.call(() -> workers.stream().map(worker -> worker.run).toList());
  }

  public List<Run> runs(Role role) {
    return runs().stream().filter(run -> run.role() == role).toList();
  }

  public List<Run> runs(Role role, Outcome outcome) {
    return runs(role).stream().filter(run -> run.outcome() == outcome).toList();
  }

  /** How many {@code allocate} calls its masters have made. */
  public long heartbeats() {
    return timeline.call(() -> heartbeats);
  }

  /** Kills it, as {@code yarn application -kill} does. */
  public void kill() {
    timeline.run(
        () -> {
          isToBeKilled = true;
          poll();
        });
  }

  /** Makes a container's process exit now with this outcome, if it still runs. */
  public void end(Run run, Outcome outcome) {
    timeline.run(() -> cluster.node(run.node()).end(run.id(), outcome));
  }

  /** Has the reducers fail to fetch a finished map's output, so that the map must run again. */
  public void loseMapOutput() {
    timeline.run(
        () -> {
          MapReduceMaster mapReduce = (MapReduceMaster) master;
          mapReduce.rerun(mapReduce.finishedMaps().get(0));
        });
  }

  /**
   * Has its master make one more {@code allocate} call, with these rows as they are. The master
   * releases what it has no task for. The answer is empty if there is no master or the call was
   * refused; a refusal is added to the diagnostics.
   */
  public Optional<AllocateResponse> allocate(ResourceRequest... rows) {
    return timeline.call(
        () -> {
          try {
            boolean canCall = master != null && master.isServing();
            return canCall ? Optional.of(master.heartbeat(List.of(rows))) : Optional.empty();
          } catch (YarnException refusal) {
            note(refusal.getMessage());
            return Optional.empty();
          }
        });
  }

  void submit() throws IOException {
    try {
      cluster.manager.submit(id, job);
      nextPoll.setIn(POLL_SECONDS);
    } catch (YarnException refusal) {
      note(refusal.getMessage());
      conclude(FinalApplicationStatus.FAILED);
    }
  }

  void poll() throws IOException, YarnException {
    if (status != FinalApplicationStatus.UNDEFINED) {
      return;
    }
    nextPoll.setIn(POLL_SECONDS);
    try {
      var client = cluster.manager.client();
      if (isToBeKilled) {
        client.forceKillApplication(KillApplicationRequest.newInstance(id));
      }
      var request = GetApplicationReportRequest.newInstance(id);
      ApplicationReport report = client.getApplicationReport(request).getApplicationReport();
      note(report.getDiagnostics());
      if (Apps.isApplicationFinalState(report.getYarnApplicationState())) {
        conclude(report.getFinalApplicationStatus());
      }
    } catch (ApplicationNotFoundException e) {
      // The ResourceManager restarted before storing it. Hadoop's client then submits again too.
      submit();
    }
  }

  private void conclude(FinalApplicationStatus outcome) {
    status = outcome;
    ended = timeline.now();
  }

  void note(String message) {
    if (message != null && !message.isBlank()) {
      diagnostics.add(message);
    }
  }

  void launch(Container container, MasterLink link) {
    master =
        job.isMapReduce
            ? new MapReduceMaster(this, link, timeline)
            : new Master(this, link, timeline);
    master.start(container);
  }

  /** Records a container's process, which the caller then starts on its node. */
  Worker worker(Container container, Role role, double work, Consumer<Worker> onEnd) {
    Node node = cluster.node(container.getNodeId());
    Run run =
        new Run(
            container.getId(),
            job.name,
            role,
            node.spec().name(),
            container.getResource().getMemorySize(),
            timeline.now(),
            Job.FOREVER,
            Outcome.RUNNING);
    Worker worker = new Worker(container, node, run, work, onEnd);
    workers.add(worker);
    return worker;
  }

  @Override
  public String toString() {
    List<Run> running = runs().stream().filter(run -> run.outcome() == Outcome.RUNNING).toList();
    long done = timeline.call(() -> tasks.stream().filter(Task::isDone).count());
    String said = diagnostics().stream().reduce("", (earlier, later) -> later);
    return "%s (%s): %s, %d of %d tasks done, running %s, last told \"%s\""
        .formatted(job.name, id, status(), done, tasks.size(), running, said);
  }
}
