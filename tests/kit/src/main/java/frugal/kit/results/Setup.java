package frugal.kit.results;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** One way to configure a cluster and a job. The top of setups.yaml describes each part. */
public record Setup(
    String name,
    String about,
    String scheduler,
    Nodes nodes,
    Map<String, String> yarn,
    Integer localityDelay,
    String fairPolicy,
    boolean queueByWeight,
    Map<String, String> job,
    List<String> jobSettings,
    String choicesOf,
    boolean warm,
    LeadIn leadIn,
    Board board,
    Double deadline) {

  /** How the NodeManagers differ from their machines' own. Zero leaves an amount as it is. */
  public record Nodes(
      boolean agent,
      int offerMb,
      boolean withoutSlowest,
      int linkMbit,
      int vcoresPerCore,
      double slots) {
    /** Those of some machines that run a NodeManager. Where all are equal, none is the slowest. */
    public <T> List<T> among(List<T> machines, ToDoubleFunction<T> speed) {
      double least = machines.stream().mapToDouble(speed).min().orElseThrow();
      List<T> faster = machines.stream().filter(it -> speed.applyAsDouble(it) > least).toList();
      return withoutSlowest && !faster.isEmpty() ? faster : machines;
    }
  }

  /** Part-way through the lead-in, the fastest worker is left with a share of its quota. */
  public record LeadIn(int cutAfterSeconds, double fastestKeeps) {}

  public Setup {
    about = requireNonNullElse(about, "");
    nodes = requireNonNullElse(nodes, new Nodes(false, 0, false, 0, 0, 0));
    yarn = requireNonNullElse(yarn, Map.of());
    job = requireNonNullElse(job, Map.of());
    jobSettings = requireNonNullElse(jobSettings, List.of());
  }

  public boolean usesFrugal() {
    return scheduler != null && scheduler.startsWith("frugal.");
  }

  /** The scheduler's path in a jar. */
  public String schedulerFile() {
    return scheduler.replace('.', '/') + ".class";
  }

  /** The daemons' settings, on a cluster of so many nodes. */
  public Map<String, String> yarnSite(int nodeCount) {
    var site = new HashMap<>(Map.of("yarn.resourcemanager.scheduler.class", scheduler));
    if (scheduler.endsWith(".FairScheduler")) {
      // Fair would round every request up to 1024 MB, and refuse the user root a queue.
      site.put("yarn.scheduler.increment-allocation-mb", "256");
      site.put("yarn.scheduler.fair.user-as-default-queue", "false");
    }
    if (localityDelay != null) {
      site.put("yarn.scheduler.capacity.node-locality-delay", "" + localityDelay);
      // Fair applies no delay unless both are set.
      for (String level : List.of("node", "rack")) {
        site.put(
            "yarn.scheduler.fair.locality.threshold." + level,
            "" + 1.0 * localityDelay / nodeCount);
      }
    }
    site.putAll(yarn);
    return site;
  }
}
