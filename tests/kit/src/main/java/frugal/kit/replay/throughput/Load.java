package frugal.kit.replay.throughput;

import frugal.kit.KitException;
import frugal.kit.results.Trial;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a measurement of throughput is given. The last five parts are a {@link Crowd}'s. */
public record Load(
    Question question,
    int nodes,
    int apps,
    int warmUpSeconds,
    int measureSeconds,
    int queues,
    int pending,
    int length,
    int readers,
    boolean restarts) {
  static final int CONTAINER_MB = 1024;
  static final int CONTAINERS_PER_NODE = 8;
  static final int NODE_MB = CONTAINERS_PER_NODE * CONTAINER_MB;
  static final int NODES_PER_RACK = 40;
  static final int USERS = 10;

  public Load {
    if (nodes < 2 || nodes > 64_000 || apps < 2 || measureSeconds < 1) {
      throw new KitException.Usage(
          "nodes is from 2 to 64000, apps at least 2, and measure at least 1.");
    }
    if (question == Question.CROWDED) {
      if (queues < 1 || apps % queues != 0 || apps > 2 * nodes) {
        throw new KitException.Usage("apps is a multiple of queues, and at most twice nodes.");
      }
    } else if (apps * 10L > (long) nodes * CONTAINERS_PER_NODE) {
      // The shipped share for masters, a tenth, would not let them all start.
      throw new KitException.Usage("apps is at most 0.8 times nodes.");
    }
  }

  /** Empty unless the trial's job names a {@link Question}. */
  public static Optional<Load> of(Trial trial) {
    return Stream.of(Question.values())
        .filter(it -> it.name().equalsIgnoreCase(trial.job()))
        .map(it -> of(trial, it))
        .findAny();
  }

  private static Load of(Trial trial, Question question) {
    boolean isCrowded = question == Question.CROWDED;
    return new Load(
        question,
        trial.number("nodes", isCrowded ? 5000 : 1000),
        trial.number("apps", isCrowded ? 1000 : 100),
        trial.number("warm-up", 25),
        trial.number("measure", isCrowded ? 10 : 5),
        trial.number("queues", 500),
        trial.number("pending", 5000),
        Math.max(1, trial.number("length", 16)),
        trial.number("readers", 1),
        trial.number("restart", 1) > 0);
  }

  /** Hadoop's one second. Outside a crowd it is longer above 1,000 nodes, as operators set it. */
  int heartbeatMs() {
    return question == Question.CROWDED ? 1000 : Math.max(1000, nodes);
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
    // At a restart it also keeps a note of each node for each application.
    heapGb += question == Question.CROWDED ? (apps + pending) / 3000 : 0;
    return List.of(
        "-XX:MetaspaceSize=256m",
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
        "-Xms" + heapGb + "g",
        "-Xmx" + heapGb + "g",
        "-XX:+AlwaysPreTouch",
        "-XX:+UseParallelGC");
  }
}
