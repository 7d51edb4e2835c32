package frugal.replay.trace;

import frugal.replay.Job;
import frugal.replay.Node;
import frugal.replay.Setup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A scheduler and its tuning.
 *
 * @param slowStart the jobs' own setting
 * @param vcoresEach how many vcores a node offers for each core; Fair gives every container one
 * @param fairPolicy the policy for a Fair allocation file, or null for no file
 * @param queueByWeight whether jobs go to Fair queues that have their weights
 * @param knobs what a search has changed
 */
record Scheduler(
    String className,
    Map<String, String> settings,
    double slowStart,
    int vcoresEach,
    String fairPolicy,
    boolean queueByWeight,
    Knobs knobs) {
  static final String CAPACITY = "yarn.scheduler.capacity.";
  static final String FAIR = "yarn.scheduler.fair.";
  private static final String FRUGAL = "frugal.yarn.FrugalScheduler";
  private static final String WITHOUT = "frugal-no-";
  private static final double SHIPPED_SLOW_START = 0.05;
  private static final int STEP_MB = 256;

  private Scheduler(
      String className,
      Map<String, String> settings,
      double slowStart,
      int vcoresEach,
      String fairPolicy,
      boolean queueByWeight) {
    this(className, settings, slowStart, vcoresEach, fairPolicy, queueByWeight, Knobs.NONE);
  }

  static Map<String, Scheduler> named() {
    Map<String, String> capacity =
        Map.of(
            CAPACITY + "root.default.ordering-policy", "fair",
            CAPACITY + "maximum-am-resource-percent", "0.5",
            CAPACITY + "per-node-heartbeat.maximum-offswitch-assignments", "1000",
            CAPACITY + "node-locality-delay", "-1");
    Map<String, String> fair = Map.of(FAIR + "assignmultiple", "true");
    Map<String, Scheduler> all = new LinkedHashMap<>();
    all.put("frugal", shipped(FRUGAL, Map.of()));
    all.put("capacity", shipped(Setup.CAPACITY, Map.of()));
    all.put("capacity-tuned", new Scheduler(Setup.CAPACITY, capacity, 1, 1, null, false));
    all.put("fair", shipped(Setup.FAIR, Map.of()));
    all.put("fair-tuned", new Scheduler(Setup.FAIR, fair, 1, 4, "fair", false));
    all.put("fair-eight", new Scheduler(Setup.FAIR, fair, 1, 2, "fair", false));
    all.put("fair-cores", new Scheduler(Setup.FAIR, fair, 1, 1, "drf", false));
    all.put("fair-weighted", new Scheduler(Setup.FAIR, fair, 1, 4, "fair", true));
    all.put("fifo", shipped(Setup.FIFO, Map.of()));
    return all;
  }

  /**
   * One of those, or {@code frugal-no-A-B} for Frugal without methods A and B, perhaps followed by
   * {@link Knobs}; else null.
   */
  static Scheduler of(String name) {
    int colon = name.indexOf(':');
    if (colon >= 0) {
      Scheduler base = of(name.substring(0, colon));
      Knobs knobs = Knobs.read(name.substring(colon + 1));
      return base == null || knobs == null ? null : base.with(knobs);
    }
    if (name.startsWith(WITHOUT)) {
      String methods = name.substring(WITHOUT.length()).replace('-', ',');
      return shipped(FRUGAL, Map.of("yarn.scheduler.frugal.disable", methods));
    }
    return named().get(name);
  }

  private static Scheduler shipped(String className, Map<String, String> settings) {
    return new Scheduler(className, settings, SHIPPED_SLOW_START, 1, null, false);
  }

  private Scheduler with(Knobs turned) {
    return new Scheduler(
        className, settings, slowStart, vcoresEach, fairPolicy, queueByWeight, turned);
  }

  int vcores(int cores, double speed) {
    return knobs.slots(speed).orElse(cores * vcoresEach);
  }

  Setup setup(Workload workload) throws IOException {
    int largestMb = workload.nodes().stream().mapToInt(Workload.Board::memoryMb).max().orElse(0);
    Setup setup =
        new Setup(className)
            .set("yarn.scheduler.minimum-allocation-mb", STEP_MB)
            .set("yarn.scheduler.increment-allocation-mb", STEP_MB)
            .set("yarn.scheduler.maximum-allocation-mb", Math.max(largestMb, STEP_MB));
    settings.forEach(setup::set);
    knobs.turn(setup, workload.nodes().size());
    if (className.equals(Setup.FAIR)) {
      setup.set(FAIR + "user-as-default-queue", false);
    }
    return fairPolicy == null ? setup : setup.fairFile(allocations(workload));
  }

  private Path allocations(Workload workload) throws IOException {
    String queues =
        workload.jobs().stream()
            .map(
                it ->
                    "<queue name='%s'><weight>%s</weight></queue>"
                        .formatted(queue(it), it.weight()))
            .distinct()
            .collect(Collectors.joining());
    String policy = "<defaultQueueSchedulingPolicy>%s</defaultQueueSchedulingPolicy>";
    Path file = Files.createTempFile("fair-scheduler", ".xml");
    file.toFile().deleteOnExit();
    return Files.writeString(
        file,
        "<allocations>"
            + policy.formatted(fairPolicy)
            + (queueByWeight ? queues : "")
            + "</allocations>");
  }

  private String queue(Workload.Traced traced) {
    return queueByWeight ? ("w" + traced.weight()).replace('.', '_') : "default";
  }

  Job job(Workload.Traced traced, List<Node> nodes) {
    return traced.toJob(nodes).slowStart(slowStart).queue(queue(traced));
  }
}
