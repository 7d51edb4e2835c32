package frugal.kit.results;

import java.util.List;
import java.util.Map;

/**
 * One measurement, on any kind of cluster. Its output was found correct.
 *
 * @param build a digest of Frugal's jar; null where that was not used or not seen
 * @param figures by name; set-ups are ranked by the first, of which less is better
 * @param workers empty on a cluster whose machines the benchmark cannot see
 * @param timed null where no job ends, as when throughput is measured
 * @param leadIn the untimed job before it, or null
 */
public record Run(
    Trial trial,
    Setup setup,
    int round,
    String taken,
    String build,
    Map<String, Double> figures,
    List<Usage> workers,
    Execution timed,
    Execution leadIn) {

  /** A worker's CPU quota during the job, and what it used, its daemons included. */
  public record Usage(String name, double cores, double cpuSeconds) {}

  /** Some file systems allow no colon in a name. */
  public static String id(Trial trial, String setup, int round) {
    return "%s-%s-%d".formatted(trial.id(), setup.replace(':', '+'), round);
  }

  public String id() {
    return id(trial, setup.name(), round);
  }

  /** Whether this is its set-up's name, its build or its id. */
  public boolean isNamed(String name) {
    return name.equals(setup.name()) || name.equals(build) || name.equals(id());
  }

  public double score() {
    return figures.values().iterator().next();
  }

  public String scheduler() {
    String name = timed == null ? setup.scheduler() : timed.scheduler();
    return name.substring(name.lastIndexOf('.') + 1);
  }

  public boolean hasTimeline() {
    return timed != null && !timed.containers().isEmpty();
  }

  public double cpuSeconds() {
    return workers.stream().mapToDouble(Usage::cpuSeconds).sum();
  }

  /** The CPU on offer, whether or not the set-up chose to use every worker. */
  public double cores() {
    return workers.stream().mapToDouble(Usage::cores).sum();
  }
}
