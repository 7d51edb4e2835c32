package frugal.bench.results;

import java.util.List;

/**
 * One timed job whose output was found correct.
 *
 * @param build a digest of Frugal's jar and library; null where they were not used or not seen
 * @param workers empty on a cluster whose machines the benchmark cannot see
 * @param leadIn the untimed job before it, or null
 * @param joules what the workers used, as modelled by the set-up's board; null without one
 * @param prefetched null if no map prefetched, or their logs cannot be seen
 */
public record Run(
    Trial trial,
    Setup setup,
    int round,
    String build,
    List<Usage> workers,
    Execution timed,
    Execution leadIn,
    Double joules,
    Prefetched prefetched) {

  /** A worker's CPU quota during the job, and what it used, its daemons included. */
  public record Usage(String name, double cores, double cpuSeconds) {}

  public static String id(Trial trial, String setup, int round) {
    return "%s-%s-%d".formatted(trial.id(), setup, round);
  }

  public String id() {
    return id(trial, setup.name(), round);
  }

  public double seconds() {
    return timed.seconds();
  }

  public double cpuSeconds() {
    return workers.stream().mapToDouble(Usage::cpuSeconds).sum();
  }

  /** The CPU on offer, whether or not the set-up chose to use every worker. */
  public double cores() {
    return workers.stream().mapToDouble(Usage::cores).sum();
  }
}
