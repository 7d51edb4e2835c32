package frugal.kit.results;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What Hadoop recorded of one run's jobs. Times are in seconds from the first submission.
 *
 * @param scheduler the class that the ResourceManager reported
 * @param containers those of MapReduce jobs
 * @param choices the job settings that the hook chose for a lone job, as a user would give them
 */
public record Execution(
    String submitted,
    String scheduler,
    double seconds,
    List<Job> jobs,
    List<Container> containers,
    Map<String, Long> counters,
    Map<String, String> choices) {

  /** An application, and its time from its own submission. */
  public record Job(String application, String user, double seconds) {}

  public enum Role {
    AM,
    MAP,
    REDUCE
  }

  /**
   * An ApplicationMaster or a task attempt.
   *
   * @param fetched when a reducer had all of its input; for any other container, its start
   * @param useful false if it failed or was killed
   */
  public record Container(
      String id,
      String node,
      Role role,
      double start,
      double fetched,
      double end,
      boolean useful) {}

  /** The ids of all the containers that were started in a role. */
  public List<String> ids(Role role) {
    return containers.stream().filter(it -> it.role == role).map(Container::id).toList();
  }

  /** The figures that every run of real jobs starts with. More may be added. */
  public Map<String, Double> figures() {
    var figures = new LinkedHashMap<>(Map.of("Time s", seconds));
    if (jobs.size() > 1) {
      figures.put("Mean job s", jobs.stream().mapToDouble(Job::seconds).sum() / jobs.size());
    }
    return figures;
  }
}
