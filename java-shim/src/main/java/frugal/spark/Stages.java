package frugal.spark;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.spark.MapOutputTracker;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.scheduler.StageInfo;
import org.apache.spark.scheduler.TaskInfo;
import org.apache.spark.storage.RDDInfo;
import scala.Tuple2;
import scala.Tuple3;

/** The stages of the jobs that run: {@code Stage} of the Rust module {@code energy}. */
final class Stages extends SparkListener {
  /** These keep a post within the endpoint's limit. With more, no stage is reported. */
  private static final int MOST_STAGES = 200;

  private static final int MOST_TASKS = 400;

  /** In a stage made only of these, a task reads the shuffle's partition of the same number. */
  private static final List<String> PLAIN_RDDS =
      Arrays.asList("ShuffledRDD", "CoGroupedRDD", "MapPartitionsRDD");

  private static final class Stage {
    final Set<Integer> jobs = new HashSet<>();
    final StageInfo info;
    final Map<Long, TaskInfo> running = new HashMap<>();
    final Map<Long, Long> bytes = new HashMap<>();
    int waiting;
    boolean isDone;

    Stage(StageInfo info) {
      this.info = info;
    }
  }

  private final Map<Integer, Stage> stages = new HashMap<>();

  @Override
  public synchronized void onJobStart(SparkListenerJobStart start) {
    for (StageInfo info : list(start, "stageInfos", StageInfo.class)) {
      stages.computeIfAbsent(info.stageId(), id -> new Stage(info)).jobs.add(start.jobId());
    }
  }

  @Override
  public synchronized void onJobEnd(SparkListenerJobEnd end) {
    stages.values().removeIf(stage -> stage.jobs.remove(end.jobId()) && stage.jobs.isEmpty());
  }

  @Override
  public synchronized void onStageSubmitted(SparkListenerStageSubmitted submitted) {
    Stage stage = stages.get(submitted.stageInfo().stageId());
    if (stage != null) {
      stage.waiting = submitted.stageInfo().numTasks();
      stage.isDone = false;
    }
  }

  @Override
  public synchronized void onStageCompleted(SparkListenerStageCompleted completed) {
    Stage stage = stages.get(completed.stageInfo().stageId());
    if (stage != null) {
      stage.isDone = true;
    }
  }

  @Override
  public synchronized void onTaskStart(SparkListenerTaskStart start) {
    Stage stage = stages.get(start.stageId());
    if (stage != null) {
      stage.waiting = Math.max(0, stage.waiting - 1);
      stage.running.put(start.taskInfo().taskId(), start.taskInfo());
    }
  }

  @Override
  public synchronized void onTaskEnd(SparkListenerTaskEnd end) {
    Stage stage = stages.get(end.stageId());
    if (stage != null) {
      stage.running.remove(end.taskInfo().taskId());
      stage.bytes.remove(end.taskInfo().taskId());
    }
  }

  synchronized JsonArray report(MapOutputTracker outputs) {
    JsonArray report = new JsonArray();
    int tasks = stages.values().stream().mapToInt(stage -> stage.running.size()).sum();
    if (tasks > 0 && tasks <= MOST_TASKS && stages.size() <= MOST_STAGES) {
      stages.values().stream().filter(it -> !it.isDone).forEach(it -> report.add(of(it, outputs)));
    }
    return report;
  }

  private JsonObject of(Stage stage, MapOutputTracker outputs) {
    JsonArray parents = new JsonArray();
    list(stage.info, "parentIds", Integer.class).forEach(parents::add);
    JsonArray running = new JsonArray();
    for (TaskInfo info : stage.running.values()) {
      JsonObject task = new JsonObject();
      task.addProperty("host", info.host());
      task.addProperty("age_ms", Math.max(0, System.currentTimeMillis() - info.launchTime()));
      task.addProperty(
          "bytes", stage.bytes.computeIfAbsent(info.taskId(), it -> input(stage, info, outputs)));
      running.add(task);
    }
    JsonObject report = new JsonObject();
    report.addProperty("id", stage.info.stageId());
    report.addProperty("waiting", stage.waiting);
    report.add("parents", parents);
    report.add("running", running);
    return report;
  }

  /** What a task will fetch, or null if that is not all of its input or cannot be told. */
  private Long input(Stage stage, TaskInfo task, MapOutputTracker outputs) {
    List<RDDInfo> rdds = list(stage.info, "rddInfos", RDDInfo.class);
    if (!rdds.stream().map(RDDInfo::name).allMatch(PLAIN_RDDS::contains)) {
      return null;
    }
    try {
      return list(stage.info, "parentIds", Integer.class).stream()
          .map(stages::get)
          .map(parent -> (Integer) Objects.requireNonNull(parent).info.shuffleDepId().get())
          .map(shuffle -> outputs.getMapSizesByExecutorId(shuffle, task.partitionId()))
          .flatMap(sources -> drain(sources, Tuple2.class).stream())
          .flatMap(source -> list(source, "_2", Tuple3.class).stream())
          .mapToLong(block -> (Long) block._2())
          .sum();
    } catch (Exception lostOutput) {
      return null;
    }
  }

  /** Calls a method that returns a sequence, whose type differs between Scala's versions. */
  private static <T> List<T> list(Object owner, String method, Class<T> type) {
    try {
      Object sequence = owner.getClass().getMethod(method).invoke(owner);
      return drain(((scala.collection.Iterable<?>) sequence).iterator(), type);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static <T> List<T> drain(scala.collection.Iterator<?> items, Class<T> type) {
    List<T> all = new ArrayList<>();
    while (items.hasNext()) {
      all.add(type.cast(items.next()));
    }
    return all;
  }
}
