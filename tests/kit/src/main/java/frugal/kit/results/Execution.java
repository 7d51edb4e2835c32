package frugal.bench.results;

import java.util.List;
import java.util.Map;

/**
 * What Hadoop recorded of one job. Times are in seconds from its submission.
 *
 * @param scheduler the class that the ResourceManager reported
 */
public record Execution(
    String application,
    String submitted,
    String scheduler,
    double seconds,
    List<Container> containers,
    Map<String, Long> counters) {

  public enum Role {
    AM,
    MAP,
    REDUCE
  }

  /**
   * One container of the job.
   *
   * @param fetched when a reducer had all of its input; for any other container, its start
   * @param useful false if it failed or was killed
   */
  public record Container(
      String node, Role role, double start, double fetched, double end, boolean useful) {}
}
