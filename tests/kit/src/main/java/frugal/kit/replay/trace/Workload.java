package frugal.replay.trace;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import frugal.replay.Job;
import frugal.replay.Node;
import frugal.replay.NodeSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalDouble;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;

/** Nodes and jobs, as {@code frugal simulate --export} writes them. */
record Workload(List<Board> nodes, List<Traced> jobs) {
  static final ObjectMapper JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private static final String WEIGHT = "frugal.weight=";
  private static final String DEADLINE = "frugal.deadline=";

  record Board(String name, @JsonAlias("memory_mb") int memoryMb, double cores, double speed) {
    NodeSpec spec(int index, Scheduler scheduler) {
      int whole = (int) Math.max(1, Math.round(cores));
      return new NodeSpec(
          "node" + index, memoryMb, whole, speed, 0, scheduler.vcores(whole, speed));
    }
  }

  record Submission(String name, String user, String type, List<String> tags) {}

  record Tasks(
      String role,
      @JsonAlias("memory_mb") int memoryMb,
      @JsonAlias("work_ms") List<Double> workMs,
      @JsonAlias("arrivals_ms") List<Double> arrivalsMs,
      List<Integer> homes,
      @JsonAlias("remote_part") double remotePart) {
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
      Submission job,
      @JsonAlias("submitted_ms") double submittedMs,
      @JsonAlias("master_mb") int masterMb,
      @JsonAlias("runs_ms") double runsMs,
      List<Tasks> tasks) {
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

  static Workload read(Path file) throws IOException {
    return JSON.readValue(file.toFile(), Workload.class);
  }
}
