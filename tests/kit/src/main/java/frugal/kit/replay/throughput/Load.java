package frugal.kit.replay.throughput;

import frugal.kit.KitException;
import frugal.kit.results.Trial;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a measurement of throughput is given. */
public record Load(Question question, int nodes, int apps, int warmUpSeconds, int measureSeconds) {
  static final int CONTAINER_MB = 1024;
  static final int CONTAINERS_PER_NODE = 8;
  static final int NODES_PER_RACK = 40;
  static final int USERS = 10;

  public Load {
    // Any more, and the shipped share for masters, a tenth, would not let them all start.
    if (nodes > 64_000
        || apps < 2
        || apps * 10 > nodes * CONTAINERS_PER_NODE
        || measureSeconds < 1) {
      throw new KitException.Usage(
          "nodes is at most 64000, apps from 2 to 0.8 times nodes, and measure at least 1.");
    }
  }

  /** Empty unless the trial's job names a {@link Question}. */
  public static Optional<Load> of(Trial trial) {
    return Stream.of(Question.values())
        .filter(it -> it.name().equalsIgnoreCase(trial.job()))
        .map(
            it ->
                new Load(
                    it,
                    trial.number("nodes", 1000),
                    trial.number("apps", 100),
                    trial.number("warm-up", 25),
                    trial.number("measure", 5)))
        .findAny();
  }

  /** Hadoop's one second, and longer above 1,000 nodes, as operators of large clusters set it. */
  int heartbeatMs() {
    return Math.max(1000, nodes);
  }

  /** What each application asks for or holds: together, twice what the cluster can run. */
  int demand() {
    return Math.max(1, 2 * nodes * CONTAINERS_PER_NODE / apps);
  }

  /** An ask that always fits: together, one container for each node. */
  int fittingAsk() {
    return nodes / apps;
  }

  /** Hadoop remembers each node that each application has run on, so the heap grows with them. */
  public List<String> jvmFlags() {
    int heapGb = 1 + Math.max(1, nodes / 1000);
    return List.of(
        "-Xms" + heapGb + "g", "-Xmx" + heapGb + "g", "-XX:+AlwaysPreTouch", "-XX:+UseParallelGC");
  }
}
