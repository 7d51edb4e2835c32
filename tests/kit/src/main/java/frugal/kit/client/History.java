package frugal.bench.client;

import frugal.bench.results.BenchException;
import frugal.bench.results.Execution;
import frugal.bench.results.Execution.Container;
import frugal.bench.results.Execution.Role;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryParser;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryParser.AMInfo;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryParser.JobInfo;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryParser.TaskAttemptInfo;
import org.apache.hadoop.yarn.api.records.ApplicationReport;

/** Reads a job's containers from its history file, which is the same under every scheduler. */
final class History {
  private final JobInfo job;
  private final ApplicationReport application;

  private History(JobInfo job, ApplicationReport application) {
    this.job = job;
    this.application = application;
  }

  static Execution read(
      FileSystem files, Path folder, ApplicationReport application, String scheduler)
      throws IOException {
    if (!application.getApplicationType().equals("MAPREDUCE")) {
      return new History(null, application).execution(scheduler, List.of(), Map.of());
    }
    FileStatus[] found = files.globStatus(new Path(folder, "*/*.jhist"));
    if (found.length != 1) {
      throw new BenchException(
          "The job left no history in %s. Is mapreduce.jobhistory.intermediate-done-dir final?"
              .formatted(folder));
    }
    var history = new History(new JobHistoryParser(files, found[0].getPath()).parse(), application);
    return history.execution(scheduler, history.containers(), history.counters());
  }

  private Execution execution(
      String scheduler, List<Container> containers, Map<String, Long> counters) {
    return new Execution(
        application.getApplicationId().toString(),
        Instant.ofEpochMilli(application.getStartTime()).toString(),
        scheduler,
        seconds(application.getFinishTime()),
        containers,
        counters);
  }

  private List<Container> containers() {
    var containers = new ArrayList<Container>();
    List<AMInfo> masters = job.getAMInfos();
    for (int i = 0; i < masters.size(); i++) {
      boolean last = i == masters.size() - 1;
      // The history has the time at which an AM's JVM was up; the report, the first one's launch.
      double start = seconds(i == 0 ? application.getLaunchTime() : masters.get(i).getStartTime());
      double end = seconds(last ? application.getFinishTime() : masters.get(i + 1).getStartTime());
      containers.add(
          new Container(masters.get(i).getNodeManagerHost(), Role.AM, start, start, end, last));
    }
    job.getAllTasks().values().stream()
        .flatMap(task -> task.getAllTaskAttempts().values().stream())
        // An attempt that outlived its job has no end or host on record.
        .filter(attempt -> attempt.getStartTime() > 0 && attempt.getFinishTime() > 0)
        .forEach(attempt -> containers.add(container(attempt)));
    return containers;
  }

  private Container container(TaskAttemptInfo attempt) {
    return new Container(
        attempt.getHostname(),
        attempt.getTaskType() == TaskType.MAP ? Role.MAP : Role.REDUCE,
        seconds(attempt.getStartTime()),
        seconds(Math.max(attempt.getStartTime(), attempt.getShuffleFinishTime())),
        seconds(attempt.getFinishTime()),
        "SUCCEEDED".equals(attempt.getTaskStatus()));
  }

  private Map<String, Long> counters() {
    var counters = new TreeMap<String, Long>();
    job.getTotalCounters()
        .forEach(
            group -> group.forEach(counter -> counters.put(counter.getName(), counter.getValue())));
    return counters;
  }

  /** An application's start time is when the ResourceManager received it. */
  private double seconds(long epochMillis) {
    return (epochMillis - application.getStartTime()) / 1000.0;
  }
}
