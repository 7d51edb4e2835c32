package frugal.bench.results;

import static java.util.Objects.requireNonNullElse;

import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * One way to configure the cluster and the job.
 *
 * @param scheduler the scheduler's class; null on a cluster that the benchmark does not configure
 * @param candidate whether it competes to be best native
 * @param offerMb what every NodeManager offers; null to size each one to its machine
 * @param withoutSlowest whether the slowest workers run no NodeManager
 * @param jobSettings a name shared by the set-ups whose jobs do the same work, and so share a floor
 * @param warm whether the daemons have run the job before, and the agents have their archives
 * @param leadIn an untimed job that runs first, on the same daemons; null for a cold start
 * @param board the machine that each worker's frequency and power follow; null for none
 * @param deadline the job's deadline, in times that of the run before it; null for none
 * @param linkMbit the speed of every worker's link; null for its board's own
 */
public record Setup(
    String name,
    String about,
    String scheduler,
    boolean candidate,
    boolean agent,
    Integer offerMb,
    boolean withoutSlowest,
    Map<String, String> yarn,
    Map<String, String> job,
    String jobSettings,
    boolean warm,
    LeadIn leadIn,
    Board board,
    Double deadline,
    Integer linkMbit) {

  /** Part-way through the lead-in, the fastest worker is left with a share of its quota. */
  public record LeadIn(int cutAfterSeconds, Double fastestKeeps) {
    public LeadIn {
      fastestKeeps = requireNonNullElse(fastestKeeps, 1.0);
    }
  }

  public Setup {
    about = requireNonNullElse(about, "");
    yarn = requireNonNullElse(yarn, Map.of());
    job = requireNonNullElse(job, Map.of());
    jobSettings = requireNonNullElse(jobSettings, "untouched");
  }

  /** A set-up that changes nothing. */
  public static Setup asConfigured() {
    return new Setup(
        "as-configured",
        "The cluster's own settings",
        null,
        false,
        false,
        null,
        false,
        null,
        null,
        null,
        false,
        null,
        null,
        null,
        null);
  }

  public boolean hasDaemonsAndHookOf(Setup other) {
    return daemonsAndHook().equals(other.daemonsAndHook());
  }

  private List<Object> daemonsAndHook() {
    return Arrays.asList(
        scheduler,
        agent,
        offerMb,
        withoutSlowest,
        yarn,
        board,
        job.get("mapreduce.framework.name"));
  }

  public boolean usesFrugal() {
    return scheduler != null && scheduler.startsWith("frugal.");
  }
}
