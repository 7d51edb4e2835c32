package frugal.kit.replay.trace;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import frugal.kit.replay.Job;
import frugal.kit.replay.Node;
import frugal.kit.replay.NodeSpec;
import frugal.kit.results.Execution;
import frugal.kit.results.Setup;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;

/** Nodes and jobs, as {@code frugal simulate --export} writes them. */
record Trace(List<Board> nodes, List<Traced> jobs) {
  private static final String WEIGHT = "frugal.weight=";
  private static final String DEADLINE = "frugal.deadline=";

  record Board(String name, int memoryMb, double cores, double speed) {
    NodeSpec spec(int index, Setup.Nodes sizes) {
      int whole = (int) Math.max(1, Math.round(cores));
      int slots = (int) Math.ceil(sizes.slots() * speed);
      int vcores = slots > 0 ? slots : whole * Math.max(1, sizes.vcoresPerCore());
      return new NodeSpec(
          "node" + index,
          sizes.offerMb() > 0 ? sizes.offerMb() : memoryMb,
          whole,
          speed,
          0,
          vcores);
    }
  }

  record Submission(String name, String user, String type, List<String> tags) {}

  record Tasks(
      String role,
      int memoryMb,
      List<Double> workMs,
      List<Double> arrivalsMs,
      List<Integer> homes,
      double remotePart) {
    /** Gives a job that has only these tasks their arrivals and their data, if it has any. */
    void describe(Job job, List<Node> nodes) {
      if (arrivalsMs != null) {
        job.arrivals(task -> arrivalsMs.get(task) / 1000);
      }
      if (homes != null) {
        job.inputs(task -> List.of(nodes.get(homes.get(task)))).remotePart(remotePart);
      }
    }
  }

  record Traced(
      Submission job, double submittedMs, int masterMb, double runsMs, List<Tasks> tasks) {
    double weight() {
      return hint(WEIGHT).orElse(1);
    }

    /** In seconds. Only one that {@code frugal simulate --deadlines} wrote is understood. */
    double deadline() {
      return hint(DEADLINE).orElse(Double.NaN) / 1000;
    }

    /** Its tags, with the deadline shortened like every other time. */
    String[] tags(double speedup) {
      String shortened = DEADLINE + Math.round(1000 * deadline() / speedup) + "ms";
      return job.tags.stream()
          .map(tag -> tag.startsWith(DEADLINE) && !Double.isNaN(deadline()) ? shortened : tag)
          .toArray(String[]::new);
    }

    private OptionalDouble hint(String prefix) {
      return job.tags.stream()
          .filter(tag -> tag.startsWith(prefix))
          .map(tag -> StringUtils.removeEnd(tag.substring(prefix.length()), "ms"))
          .mapToDouble(number -> NumberUtils.toDouble(number, Double.NaN))
          .findAny();
    }

    Job toJob(List<Node> nodes) {
      Job.Tasks others = together(tasks.stream().filter(it -> !it.role.equals("reducer")).toList());
      Job.Tasks reducers =
          together(tasks.stream().filter(it -> it.role.equals("reducer")).toList());
      Job made;
      if (tasks.isEmpty()) {
        made = Job.masterOnly(job.name, runsMs / 1000);
      } else if (job.type.equalsIgnoreCase("MAPREDUCE")) {
        made = Job.mapReduce(job.name, others, reducers);
      } else {
        made = Job.plain(job.name, others);
      }
      if (tasks.size() == 1) {
        tasks.get(0).describe(made, nodes);
      }
      return made.user(job.user).masterMb(masterMb).tags(job.tags.toArray(String[]::new));
    }

    /** A scripted master has one size for each role, and asks for all at once. */
    private static Job.Tasks together(List<Tasks> groups) {
      List<Double> workMs = groups.stream().flatMap(it -> it.workMs.stream()).toList();
      int memoryMb = groups.stream().mapToInt(Tasks::memoryMb).max().orElse(0);
      return new Job.Tasks(workMs.size(), memoryMb, task -> workMs.get(task) / 1000);
    }
  }

  static Trace parse(String export) throws IOException {
    return new ObjectMapper()
        .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
        .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
        .readValue(export, Trace.class);
  }

  /**
   * The figures of a replay. Where tasks arrive one by one, their time is the one that counts.
   *
   * @param slowTask the 99th percentile of the time from a task's ask to its end
   */
  Map<String, Double> figures(List<Execution.Job> ran, double slowTask) {
    var figures = new LinkedHashMap<String, Double>();
    if (jobs.stream().flatMap(it -> it.tasks.stream()).anyMatch(it -> it.arrivalsMs != null)) {
      figures.put("Task 99% s", slowTask);
    }
    double weights = jobs.stream().mapToDouble(Traced::weight).sum();
    for (int at = 0; at < jobs.size(); at++) {
      Traced traced = jobs.get(at);
      double seconds = ran.get(at).seconds();
      figures.merge("Mean job s", seconds / jobs.size(), Double::sum);
      figures.merge("Weighted s", seconds * traced.weight() / weights, Double::sum);
      figures.merge("Makespan s", traced.submittedMs / 1000 + seconds, Math::max);
      figures.merge("In time", seconds <= traced.deadline() ? 1.0 : 0, Double::sum);
    }
    figures.put("Task 99% s", slowTask);
    return figures;
  }
}
