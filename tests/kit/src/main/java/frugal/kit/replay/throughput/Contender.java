package frugal.replay.throughput;

import frugal.replay.Setup;
import java.util.LinkedHashMap;
import java.util.Map;

/** A scheduler class and the settings that it runs with. */
record Contender(String scheduler, Map<String, String> settings) {
  private static final String CAPACITY = "yarn.scheduler.capacity.";
  private static final String FAIR = "yarn.scheduler.fair.";

  /** Those that have a short name. */
  static Map<String, Contender> named() {
    Map<String, Contender> all = new LinkedHashMap<>();
    all.put("frugal", new Contender("frugal.yarn.FrugalScheduler", Map.of()));
    all.put("capacity", new Contender(Setup.CAPACITY, Map.of()));
    all.put(
        "capacity-tuned",
        new Contender(
            Setup.CAPACITY,
            Map.of(
                CAPACITY + "per-node-heartbeat.maximum-offswitch-assignments", "1000",
                CAPACITY + "per-node-heartbeat.maximum-container-assignments", "-1",
                CAPACITY + "node-locality-delay", "-1")));
    all.put(
        "capacity-async",
        new Contender(
            Setup.CAPACITY,
            Map.of(
                CAPACITY + "schedule-asynchronously.enable", "true",
                CAPACITY + "schedule-asynchronously.scheduling-interval-ms", "1",
                CAPACITY + "node-locality-delay", "-1")));
    all.put("fair", new Contender(Setup.FAIR, Map.of()));
    all.put(
        "fair-tuned",
        new Contender(
            Setup.FAIR,
            Map.of(
                FAIR + "assignmultiple",
                "true",
                FAIR + "dynamic.max.assign",
                "false",
                // Half a node frees up in each heartbeat. Asked for more, Fair tries every
                // application.
                FAIR + "max.assign",
                String.valueOf(Load.CONTAINERS_PER_NODE / 2))));
    all.put("fifo", new Contender(Setup.FIFO, Map.of()));
    return all;
  }

  /** The one with this short name, or else the class of this name with its defaults. */
  static Contender of(String name) {
    return named().getOrDefault(name, new Contender(name, Map.of()));
  }

  Setup setup() {
    Setup setup = new Setup(scheduler);
    settings.forEach(setup::set);
    return setup;
  }
}
