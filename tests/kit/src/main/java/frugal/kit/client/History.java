package frugal.kit.client;

import frugal.kit.KitException;
import frugal.kit.results.Execution;
import frugal.kit.results.Execution.Container;
import frugal.kit.results.Execution.Role;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryParser;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryParser.AMInfo;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryParser.JobInfo;
import org.apache.hadoop.mapreduce.jobhistory.JobHistoryParser.TaskAttemptInfo;
import org.apache.hadoop.yarn.api.records.ApplicationReport;

/** Reads jobs' containers from their history files, which are the same under every scheduler. */
final class History {
  private final long origin;
  private final List<Container> containers = new ArrayList<>();
  private final Map<String, Long> counters = new TreeMap<>();
  private final Map<String, String> choices = new TreeMap<>();

  private History(long origin) {
    this.origin = origin;
  }

  /** The applications have succeeded, and are in the order of their submission. */
  static Execution read(
      FileSystem files, Path folder, List<ApplicationReport> all, String scheduler)
      throws IOException {
    var history = new History(all.get(0).getStartTime());
    var jobs = new ArrayList<Execution.Job>();
    double end = 0;
    for (ApplicationReport it : all) {
      String id = it.getApplicationId().toString();
      jobs.add(new Execution.Job(id, it.getUser(), (it.getFinishTime() - it.getStartTime()) / 1e3));
      end = Math.max(end, history.seconds(it.getFinishTime()));
      if (it.getApplicationType().equals("MAPREDUCE")) {
        Path stem = new Path(folder, "*/" + id.replace("application", "job"));
        JobInfo job =
            new JobHistoryParser(files, only(files, stem, "-*-SUCCEEDED-*.jhist")).parse();
        history.add(job, it);
        if (all.size() == 1) {
          history.addChoices(job, files.open(only(files, stem, "_conf.xml")));
        }
      }
    }
    String submitted = Instant.ofEpochMilli(history.origin).toString();
    return new Execution(
        submitted, scheduler, end, jobs, history.containers, history.counters, history.choices);
  }

  private static Path only(FileSystem files, Path stem, String ending) throws IOException {
    FileStatus[] found = files.globStatus(stem.suffix(ending));
    if (found.length != 1) {
      throw new KitException(
          "The job left no %s%s. Is mapreduce.jobhistory.intermediate-done-dir final?"
              .formatted(stem, ending));
    }
    return found[0].getPath();
  }

  private void add(JobInfo job, ApplicationReport application) {
    double finish = seconds(application.getFinishTime());
    List<AMInfo> masters = job.getAMInfos();
    for (int i = 0; i < masters.size(); i++) {
      AMInfo it = masters.get(i);
      boolean last = i == masters.size() - 1;
      // The history has the time at which an AM's JVM was up; the report, the first one's launch.
      double start = seconds(i == 0 ? application.getLaunchTime() : it.getStartTime());
      double end = last ? finish : seconds(masters.get(i + 1).getStartTime());
      String id = it.getContainerId().toString();
      containers.add(new Container(id, it.getNodeManagerHost(), Role.AM, start, start, end, last));
    }
    job.getAllTasks().values().stream()
        .flatMap(task -> task.getAllTaskAttempts().values().stream())
        .filter(attempt -> attempt.getStartTime() > 0)
        .forEach(attempt -> containers.add(container(attempt, finish)));
    job.getTotalCounters()
        .forEach(
            group -> group.forEach(it -> counters.merge(it.getName(), it.getValue(), Long::sum)));
  }

  private Container container(TaskAttemptInfo attempt, double finish) {
    return new Container(
        attempt.getContainerId().toString(),
        attempt.getTrackerName(),
        attempt.getTaskType() == TaskType.MAP ? Role.MAP : Role.REDUCE,
        seconds(attempt.getStartTime()),
        seconds(Math.max(attempt.getStartTime(), attempt.getShuffleFinishTime())),
        // An attempt that outlived its job has no end on record.
        attempt.getFinishTime() > 0 ? seconds(attempt.getFinishTime()) : finish,
        "SUCCEEDED".equals(attempt.getTaskStatus()));
  }

  /** A stock scheduler cannot place unequal splits, so the choice is of as many equal ones. */
  private void addChoices(JobInfo job, InputStream file) {
    var conf = new Configuration(false);
    conf.addResource(file);
    for (Map.Entry<String, String> setting : conf) {
      if (List.of(conf.getPropertySources(setting.getKey())).contains("frugal")
          && !setting.getKey().matches(".*\\.(frugal\\..*|tags|slowstart\\..*)")) {
        choices.put(setting.getKey(), setting.getValue());
      }
    }
    if (!choices.isEmpty() && counters.getOrDefault("BYTES_READ", 0L) > 0) {
      String each = "" + (counters.get("BYTES_READ") / job.getTotalMaps() + 1);
      choices.put("mapreduce.input.fileinputformat.split.minsize", each);
      choices.put("mapreduce.input.fileinputformat.split.maxsize", each);
    }
  }

  private double seconds(long epochMillis) {
    return (epochMillis - origin) / 1e3;
  }
}
