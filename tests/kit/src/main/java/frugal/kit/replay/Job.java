package frugal.kit.replay;

import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.Records;

/** What a user submits. Its settings start at MapReduce's defaults, but for a 1 GB master. */
public final class Job {
  /** Tasks of one size. The {@code i}th takes {@code seconds(i)} on a free core of speed 1. */
  public record Tasks(int count, int memoryMb, IntToDoubleFunction seconds) {
    public static final Tasks NONE = new Tasks(0, 0, 0);

    public Tasks(int count, int memoryMb, double seconds) {
      this(count, memoryMb, task -> seconds);
    }
  }

  /** The time of a task or master that runs until something ends it. */
  public static final double FOREVER = Double.POSITIVE_INFINITY;

  final String name;
  final boolean isMapReduce;
  final Tasks tasks;
  final Tasks reducers;
  String user = "user";
  int masterMb = 1024;
  double masterSeconds;
  IntFunction<List<Node>> inputs = map -> List.of();
  double remotePart;
  IntToDoubleFunction arrivals = task -> 0;
  double slowStart = 0.05;
  double taskTimeout = 600;
  double reducerPatience = 300;
  int taskAttempts = 4;
  int blacklistFailures = 3;
  int blacklistPercent = 33;
  private String queue = "default";
  private Set<String> tags = Set.of();
  private int masterAttempts = 2;

  private Job(String name, boolean isMapReduce, Tasks tasks, Tasks reducers) {
    this.name = name;
    this.isMapReduce = isMapReduce;
    this.tasks = tasks;
    this.reducers = reducers;
  }

  public static Job mapReduce(String name, Tasks maps, Tasks reducers) {
    return new Job(name, true, maps, reducers);
  }

  /** A job that asks for all its tasks at once, as the distributed shell does. */
  public static Job plain(String name, Tasks tasks) {
    return new Job(name, false, tasks, Tasks.NONE);
  }

  /** A job that is only its master, which stays for this long. */
  public static Job masterOnly(String name, double seconds) {
    Job job = plain(name, Tasks.NONE);
    job.masterSeconds = seconds;
    return job;
  }

  public Job user(String user) {
    this.user = user;
    return this;
  }

  public Job queue(String queue) {
    this.queue = queue;
    return this;
  }

  public Job tags(String... tags) {
    this.tags = Set.of(tags);
    return this;
  }

  public Job masterMb(int memoryMb) {
    masterMb = memoryMb;
    return this;
  }

  /** The nodes that hold the input of each map or plain task, which its requests name. */
  public Job inputs(IntFunction<List<Node>> replicas) {
    inputs = replicas;
    return this;
  }

  /** The part that it adds to a task's time to run on a node without its input. */
  public Job remotePart(double part) {
    remotePart = part;
    return this;
  }

  /** How long after the master's start each map or plain task is asked for, in order. */
  public Job arrivals(IntToDoubleFunction seconds) {
    arrivals = seconds;
    return this;
  }

  /** The share of maps that must be done before reducers are asked for. */
  public Job slowStart(double share) {
    slowStart = share;
    return this;
  }

  /** How often its master, and each task, may fail before the job does. */
  public Job attempts(int master, int task) {
    masterAttempts = master;
    taskAttempts = task;
    return this;
  }

  /** How long a task may be silent before it counts as failed. */
  public Job taskTimeout(double seconds) {
    taskTimeout = seconds;
    return this;
  }

  /** How long a map waits before a reducer is killed for it, whatever the headroom says. */
  public Job reducerPatience(double seconds) {
    reducerPatience = seconds;
    return this;
  }

  /** Shuns a node after this many failures, unless that shuns this percentage of all nodes. */
  public Job blacklist(int failures, int percent) {
    blacklistFailures = failures;
    blacklistPercent = percent;
    return this;
  }

  ApplicationSubmissionContext submission(ApplicationId id) {
    var context =
        ApplicationSubmissionContext.newInstance(
            id,
            name,
            queue,
            Priority.newInstance(0),
            Records.newRecord(ContainerLaunchContext.class),
            /* isUnmanagedAM= */ false,
            /* cancelTokensWhenComplete= */ true,
            masterAttempts,
            Resource.newInstance(masterMb, 1),
            isMapReduce ? "MAPREDUCE" : "YARN");
    context.setApplicationTags(tags);
    return context;
  }
}
