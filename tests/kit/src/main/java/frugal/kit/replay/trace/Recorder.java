package frugal.kit.replay.trace;

import frugal.kit.replay.Application;
import frugal.kit.replay.Node;
import frugal.kit.replay.NodeSpec;
import frugal.kit.replay.Run;
import frugal.kit.results.Records;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.jobhistory.AMStartedEvent;
import org.apache.hadoop.mapreduce.jobhistory.EventWriter;
import org.apache.hadoop.mapreduce.jobhistory.HistoryEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobInitedEvent;
import org.apache.hadoop.mapreduce.jobhistory.JobSubmittedEvent;
import org.apache.hadoop.mapreduce.jobhistory.MapAttemptFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.ReduceAttemptFinishedEvent;
import org.apache.hadoop.mapreduce.jobhistory.TaskAttemptStartedEvent;

/**
 * Writes what Hadoop would have recorded of a replay, in cluster time. Scripted masters keep no
 * history, and the ResourceManager's own lists are in shortened time. No node's speed is written.
 */
final class Recorder {
  /** A scripted master registers this long after its start. */
  private static final double REGISTERS_AFTER = 1;

  private static final int PORT = 8041;
  private static final String DONE = "SUCCEEDED";

  private final Records records;
  private final String slowStart;
  private final long originMs = System.currentTimeMillis();
  private final List<Map<String, Object>> listed = new ArrayList<>();

  /** {@code slowStart} is null for the default. */
  Recorder(Records records, String slowStart) throws IOException {
    this.records = records;
    this.slowStart = slowStart;
    Files.createDirectories(records.history());
  }

  /** Adds a job that has succeeded. */
  void add(Application ran, Trace.Traced traced, String queue) throws IOException {
    double submitted = ran.submitted();
    double end = submitted + ran.seconds();
    Run master = ran.runs(Run.Role.MASTER).get(0);
    double held = 0;
    double megabytes = 0;
    for (Run it : ran.runs()) {
      held += Math.min(it.end(), end) - it.start();
      megabytes += (Math.min(it.end(), end) - it.start()) * (double) it.memoryMb();
    }
    Trace.Submission job = traced.job();
    var app = new TreeMap<String, Object>();
    app.putAll(Map.of("id", "" + ran.id(), "name", job.name(), "user", job.user(), "queue", queue));
    app.put("applicationType", job.type());
    app.put("applicationTags", String.join(",", job.tags()));
    app.put("startedTime", date(submitted));
    app.put("launchTime", date(master.start()));
    app.put("finishedTime", date(end));
    app.put("memorySeconds", (long) megabytes);
    app.put("vcoreSeconds", (long) held);
    listed.add(app);
    if (!ran.runs(Run.Role.MAP).isEmpty()) {
      var id = new JobID("" + ran.id().getClusterTimestamp(), ran.id().getId());
      var events = new ArrayList<HistoryEvent>();
      events.add(
          new JobSubmittedEvent(id, job.name(), job.user(), date(submitted), "", Map.of(), queue));
      events.addAll(history(id, ran, master, end));
      write(events, records.history().resolve(id + ".jhist"));
      Records.save(settings(ran), records.history().resolve(id + "_conf.xml"));
    }
  }

  /** Writes the lists. */
  void finish(List<Node> nodes) throws IOException {
    var all = nodes.stream().map(Node::spec).map(Recorder::listed).toList();
    records.saveList("nodes", Map.of("nodes", Map.of("node", all)));
    records.saveList("apps", Map.of("apps", Map.of("app", listed)));
  }

  private static Map<String, Object> listed(NodeSpec node) {
    var listed = new TreeMap<String, Object>();
    listed.putAll(Map.of("id", node.name() + ":" + PORT, "state", "RUNNING"));
    listed.putAll(Map.of("usedMemoryMB", 0, "availMemoryMB", node.memoryMb()));
    listed.putAll(Map.of("usedVirtualCores", 0, "availableVirtualCores", node.vcores()));
    return listed;
  }

  private List<HistoryEvent> history(JobID id, Application ran, Run master, double end) {
    List<Run> maps = ran.runs(Run.Role.MAP, Run.Outcome.SUCCEEDED);
    List<Run> reducers = ran.runs(Run.Role.REDUCER, Run.Outcome.SUCCEEDED);
    long start = date(master.start());
    long ready = date(master.start() + REGISTERS_AFTER);
    var none = new Counters();
    var events = new ArrayList<HistoryEvent>();
    events.add(
        new AMStartedEvent(
            master.id().getApplicationAttemptId(),
            start,
            master.id(),
            master.node(),
            PORT,
            PORT,
            start));
    events.add(new JobInitedEvent(id, ready, maps.size(), reducers.size(), "INITED", false));
    for (int i = 0; i < maps.size(); i++) {
      Run it = maps.get(i);
      var attempt = new TaskAttemptID(new TaskID(id, TaskType.MAP, i), 0);
      long ended = date(it.end());
      events.add(started(attempt, it));
      events.add(
          new MapAttemptFinishedEvent(
              attempt, TaskType.MAP, DONE, ended, ended, it.node(), PORT, "", "", none, null));
    }
    double mapsEnd = maps.stream().mapToDouble(Run::end).max().orElseThrow();
    for (int i = 0; i < reducers.size(); i++) {
      Run it = reducers.get(i);
      var attempt = new TaskAttemptID(new TaskID(id, TaskType.REDUCE, i), 0);
      long fetched = date(Math.max(it.start(), mapsEnd));
      events.add(started(attempt, it));
      events.add(
          new ReduceAttemptFinishedEvent(
              attempt,
              TaskType.REDUCE,
              DONE,
              fetched,
              fetched,
              date(it.end()),
              it.node(),
              PORT,
              "",
              "",
              none,
              null));
    }
    events.add(
        new JobFinishedEvent(
            id, date(end), maps.size(), reducers.size(), 0, 0, 0, 0, none, none, none));
    return events;
  }

  private HistoryEvent started(TaskAttemptID attempt, Run run) {
    return new TaskAttemptStartedEvent(
        attempt,
        attempt.getTaskType(),
        date(run.start()),
        run.node(),
        PORT,
        PORT,
        run.id(),
        "",
        "");
  }

  private Configuration settings(Application ran) {
    var settings = new Configuration(false);
    for (Run it : ran.runs()) {
      String key =
          switch (it.role()) {
            case MASTER -> MRJobConfig.MR_AM_VMEM_MB;
            case MAP, TASK -> MRJobConfig.MAP_MEMORY_MB;
            case REDUCER -> MRJobConfig.REDUCE_MEMORY_MB;
          };
      settings.setLong(key, it.memoryMb());
    }
    if (slowStart != null) {
      settings.set(MRJobConfig.COMPLETED_MAPS_FOR_REDUCE_SLOWSTART, slowStart);
    }
    return settings;
  }

  /** Hadoop's writer takes events only from its own package. */
  private static void write(List<HistoryEvent> events, Path file) throws IOException {
    try (var out = new FSDataOutputStream(Files.newOutputStream(file), null)) {
      var writer = new EventWriter(out, EventWriter.WriteMode.BINARY);
      var write = EventWriter.class.getDeclaredMethod("write", HistoryEvent.class);
      write.setAccessible(true);
      for (HistoryEvent event : events) {
        write.invoke(writer, event);
      }
      writer.close();
    } catch (ReflectiveOperationException e) {
      throw new IOException(e);
    }
  }

  private long date(double seconds) {
    return originMs + Math.round(1000 * seconds);
  }
}
